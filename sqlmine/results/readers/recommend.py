"""Items to offer next, for one basket or for a source of them."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from sqlmine.errors import InputError
from sqlmine.mining.baskets.hierarchy import open_hierarchy, read_ancestry
from sqlmine.mining.baskets.wide import ranged_item
from sqlmine.mining.run import log
from sqlmine.mining.source import needs_database
from sqlmine.queries import Query
from sqlmine.results.publish.function import has_plain_keys, names_with_equals
from sqlmine.results.readers.handle import ResultHandle, ResultTables
from sqlmine.results.readers.names import HeldItems, item_names, missing_segment, segment_literal
from sqlmine.results.readers.offers import best_offers, pooled_rules, recommending_rules
from sqlmine.results.readers.options import RUN_OPTIONS, given_options
from sqlmine.results.readers.reader_run import ReaderRun, start_reader
from sqlmine.results.readers.rows import FetchedRows, Rows, table_query
from sqlmine.results.readers.target import RecommendationsTable
from sqlmine.spec.options import flag_name


class Recommendations(FetchedRows):
    """The items for one basket, best first."""

    unknown: list[str]  # what the basket held that the result does not know


class Asked(NamedTuple):
    """A request for the recommendations of many baskets."""

    source: Any
    score: str
    limit: int
    options: Mapping[str, Any]  # how the source is read
    may_be_item: bool = True  # whether a user could have meant the source as --has


def for_basket(
    result: ResultHandle,
    has: tuple[str, ...],
    segment: str | None,
    score: str,
    limit: int,
    options: Mapping[str, Any],
) -> Recommendations:
    for name in given_options(options).keys() - {*RUN_OPTIONS, "hierarchy"}:
        raise InputError(f"{flag_name(name)} needs a SOURCE of baskets, not --has.")
    with start_reader(result, None, options) as reader:
        engine = reader.run.engine
        rules, pooled = recommending_rules(reader, score), pooled_rules(reader, score)
        in_segment = _segment_literal(reader, segment, bool(pooled))
        held, unknown = _held_items(reader, has, in_segment, bool(pooled))
        if columns := reader.spec.columns:
            rules = engine.sql.rules_to_other_columns(
                rules, [*map(engine.text.literal, has)], names_with_equals(engine, columns)
            )
        literals, repeats = [*map(engine.text.literal, held)], "time" in reader.record.options
        is_own = f"{engine.sql.segment_text()} = {in_segment}" if in_segment else "TRUE"
        rules = engine.sql.applying_rules(rules, literals, is_own, repeats)
        if pooled:
            pooled = engine.sql.applying_rules(
                pooled, literals, engine.sql.serves(in_segment), False
            )
        plain = has_plain_keys(reader.tables.columns("rules").values())
        select = engine.sql.recommend_one(rules, pooled, reader.segmented, limit, plain)
        found = Recommendations(result, reader.tables, select)
    found.unknown = unknown
    return found


def _segment_literal(reader: ReaderRun, segment: str | None, falls_back: bool) -> str | None:
    if segment is not None:
        try:
            return segment_literal(reader.tables, segment)
        except InputError as error:
            if not falls_back:
                raise
            # A segment may be too small for any itemset, or newer than the result.
            log.warning(f"{error} Only the rules of all segments together apply.")
            return reader.run.engine.text.literal(segment)
    if reader.segmented:
        raise missing_segment(reader.tables, reader.record.options["by"], "basket")
    return None


def _held_items(
    reader: ReaderRun, has: tuple[str, ...], segment: str | None, falls_back: bool
) -> tuple[list[str], list[str]]:
    """The items that `has` names and their ancestors, as texts. Then the names that are unknown."""
    engine, sql = reader.run.engine, reader.run.engine.sql
    labels = item_names(reader.tables, segment)
    if falls_back:
        known = sql.known_items(reader.tables.table("pooled"), None, False)
        labels |= dict(engine.rows(sql.item_names(known, reader.tables.labels, None)))
    has = tuple(ranged_item(name, reader.bins) for name in has)
    known_items = HeldItems(reader.tables, labels)
    meant = {name: known_items.meant(name) for name in has}
    held = {item for items in meant.values() for item in items}
    if has and reader.spec.hierarchy is not None:
        literals = [engine.text.literal(item) for item in sorted(held.union(has))]
        ancestry = read_ancestry(engine, open_hierarchy(engine, reader.spec))
        for item, ancestor in engine.rows(sql.ancestors_of(ancestry, literals)):
            held.add(ancestor)
            # An item too rare for a rule still counts through its ancestors.
            if item in meant and ancestor in labels:
                meant[item].append(ancestor)
    unknown = [name for name, items in meant.items() if not items]
    for name in unknown:
        known_items.ignore(name)
    return sorted(held), unknown


def for_source(
    result: ResultHandle, source: Any, score: str, limit: int, options: Mapping[str, Any]
) -> Rows:
    @contextmanager
    def query() -> Iterator[tuple[ResultTables, str]]:
        with start_reader(result, source, options) as reader:
            select, order = _recommendations(reader, Asked(source, score, limit, options))
            yield reader.tables, Query.of("{}\nORDER BY {}", select, order)

    return Rows(result, query)


def into_table(
    result: ResultHandle, source: Any, into: str, score: str, limit: int, options: Mapping[str, Any]
) -> Rows:
    with start_reader(result, source, options, "write") as reader:
        stored_rows, _ = fill_table(reader, into, Asked(source, score, limit, options))
    return Rows(result, table_query(result, lambda _: stored_rows))


def fill_table(reader: ReaderRun, into: str, asked: Asked) -> tuple[Query, int]:
    """Stores the recommendations. Gives a SELECT of them in order, and their number."""
    engine, labels = reader.run.engine, reader.tables.labels
    target = RecommendationsTable(engine, reader.tables.stored, into)
    engine.choose_work_schema(target.relation.schema)
    select, order = _recommendations(reader, asked)
    if labels and "label" not in (column.name.lower() for column in engine.columns(select)):
        select = engine.sql.labelled_recommendations(select, labels)
    rows = target.write(select)
    table = Query.table(engine.catalog.qualified(target.relation))
    # A table that was altered in place may have its columns in another order.
    names = [engine.text.identifier(column.name) for column in engine.columns(select)]
    listed = engine.sql.select_columns(table, {name: name for name in names}).subquery.named(
        "listed"
    )
    return engine.sql.ordered_rows(listed, order=order), rows


def _recommendations(reader: ReaderRun, asked: Asked) -> tuple[Query, str]:
    """The SELECT of all recommendations, and the order to show them in."""
    run, sql = reader.run, reader.run.engine.sql
    given, score, limit, options, may_be_item = asked
    rules, pooled = recommending_rules(reader, score), pooled_rules(reader, score)
    # These do not change what a basket is offered, so the source needs no such columns.
    reader = replace(reader, spec=replace(reader.spec, weight=None, control_for=(), customer=None))
    try:
        opened = reader.open(given, "recommend")
    except InputError as error:
        if not (may_be_item and needs_database(given)) or "--has" in str(error):
            raise
        raise InputError(f"{error} If it is an item, write --has {shlex.quote(given)}.") from None
    # The column to be predicted is often not there yet.
    source, spec = opened.source, opened.options
    present = tuple(name for name in spec.columns if name == "*" or source.find(name))
    if present and "columns" not in options:
        if absent := [name for name in spec.columns if name not in present]:
            log.info(f"Taken as empty, since {source.title} lacks them: {', '.join(absent)}.")
        opened = replace(opened, options=replace(spec, columns=present))
    lines = reader.read(opened)
    joins = reader.join_conditions(lines)
    coding = reader.code_items(
        source, lines, joins, sql.known_items(rules.subquery, None, reader.segmented)
    )
    offers = best_offers(run, rules, lines, coding, joins, limit)
    keys = reader.key_names(lines)
    order = ", ".join(str(place + 1) for place in range(len(keys) + 1))
    plain = has_plain_keys(reader.tables.columns("rules").values())
    if not pooled:
        return sql.recommendations(offers, keys, plain), order
    own = sql.recommendations(offers, {each: each for each in (*keys, "segment_id")}, plain)
    pooled = run.engine.scratch("rules", sql.placed_rules(pooled))
    matched = run.engine.scratch("offers", sql.pooled_offers(pooled, coding, joins))
    segments = coding.segments.table
    return sql.with_pooled_recommendations(
        own, pooled, matched, lines, segments, keys, limit, plain
    ), order
