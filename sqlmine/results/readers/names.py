"""The items and segments of a result, as users name them."""

import shlex
from collections.abc import Collection
from contextlib import suppress
from decimal import MAX_PREC, Context, Decimal, InvalidOperation

from sqlmine.errors import InputError, suggestion
from sqlmine.mining.run import log
from sqlmine.results.readers.handle import ResultTables

_EXACT = Context(prec=MAX_PREC)
_MOST_LISTED = 30


def item_names(tables: ResultTables, segment: str | None = None) -> dict[str, str]:
    """The text of each item with its label, commonest first. `segment` is a literal."""
    sql, frequent = tables.engine.sql, tables.table(tables.frequent)
    if tables.frequent == "itemsets":
        known = sql.known_items(tables.table("rules"), frequent, segment is not None)
    else:
        known = sql.sequence_items(frequent, segment is not None)
    return dict(tables.engine.rows(sql.item_names(known, tables.labels, segment)))


def _items_meant(name: str, labels: dict[str, str], *, are_numbers: bool) -> list[str]:
    """The texts of the items that a name stands for: an item, a label, or "label (item)"."""
    if same := _same_values(name, labels, are_numbers):
        return same
    return [item for item, label in labels.items() if name in (label, f"{label} ({item})")]


class HeldItems:
    """The items that --has names, each by a name that stands for one."""

    def __init__(self, tables: ResultTables, labels: dict[str, str]) -> None:
        self._labels, self._are_numbers = labels, _holds_numbers(tables)
        self._noun = tables.frequent.removesuffix("s")

    def meant(self, name: str) -> list[str]:
        if len(items := _items_meant(name, self._labels, are_numbers=self._are_numbers)) > 1:
            listed = ", ".join(items[:_MOST_LISTED]) + ", …" * (len(items) > _MOST_LISTED)
            raise InputError(
                f'{len(items)} items have the label "{name}": {listed}.'
                f" Name the one you mean, as in --has {shlex.quote(items[0])}."
            )
        return items

    def ignore(self, name: str) -> None:
        hint = suggestion(name, self._labels.values())
        log.warning(f'Ignored "{name}", which is in no {self._noun} of the result. {hint}')


def _holds_numbers(tables: ResultTables, name: str = "items") -> bool:
    """Whether the items, or the segments, are numbers with more than one spelling."""
    return tables.columns(tables.frequent)[name].value_kind == "number"


def _same_values(name: str, texts: Collection[str], are_numbers: bool) -> list[str]:
    if are_numbers:
        with suppress(InvalidOperation):
            number = Decimal(name).normalize(_EXACT)
            return [
                t for t in texts if t != "NULL" and str(Decimal(t).normalize(_EXACT)) == str(number)
            ]
    return [name] if name in texts else []


def _segment_names(tables: ResultTables) -> list[str]:
    select = tables.engine.sql.segment_texts(tables.table(tables.frequent))
    return [text for (text,) in tables.engine.rows(select)]


def missing_segment(tables: ResultTables, by: str, whose: str) -> InputError:
    return InputError(
        f"The result was mined --by {by}. Name the {whose}'s segment with --segment."
        f" {suggestion('', _segment_names(tables))}"
    )


def segment_literal(tables: ResultTables, segment: str) -> str:
    if "segment" not in tables.columns(tables.frequent):
        raise InputError("--segment needs a result that was mined with --by.")
    known = _segment_names(tables)
    if not (same := _same_values(segment, known, _holds_numbers(tables, "segment"))):
        raise InputError(f'The result has no segment "{segment}". {suggestion(segment, known)}')
    return tables.engine.text.literal(same[0])


def items_named(tables: ResultTables, names: Collection[str]) -> dict[str, list[str]]:
    """The texts of the items that each name may stand for."""
    if not names:
        return {}
    # Listing all items takes a pass over the rules, which only numbers need.
    if are_numbers := _holds_numbers(tables):
        labels = item_names(tables)
    else:
        select = tables.labels and tables.engine.sql.item_labels(tables.labels)
        labels = dict(tables.engine.rows(select)) if select else {}
    return {name: _items_meant(name, labels, are_numbers=are_numbers) or [name] for name in names}


def unknown_names(tables: ResultTables, names: Collection[str]) -> list[str]:
    """A sentence for each name that stands for no item of the result."""
    labels, noun = item_names(tables) if names else {}, tables.frequent.removesuffix("s")
    return [
        f'"{name}" is in no {noun} of the result. {suggestion(name, [*labels.values(), *labels])}'
        for name in names
        if not _items_meant(name, labels, are_numbers=_holds_numbers(tables))
    ]
