"""How well the rules hold on baskets that they were not mined from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from sqlmine.errors import SqlmineError
from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode import Coding, count_segments, encode_baskets, merge_if_dense
from sqlmine.mining.encode.baskets import line_batches
from sqlmine.mining.run import log
from sqlmine.mining.search import count_itemsets
from sqlmine.queries import Query
from sqlmine.results.publish import RunRecord
from sqlmine.results.readers.display import percent
from sqlmine.results.readers.handle import ResultHandle
from sqlmine.results.readers.offers import Filled, recommending_rules, rule_tree
from sqlmine.results.readers.options import RUN_OPTIONS
from sqlmine.results.readers.reader_run import JoinConditions, ReaderRun, start_reader
from sqlmine.results.readers.rows import FetchedRows, Rows
from sqlmine.spec.search import Thresholds

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True, repr=False)
class Evaluation:
    """A trial hides one item of a basket, and is a hit if it is among the `limit` offered."""

    rules: Rows
    limit: int
    baskets: int
    trials: int
    covered: int  # trials in which the rules recommended anything
    hits: int
    popular_hits: int

    @property
    def hit_rate(self) -> float | None:
        return self._share(self.hits)

    @property
    def popular_hit_rate(self) -> float | None:
        return self._share(self.popular_hits)

    @property
    def coverage(self) -> float | None:
        return self._share(self.covered)

    def _share(self, count: int) -> float | None:
        return count / self.trials if self.trials else None

    def summary(self) -> str:
        counted = f"Rules: {len(self.rules):,}. Baskets: {self.baskets:,}"
        if not self.trials:
            return f"{counted}. None has two or more items, so there is no hit rate."
        hit_rate, popular_hit_rate, coverage = (
            percent(count / self.trials, 1, "f")
            for count in (self.hits, self.popular_hits, self.covered)
        )
        return (
            f"{counted}, of which {self.trials:,} had two or more items and got one hidden.\n"
            f"Hit rate in the top {self.limit}: {hit_rate} for the rules,"
            f" {popular_hit_rate} for the most popular items.\n"
            f"The rules had something to recommend to {coverage} of those baskets."
        )

    def __repr__(self) -> str:
        return f"{self.summary()}\n\n{self.rules!r}"

    def _repr_html_(self) -> str:
        summary = escape(self.summary()).replace("\n", "<br>")
        return f"<p>{summary}</p>{self.rules._repr_html_()}"


def evaluate(
    result: ResultHandle, given: Any, score: str, limit: int, options: Mapping[str, Any]
) -> Evaluation:
    mined_ranks = _mined_item_ranks(result, options) if _lacks_items(result.run) else None
    with start_reader(result, given, options) as reader:
        engine = reader.run.engine
        recommending = recommending_rules(reader, score)
        source = reader.open(given, "evaluate")
        lines = reader.read(source)
        joins = reader.join_conditions(lines)
        known = engine.sql.known_items(
            reader.tables.table("rules"), reader.tables.table("itemsets"), reader.segmented
        )
        coding = reader.code_items(source.source, lines, joins, known)
        rules = FetchedRows(result, reader.tables, _recount(reader, lines, coding, joins))
        hits = _hit_counts(reader, recommending, lines, coding, joins, limit, mined_ranks)
        return Evaluation(rules.read_from(given, options), limit, coding.segments.baskets, *hits)


def _recount(reader: ReaderRun, lines: Lines, coding: Coding, joins: JoinConditions) -> Query:
    run, engine, sql = reader.run, reader.run.engine, reader.run.engine.sql
    rules, segments = reader.tables.table("rules"), coding.segments.table
    present = sql.in_segments(sql.all_rows(rules), segments, joins)
    parts = engine.scratch("parts", sql.rule_parts(present.subquery, coding.items))
    baskets = merge_if_dense(run, encode_baskets(run, lines, coding), coding)
    counts = count_itemsets(run, baskets, parts)
    return sql.evaluated_rules(rules, parts, counts, segments, joins)


def _hit_counts(
    reader: ReaderRun,
    rules: Query,
    lines: Lines,
    coding: Coding,
    joins: JoinConditions,
    limit: int,
    mined_ranks: pa.Table | None,
) -> list[int]:
    run, engine, sql = reader.run, reader.run.engine, reader.run.engine.sql
    ancestry, segments = lines.ancestry, coding.segments
    tested = engine.scratch("tested", sql.tested_items(coding, ancestry))
    batches = line_batches(run, segments.lines)
    trials = engine.scratch(
        "trials",
        (sql.trial_baskets(lines, segments.table, tested, n, batches) for n in range(batches)),
    )
    shown = sql.shown_items(trials, tested)
    if not _lacks_items(reader.record):
        popular = sql.stored_item_ranks(coding.items, ancestry)
    elif mined_ranks is None:
        popular = sql.shown_item_ranks(shown, _excluded(reader))
    else:
        ranks = engine.transfer.load("ranks", mined_ranks.to_reader())
        popular = sql.found_item_ranks(ranks, coding, lines.segmented)
    tried, popular_hits = engine.row(sql.popular_hits(trials, tested, popular, limit))

    # Only items are hidden, so ancestors would take places on the list and never be hits.
    tree = rule_tree(run, sql.without_ancestors(rules, "item", ancestry), coding, joins)
    brought = engine.scratch("brought", sql.brought_codes(tested, coding.items, ancestry))
    filled, batches = Filled.of(run, lines, shown), tree.batches(run, trials.rows, segments.lines)
    counts = []
    for batch in range(batches):
        codes = sql.shown_codes(
            sql.shown_items(trials, brought, batch=batch, batches=batches), bool(ancestry)
        )
        select = sql.trial_outlook(trials, tested, codes, tree, batch, batches, bool(filled))
        outlook = engine.scratch("outlook", select)
        counts.append(engine.row(sql.rule_hits(outlook, codes, tree, limit, filled)))
        engine.discard(outlook)
    covered, hits = map(sum, zip(*counts, strict=True))
    return [int(count) for count in (tried, covered, hits, popular_hits)]


def _lacks_items(record: RunRecord) -> bool:
    """Whether the result's tables may leave out a frequent item, or its count."""
    return any(option in record.options for option in ("antecedent", "consequent", "keep"))


def _mined_item_ranks(result: ResultHandle, options: Mapping[str, Any]) -> pa.Table | None:
    """Counts the mined source again, in a transaction of its own, since it may be gone."""
    kept = {name: options.get(name) for name in (*RUN_OPTIONS, "hierarchy")}
    try:
        with start_reader(result, None, kept) as reader:
            lines = reader.read(reader.open(reader.mined_source(), "evaluate"))
            segments = count_segments(reader.run, lines, Thresholds())
            select = reader.run.engine.sql.item_ranks(
                lines, segments.table, lines.ancestry, _excluded(reader), reader.record.min_count
            )
            if ranks := reader.run.engine.transfer.fetch(select):
                return ranks
    except SqlmineError:
        pass
    log.warning(
        "The mined baskets cannot be read again, so the most popular items are those of the"
        " baskets being tested, without the hidden ones."
    )
    return None


def _excluded(reader: ReaderRun) -> list[str]:
    return [*map(reader.run.engine.text.literal, reader.record.options.get("exclude", ()))]
