"""How the search is carried out, chosen from cheap statistics. Every plan gives the same result."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

from sqlmine.mining.encode.baskets import Baskets, Length
from sqlmine.mining.run import Run
from sqlmine.queries import WorkTable
from sqlmine.spec import tuning

# Each statement reads all baskets, so more of them cost more than they save.
_MOST_PAIR_STATEMENTS = 10
_FOLD_PARTS = 4
_FEW_PAIRS_PER_SLOT = 10


def items_to_probe(top: int) -> int:
    """How many of the commonest items to pair first, to prove a count that --top will reach."""
    return 2 * isqrt(2 * top) + 2


def lengths_to_pair(lengths: Sequence[Length], floor: int) -> Sequence[Length]:
    """The lengths of the baskets that are joined to themselves, shortest first.

    If a few long baskets hold most of the pairs, they are looked up for likely pairs instead.
    """
    paired, weight = list(lengths), 0
    while paired and paired[-1].length >= tuning.current().long_basket:
        weight += paired[-1].weight
        if 2 * weight > floor:
            break
        paired.pop()
    spares_most = 2 * sum(each.pairs for each in paired) < sum(each.pairs for each in lengths)
    return paired if spares_most else lengths


def pair_slots(baskets: Baskets) -> int:
    """The slots of an array for all pairs. Each code takes whole bits, with room for NULL."""
    return 1 << 2 * (baskets.stride + 1).bit_length()


@dataclass(frozen=True)
class Fold:
    """How the partners of an item share a row of slots. See sql/macros/mining/search/fold.sql."""

    stride: int
    statements: int
    parts: int  # the batches that one statement runs side by side
    common: int  # the partners that have a slot each
    shared: int  # the slots of all others, a power of two

    @property
    def batches(self) -> int:
        return self.statements * self.parts

    @property
    def width(self) -> int:
        return self.shared + self.common

    @property
    def slots(self) -> int:
        """Those of one batch."""
        return (self.stride // self.batches + 1) * self.width

    @property
    def first_common(self) -> int:
        return self.stride - self.common

    @property
    def offset(self) -> int:
        """A common partner's code, less its slot."""
        return self.first_common - self.shared


def fold(run: Run, baskets: Baskets, pairs: int, floor: int, segments: int) -> Fold | None:
    """The fold of the baskets' items, if few of its shared slots are likely to reach `floor`."""
    tuned, stride = tuning.current(), baskets.stride
    most = tuned.array_slots or int(run.engine.sql.dialect.array_slots())
    width = sum(tuned.fold_slots)
    # The highest codes are the commonest items of the last segment alone.
    if not 0 < most < pair_slots(baskets) or segments > 1:
        return None
    # Making and scanning a slot costs about as much as hashing a pair.
    if not stride * width <= pairs <= stride * width * floor:
        return None
    # Cores that share the baskets fill a whole array each. Among few pairs, that costs too much.
    parts = _FOLD_PARTS if pairs < _FEW_PAIRS_PER_SLOT * stride * width else 1
    return Fold(stride, tuning.batches(stride, most // width - 1), parts, *tuned.fold_slots)


def pair_statements(run: Run, baskets: Baskets, pairs: int, segments: int) -> int:
    possible = (baskets.stride - 1) ** 2 // (2 * max(segments, 1))
    size = tuning.current().pairs_per_batch or int(run.engine.sql.dialect.pairs_per_batch())
    return min(tuning.batches(min(pairs, 4 * possible), size), _MOST_PAIR_STATEMENTS)


def parallel_batches(run: Run, rows: int, many: int) -> int:
    """How many batches one statement runs side by side. It takes `many` rows to pay."""
    return int(run.engine.sql.dialect.batches_at_once()) if rows > many else 1


def item_bitmaps_pay(baskets: Baskets, candidates: int) -> bool:
    few = tuning.current().item_bitmap_candidates
    return not baskets.weighted and candidates * baskets.size < few * baskets.lines


def are_few(candidates: WorkTable, blocks_each: float) -> bool:
    return candidates.rows * blocks_each < tuning.current().few_candidate_blocks


def triples_pay(baskets: Baskets, formed: int, candidates: WorkTable) -> bool:
    """Whether to count all the triples that the bitmaps form, and not just the candidates."""
    fits_one_number = baskets.stride**3 < 2**63
    return fits_one_number and formed <= tuning.current().triples_per_candidate * candidates.rows


@dataclass(frozen=True)
class Masking:
    """Which items have a bit in a basket's masks. See sql/macros/mining/search/masks.sql."""

    masks: int
    highest: int  # the code with the first bit

    @property
    def lowest(self) -> int:
        return self.highest + 1 - 64 * self.masks


def masking(run: Run, baskets: Baskets) -> Masking:
    """It has no masks where they cannot pay."""
    tuned = tuning.current()
    if baskets.weighted or baskets.lines < tuned.mask_from_lines:
        return Masking(0, baskets.stride - 1)
    most = int(run.engine.sql.dialect.masks())
    return Masking(min(most, tuning.batches(baskets.stride - 1, 64)), baskets.stride - 1)


def masks_pay(masking: Masking, pairs: int, unmasked: int) -> bool:
    return masking.masks > 0 and unmasked < tuning.current().unmasked_share * pairs
