"""The rows of a result's table that a Choice keeps, in order."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import sqlglot
from sqlglot import exp

from sqlmine.errors import InputError, StatementError, suggestion
from sqlmine.mining.run import log
from sqlmine.queries.macros import Macros
from sqlmine.results.publish.names import shown_name
from sqlmine.results.readers.choice import Choice
from sqlmine.results.readers.handle import ResultHandle, ResultTables
from sqlmine.results.readers.names import items_named, segment_literal, unknown_names
from sqlmine.results.readers.rows import Rows, table_query
from sqlmine.results.readers.wording import NOTHING_STANDS_OUT
from sqlmine.spec.options import flag_name


@dataclass(frozen=True)
class Listing:
    """A table of a result whose rows can be chosen."""

    suffix: str
    sides: tuple[str, ...]  # its columns of items
    key: tuple[str, ...]  # the columns that break ties, where it has them
    order: Callable[[Macros], str] | None = None  # the default one, if that is not the key
    wider: str | None = None  # a view of the same rows with more columns to choose by
    options: tuple[str, ...] = ()  # those of Choice that it takes, beyond the common ones


_ALL = Choice()
_COMMON = ("with_", "sort", "limit", "segment", "where", "exclude")
_FILTERS = ("where", "antecedent", "consequent", "exclude", "across_categories", "beyond_chance")
_OF_RULES = ("antecedent", "consequent", "across_categories")
ITEMSETS = Listing("itemsets", ("items",), ("items",), lambda sql: sql.commonest_first())
SEQUENCES = Listing(
    "sequences", ("items",), ("sequence", "segment"), lambda sql: sql.commonest_sequences_first()
)
RULES = Listing(
    "rules",
    ("antecedent", "consequent"),
    ("rule_id",),
    lambda sql: sql.strongest_first(),
    wider="measures",
    options=(*_OF_RULES, "one_per_itemset"),
)
MEASURES = replace(RULES, suffix="measures")
FINDINGS = Listing("findings", ("items",), ("rank", "segment"), options=_OF_RULES)
RELATED = Listing(
    "related",
    ("item", "related_item"),
    ("item", "segment", "rank"),
    options=("item", "one_per_itemset", "across_categories", "beyond_chance"),
)


class ChosenRows(Rows):
    """All rows, strongest first. Call it to choose some: `result.rules(with_="milk", limit=5)`."""

    def __init__(self, result: ResultHandle, listing: Listing, choice: Choice = _ALL) -> None:
        super().__init__(result, table_query(result, self._select))
        for name in set(choice.given()) - {*_COMMON, *listing.options}:
            raise InputError(f"{flag_name(name)} does not apply to {listing.suffix}.")
        self._listing, self._choice = listing, choice
        self._unchecked = choice.exclude

    def __call__(
        self,
        with_: Any = (),
        sort: str | None = None,
        limit: int | None = None,
        segment: Any = None,
        **filters: Any,
    ) -> "ChosenRows":
        """Those that hold all of the items or labels `with_`, in order of `sort`, as "lift asc".

        `segment` keeps one segment of a result that was mined with `by`. The `filters` are
        the other options of the command of the same name, such as `where` and `exclude`.
        """
        choice = Choice.parse(with_=with_, sort=sort, limit=limit, segment=segment, **filters)
        return ChosenRows(self._result, self._listing, choice)

    def why_empty(self) -> str | None:
        """The reason that no row matches, if none does."""
        choice = replace(self._choice, limit=1)
        with self._result.snapshot() as tables:
            self._check_stored(tables)
            if tables.engine.count(chosen_rows(tables, self._listing, choice)):
                return None
            return why_empty(tables, self._listing, choice)

    def _check_stored(self, tables: ResultTables) -> None:
        tables.check_has(self._listing.suffix)
        if reason := why_missing(self._result, tables, self._listing):
            raise InputError(reason)

    def _select(self, tables: ResultTables) -> str:
        self._check_stored(tables)
        # A misspelt item would otherwise exclude nothing, without a sign.
        for sentence in unknown_names(tables, self._unchecked):
            log.warning(sentence)
        self._unchecked = ()
        return chosen_rows(tables, self._listing, self._choice)


class RelatedRows(ChosenRows):
    """Each item's best partners. Call it to choose some: `result.related("milk", limit=3)`."""

    def __call__(  # type: ignore[override]
        self,
        item: Any = None,
        sort: str | None = None,
        limit: int | None = None,
        segment: Any = None,
        **filters: Any,
    ) -> ChosenRows:
        """Those of one item or label, or of all. Without `sort`, `limit` is for each item."""
        choice = Choice.parse(item=item, sort=sort, limit=limit, segment=segment, **filters)
        return RelatedRows(self._result, self._listing, choice)


def why_missing(result: ResultHandle, tables: ResultTables, listing: Listing) -> str | None:
    """The reason that the result lacks an optional table, if it does."""
    if listing not in (FINDINGS, RELATED):
        return None
    stored, table = tables.stored, f"{tables.name.name}_{listing.suffix}"
    if result.run.options.get("no_rules"):
        return f"A run with --no-rules does not make {table}. Mine again without it."
    if listing.suffix in stored.own:
        return None
    if listing.suffix in stored.foreign:
        return f'"{table}" is not sqlmine\'s. Rename it and refresh, or mine under another --name.'
    name = shown_name(tables.engine, tables.name)
    command = shlex.join(["sqlmine", "refresh", name, "--db", str(result.database)])
    return f"The result has no table {table} yet. To add it, mine again or run: {command}"


def chosen_rows(tables: ResultTables, listing: Listing, choice: Choice) -> str:
    """The SELECT of the table's own columns, and of any others that it is sorted by."""
    sql = tables.engine.sql
    relation, own = tables.table(listing.suffix), list(tables.columns(listing.suffix))
    known, sorted_by = own, [name for name, _ in choice.sort]
    if listing.wider and (choice.where or set(sorted_by) - set(own)):
        relation, known = tables.table(listing.wider), list(tables.columns(listing.wider))
    for name in set(sorted_by) - set(known):
        raise InputError(f'Cannot sort by "{name}". {suggestion(name, known)}')

    tests = conditions(tables, listing, choice)
    if choice.where:
        tests.append(_checked_where(tables, relation, known, choice.where))
    relation = sql.rows_where(relation, tests)
    terms = [f"{name} {direction} NULLS LAST" for name, direction in choice.sort]
    key = [name for name in listing.key if name in own]
    best_first = [listing.order(sql)] if listing.order else key
    segment, limit = [name for name in own if name == "segment"], choice.limit
    if choice.one_per_itemset:
        itemset = sql.dialect.ascending(" || ".join(_arrays(tables, listing)))
        # Of a pair's two directions, the more confident one says more.
        better = best_first if listing.order else ["confidence DESC", *key]
        relation = sql.first_of_each(relation, known, [*segment, itemset], terms + better, 1)
    if listing is RELATED and limit is not None and not terms:
        relation, limit = sql.first_of_each(relation, known, [*segment, "item"], key, limit), None
    order = ", ".join(terms + key if terms else best_first)
    columns = list(dict.fromkeys(own + sorted_by))
    return sql.ordered_rows(relation.named("ranked"), columns=columns, order=order, limit=limit)


def conditions(tables: ResultTables, listing: Listing, choice: Choice) -> list[str]:
    """The SQL that a row must pass for the items and the segment that were chosen."""
    sql, literal = tables.engine.sql, tables.engine.text.literal
    meant = items_named(tables, choice.item_names)

    def texts(*names: str) -> list[str]:
        return [literal(item) for name in names for item in meant[name]]

    arrays = _arrays(tables, listing)
    tests: list[str] = [sql.holds_any(arrays, texts(name)) for name in choice.with_]
    if choice.item is not None:
        tests.append(sql.item_among(texts(choice.item)))
    if choice.exclude:
        tests.append(f"NOT {sql.holds_any(arrays, texts(*choice.exclude))}")
    for side, names in (("antecedent", choice.antecedent), ("consequent", choice.consequent)):
        if names:
            tests.append(sql.dialect.holds_only(side, texts(*names)))
    if choice.segment is not None:
        tests.append(f"{sql.segment_text()} = {segment_literal(tables, choice.segment)}")
    if choice.across_categories:
        tests.append(_across_categories(tables, listing))
    if choice.beyond_chance:
        tests.append(sql.beyond_chance())
    return tests


def _arrays(tables: ResultTables, listing: Listing) -> list[str]:
    """The SQL of arrays that hold all of a row's items."""
    sides = list(listing.sides)
    return [tables.engine.sql.dialect.array(sides)] if listing is RELATED else sides


def _across_categories(tables: ResultTables, listing: Listing) -> str:
    if not tables.labels or "category" not in tables.columns("labels"):
        raise InputError(
            "--across-categories needs each item's category."
            " Mine again with --category COL, such as a column of departments."
        )
    if "across_categories" in tables.columns(listing.suffix):
        return "across_categories"
    return tables.engine.sql.joins_categories(tables.table("rules"), tables.labels)


def why_empty(tables: ResultTables, listing: Listing, choice: Choice) -> str:
    if unknown := unknown_names(tables, choice.item_names):
        return "\n".join(unknown)
    wanted = " with " + " and ".join(f'"{name}"' for name in choice.with_) if choice.with_ else ""
    scope = "" if choice.segment is None else f' in the segment "{choice.segment}"'
    filters = [name for name in _FILTERS if name in choice.given()]
    passing = f" that pass {' and '.join(map(flag_name, filters))}" if filters else ""
    if listing is FINDINGS and not (wanted or scope or passing):
        return NOTHING_STANDS_OUT
    noun = "related items" if listing is RELATED else listing.suffix
    owner = "" if choice.item is None else f' for "{choice.item}"'
    hint = " A lower threshold gives more items partners." if owner and not passing else ""
    return f"The result has no {noun}{owner}{wanted}{scope}{passing}.{hint}"


def _checked_where(tables: ResultTables, relation: str, columns: list[str], written: str) -> str:
    engine = tables.engine
    condition = engine.names.expression(written, "--where")
    try:
        (column,) = engine.columns(engine.sql.select_columns(relation, {"passes": condition}))
    except StatementError as error:
        named = sqlglot.parse_one(condition, engine.text.dialect).find_all(exp.Column)
        unknown = [each.name for each in named if each.name.lower() not in columns]
        reason = (
            f'No column "{unknown[0]}". {suggestion(unknown[0], columns)}' if unknown else error
        )
        raise InputError(f"Cannot use --where: {reason}") from None
    if column.kind != "boolean":
        raise InputError('--where must be true or false for each row, as in "lift > 2".')
    return condition
