"""Counts every rule on both sides: in all, or customer by customer."""

from dataclasses import dataclass

from sqlmine.mining.algorithms.subset import some_baskets
from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode import Coding, encode_baskets, merge_if_dense
from sqlmine.mining.run import Run
from sqlmine.mining.search import count_itemsets
from sqlmine.queries import Query, WorkTable

_OCCURRENCES_PER_BATCH = 50_000_000
_WIDTHS = (1, 2, 4, 8)  # of a block, in words


def count_by_side(run: Run, lines: Lines, coding: Coding, rules: Query) -> Query:
    """See counts_by_side. `rules` is a relation of stored rules with their `segment_id`."""
    engine, sql = run.engine, run.engine.sql
    parts = engine.scratch("parts", sql.rule_parts(rules, coding.items))
    both = encode_baskets(run, lines, coding, ["side"])

    def count(side: int) -> WorkTable:
        baskets = some_baskets(run, "baskets", coding, [both], f"side = {side}")
        return count_itemsets(run, merge_if_dense(run, baskets, coding), parts)

    return sql.counts_by_side(parts, count(1), count(2))


@dataclass(frozen=True)
class Batch:
    """Some customers, with all their blocks. See sql/macros/results/comparing/customers.sql."""

    width: int
    is_split: bool
    part: int
    weighted: bool

    @property
    def masks(self) -> list[str]:
        return [f"{side}_{place}" for side in "ab" for place in range(self.width)]


def count_by_customer(
    run: Run, lines: Lines, coding: Coding, rules: Query, baskets: WorkTable, mined_baskets: int
) -> Query:
    """See counts_by_customer. `baskets` is a table of sided_baskets."""
    engine, sql = run.engine, run.engine.sql
    coded = engine.scratch("rules", sql.coded_rules(rules, coding.items))
    prefixes = engine.scratch("prefixes", sql.side_prefixes(coded))
    steps = engine.scratch("steps", sql.prefix_steps(prefixes))
    numbered = engine.scratch("rules", sql.numbered_sides(coded, prefixes))
    sizes = [size for (size,) in engine.rows(sql.given_sizes(steps))]

    (occurrences,) = engine.row(sql.antecedent_baskets(rules))
    parts = run.batches(int(occurrences * baskets.rows / mined_baskets), _OCCURRENCES_PER_BATCH)
    keys = [*lines.key_columns, "segment_id"]
    masked = engine.scratch("masked", sql.masked_baskets(baskets, keys))
    blocks = engine.scratch("blocks", sql.word_blocks(masked, _WIDTHS, parts))
    masks = engine.scratch("masks", sql.item_masks(lines, coding, masked, keys))

    of_itemsets, of_rules = [], []
    for width, is_split, part in engine.rows(sql.distinct_values(blocks, "width, is_split, part")):
        batch = Batch(width, is_split, part, lines.weighted)
        levels = [engine.scratch("masks", sql.first_masks(masks, blocks, steps, batch))]
        for size in sizes[1:]:
            select = sql.longer_masks(levels[-1], levels[0], steps, size, batch)
            levels.append(engine.scratch("masks", select))
        held = sql.counted_masks(levels, batch)
        of_itemsets.append(engine.scratch("sums", sql.itemset_moments(held, batch), counts=True))
        select = sql.rule_moments(held, numbered, batch)
        of_rules.append(engine.scratch("sums", select, counts=True))
        engine.discard(*levels)
    return sql.counts_by_customer(numbered, of_itemsets, of_rules)
