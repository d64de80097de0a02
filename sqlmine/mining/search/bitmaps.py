"""The bitmaps that candidates are counted from. search/bitmaps.sql explains them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlmine.mining.encode import Baskets
from sqlmine.mining.run import Run
from sqlmine.mining.search import plans
from sqlmine.queries import Query, WorkTable
from sqlmine.spec import tuning


@dataclass(frozen=True)
class Bitmaps:
    table: WorkTable
    of_items: bool  # or else of pairs
    blocks_each: float  # of an average bitmap
    triples: int = 0  # those that two pairs of a first item form

    def count(
        self, run: Run, baskets: Baskets, candidates: Query, size: int, floor: int = 1
    ) -> Query:
        """A SELECT of (candidate_id, basket_count) for candidates of two or more items."""
        sql, table = run.engine.sql, self.table
        if size == 2 and not self.of_items:
            return sql.count_candidate_pairs(baskets, candidates, table)
        return sql.count_candidates(
            baskets, candidates, size, table, floor=floor, blocks=table.rows, of_items=self.of_items
        )

    def count_level(
        self, run: Run, baskets: Baskets, candidates: WorkTable, size: int, floor: int
    ) -> Query:
        """The same for all the rows of a table, whose number decides the plan."""
        sql, table = run.engine.sql, self.table
        if plans.are_few(candidates, self.blocks_each):
            run.record_plan("few candidates")
            return sql.count_few(baskets, candidates, size, table, floor, of_items=self.of_items)
        if size == 3 and not self.of_items and plans.triples_pay(baskets, self.triples, candidates):
            run.record_plan("all triples")
            parts = plans.parallel_batches(run, self.triples, tuning.current().parallel_positions)
            return sql.count_triples(baskets, candidates, table, floor, parts)
        return self.count(run, baskets, candidates, size, floor)

    def narrowed(self, run: Run, baskets: Baskets, candidates: WorkTable) -> "Bitmaps":
        """Those that the candidates need, if it pays to drop the rest."""
        engine = run.engine
        is_small = self.table.rows <= tuning.current().narrow_above_blocks
        if self.of_items or is_small or plans.are_few(candidates, self.blocks_each):
            return self
        run.record_plan("narrowed bitmaps")
        needed = engine.sql.needed_bitmaps(baskets, candidates, self.table)
        table = engine.scratch("bitmaps", needed)
        engine.discard(self.table)
        return replace(self, table=table)


def build_bitmaps(run: Run, baskets: Baskets, candidates: WorkTable, least_size: int) -> Bitmaps:
    """Those that count the candidates of `least_size` or more items."""
    if plans.item_bitmaps_pay(baskets, candidates.rows):
        run.record_plan("bitmaps of items")
        select = run.engine.sql.item_bitmaps(baskets, candidates)
        return Bitmaps(run.engine.scratch("bitmaps", select), True, baskets.size / 512 + 1)
    run.record_plan("bitmaps of pairs")
    return _pair_bitmaps(run, baskets, candidates, least_size)


def _pair_bitmaps(run: Run, baskets: Baskets, candidates: WorkTable, least_size: int) -> Bitmaps:
    engine, sql, masking = run.engine, run.engine.sql, plans.masking(run, baskets)
    pairs = engine.scratch("pairs", sql.needed_pairs(baskets, candidates))
    firsts = engine.scratch("firsts", sql.first_items(pairs))
    triples, unmasked = map(int, engine.row(sql.partner_totals(firsts, masking.lowest)))
    batches = tuning.batches(baskets.lines, run.lines_per_batch)
    if batches > 1:
        run.record_plan("batches of lines")

    def from_positions(items: Query, every_line: bool) -> Iterator[Query]:
        many = tuning.current().parallel_positions
        for batch in range(batches):
            select = sql.first_item_positions(baskets, items, batch, batches, every_line=every_line)
            positions = engine.scratch("positions", select)
            # Use few parts: each one rebuilds the hash table of baskets.
            parts = min(plans.parallel_batches(run, positions.rows, many), 3)
            with engine.side_by_side():
                yield sql.pair_bitmaps(
                    baskets, positions, pairs, batch, batches, positions.rows, parts
                )
            engine.discard(positions)

    def from_masks() -> Iterator[Query]:
        run.record_plan("transposed masks")
        # A line takes more memory with its masks than with its position.
        more = tuning.batches(baskets.lines * 4 // 3, run.lines_per_batch)
        for batch in range(more):
            gathered = sql.gathered_masks(baskets, pairs, masking, least_size - 1, batch, more)
            yield sql.mask_bitmaps(gathered, pairs, masking, batch, more)
        if unmasked:
            # Most baskets are within the reach of such an item, so that is not worth testing.
            yield from from_positions(sql.firsts_below(firsts, masking.lowest).subquery, True)

    masks_pay = plans.masks_pay(masking, pairs.rows, unmasked)
    selects = from_masks() if masks_pay else from_positions(firsts, least_size == 2)
    bitmaps = engine.scratch("bitmaps", selects)
    engine.discard(pairs, firsts)
    return Bitmaps(bitmaps, False, bitmaps.rows / max(pairs.rows, 1), triples)
