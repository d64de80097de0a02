"""The thresholds at which one plan gives way to another. No result depends on them."""

from dataclasses import dataclass
from math import ceil


@dataclass(frozen=True)
class Tuning:
    # The pairs and the basket lines that one statement handles best. By default, the dialect says.
    pairs_per_batch: int | None = None
    lines_per_batch: int | None = None
    splits_per_batch: int = 4_000_000
    # Above these, one statement runs several batches side by side, if the engine gains by that.
    parallel_pairs: int = 300_000
    parallel_positions: int = 30_000
    # Whether pairs are counted in an array where the engine offers it.
    pairs_in_array: bool = True
    # The most counts in such an array. By default, the dialect says.
    array_slots: int | None = None
    # Among too many items for that, the slots of an item's common partners, and of all others.
    fold_slots: tuple[int, int] = (128, 128)

    # Identical baskets are looked for among at least this many, if the average basket holds this
    # share of its segment's items.
    merge_from_baskets: int = 1000
    merge_from_density: float = 0.25
    # Weights slow the counting, so merged baskets are used only if at most this share is left.
    merge_to_share: float = 0.5

    # A basket of this many items may be looked up for likely pairs instead of being paired.
    long_basket: int = 500
    # Bitmaps of items beat those of pairs below this many candidates per item of an average basket.
    item_bitmap_candidates: int = 500
    # With fewer blocks than this in all, a level is counted by the plan that is quickest to start.
    few_candidate_blocks: int = 8000
    # All triples that the bitmaps form are counted, unless they are this many times the candidates.
    triples_per_candidate: float = 2.5
    # Bitmaps are made from masks among this many lines, which repay the long SQL, if less than
    # this share of the pairs is left for the usual way.
    mask_from_lines: int = 600_000
    unmasked_share: float = 0.15
    # Above this many blocks, it pays to drop the bitmaps that no candidate needs any more.
    narrow_above_blocks: int = 10_000

    # An anchored search cannot prune its triples, and common anchors give it long bitmaps. Past
    # both of these, it is quicker to find all itemsets and publish those with an anchor.
    anchored_items: int = 300
    anchored_lines_per_basket: float = 0.15

    # A level of this many itemsets is examined for proof that the search is hopeless.
    outlook_from_itemsets: int = 20_000
    # From this many joined pairs, a scout costs little beside the triples.
    scout_from_joined: int = 3_000_000
    # With more frequent items than this, a search for sequences first tries the commonest alone.
    sequence_trial_items: int = 2000
    # A sample's border is given up when it passes both this and the candidates of the first scan.
    border_limit: int = 100_000

    # After a run of this length, the summary says how to make it quicker.
    long_run_seconds: float = 10

    # How far below the threshold a refresh tracks itemsets, as a share of the threshold.
    refresh_margin: float = 0.1
    # The ledger is written anew when it has this many entries for each current basket.
    ledger_entries_per_basket: float = 1.5


_in_force = Tuning()


def current() -> Tuning:
    """The tuning of all runs. Tests substitute their own, so that small inputs get every plan."""
    return _in_force


def batches(total: int, size: int) -> int:
    """How many batches of at most `size` hold `total`. Size 0 is any size."""
    return max(ceil(total / size), 1) if size else 1
