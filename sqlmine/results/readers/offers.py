"""Finds the best rules for many baskets. sql/macros/results/readers/recommend.sql explains how."""

from dataclasses import dataclass
from math import ceil

from sqlmine.errors import InputError, suggestion
from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode import Baskets, Coding, encode_baskets
from sqlmine.mining.run import Run, log
from sqlmine.queries import Query, WorkTable
from sqlmine.results.publish.function import names_with_equals, needed_to_fall_back
from sqlmine.results.readers.handle import ResultTables
from sqlmine.results.readers.reader_run import JoinConditions, ReaderRun

# A batch of baskets gets about this many offers, so that memory does not grow with the baskets.
OFFERS_PER_BATCH = 4_000_000
# Each batch scans the whole table of baskets. Past this many, spilling to disk is cheaper.
_MOST_BATCHES = 256
# From this many offers for each item asked for, it pays to find first where a basket has enough.
OFFERS_TO_CUT = 15
# That is tried at these shares of all offers.
_CUTS = (0.1, 0.25, 0.5)


@dataclass(frozen=True)
class Tree:
    """The antecedents of the rules as a tree of prefixes, with their offers."""

    rules: WorkTable  # by `place`
    nodes: WorkTable
    offers: WorkTable  # (node_id, code, place, reach)
    longest: int
    offers_per_basket: float

    def batches(self, run: Run, baskets: int, lines: int) -> int:
        expected = ceil(lines + baskets * self.offers_per_basket)
        return min(run.batches(expected, OFFERS_PER_BATCH), _MOST_BATCHES)


@dataclass(frozen=True)
class Filled:
    """The columns in which each record of a wide table has a value."""

    baskets: WorkTable
    names: list[str]

    @classmethod
    def of(cls, run: Run, lines: Lines, held: Query) -> "Filled | None":
        if not lines.spec.columns:
            return None
        names = names_with_equals(run.engine, lines.spec.columns)
        return cls(run.engine.scratch("filled", run.engine.sql.filled_columns(held, names)), names)


@dataclass(frozen=True)
class Offers:
    baskets: Baskets  # with their keys
    rules: WorkTable  # by `place`
    best: WorkTable  # (basket_id, place, rank)


def recommending_rules(reader: ReaderRun, score: str) -> Query:
    """A SELECT of the rules that may recommend, scored by a column of NAME_measures."""
    rules = reader.tables.table(_table_with(reader.tables, score))
    return reader.run.engine.sql.recommending_rules(rules, score, reader.segmented)


def pooled_rules(reader: ReaderRun, score: str) -> Query | None:
    """The same for those of all segments together, if there are any and this role may see them."""
    tables, engine = reader.tables, reader.run.engine
    if "fall_back" not in reader.record.options:
        return None
    if not engine.catalog.reads_all(needed_to_fall_back(tables.name)):
        log.warning(
            "There is no fall-back for this role, which may not read every segment's rules."
        )
        return None
    rules = tables.table("pooled")
    if _table_with(tables, score) == "measures":
        rules = engine.sql.measures_view(rules, list(tables.columns("pooled"))).subquery
    return engine.sql.recommending_rules(rules, score, False, is_pooled=True)


def _table_with(tables: ResultTables, score: str) -> str:
    for suffix in ("rules", "measures"):
        measures = [
            name
            for name, column in tables.columns(suffix).items()
            if column.kind in ("integer", "number") and name not in ("rule_id", "segment")
        ]
        if score in measures:
            return suffix
    raise InputError(f'Cannot score by "{score}". {suggestion(str(score), measures)}')


def best_offers(
    run: Run, rules: Query, lines: Lines, coding: Coding, joins: JoinConditions, limit: int
) -> Offers:
    """Finds the `limit` best items that each basket lacks, and the best rule for each."""
    engine, sql = run.engine, run.engine.sql
    carry = [*lines.key_columns, "segment_id", *(["segment"] if lines.segmented else [])]
    baskets = encode_baskets(run, lines, coding, carry)
    tree = rule_tree(run, rules, coding, joins)
    filled = Filled.of(run, lines, sql.held_lines(lines, coding.segments.table, baskets))
    batches = tree.batches(run, baskets.size, baskets.lines)
    is_cut = not filled and tree.offers_per_basket >= OFFERS_TO_CUT * limit
    cuts = engine.row(sql.offer_cuts(tree.offers, _CUTS)) if is_cut else ()
    selects = (
        sql.best_offers(baskets, tree, limit, cuts, n, batches, filled) for n in range(batches)
    )
    return Offers(baskets, tree.rules, engine.scratch("best", selects))


def rule_tree(run: Run, rules: Query, coding: Coding, joins: JoinConditions) -> Tree:
    engine, sql, segments = run.engine, run.engine.sql, coding.segments.table
    placed = engine.scratch("rules", sql.placed_rules(sql.in_segments(rules, segments, joins)))
    offers = engine.scratch("offers", sql.coded_offers(placed, coding.items))
    longest, _ = engine.row(sql.offer_totals(offers))
    offers = engine.scratch("unbeaten", sql.unbeaten_offers(offers, longest))
    longest, reach = engine.row(sql.offer_totals(offers))
    prefixes = engine.scratch("prefixes", sql.antecedent_prefixes(offers, longest))
    nodes = engine.scratch("tree", sql.prefix_tree(prefixes))
    at_nodes = engine.scratch("node_offers", sql.node_offers(offers, prefixes))
    return Tree(placed, nodes, at_nodes, longest, reach / max(segments.rows, 1))
