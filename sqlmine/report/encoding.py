"""Tables as the page's JSON. Each item and segment is listed once, and rows give its place."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from sqlmine.results.readers.labels import ITEM_COLUMNS, Labels, as_text, value_key

Table = dict[str, list[Any]]


def encoded(tables: dict[str, Table], labels: Labels) -> dict[str, Any]:
    items = _distinct(item for table in tables.values() for item in _items(table))
    segments = _distinct(each for table in tables.values() for each in table.get("segment", []))
    item_places = {value_key(item): place for place, item in enumerate(items)}
    segment_places = {value_key(segment): place for place, segment in enumerate(segments)}

    def cell(column: str, value: Any) -> Any:
        if column == "segment":
            return segment_places[value_key(value)]
        if column == "item":
            return item_places[value_key(value)]
        if column in ITEM_COLUMNS:
            return [cell("item", item) for item in value]
        return value if isinstance(value, str) else _number(value)

    return {
        "items": [{"key": as_text(item), "name": labels.name(item)} for item in items],
        "segments": ["(no value)" if each is None else as_text(each) for each in segments],
        "tables": {
            name: {column: [cell(column, value) for value in table[column]] for column in table}
            for name, table in tables.items()
        },
    }


def _items(table: Table) -> Iterator[Any]:
    for column in ITEM_COLUMNS.keys() & table:
        for value in table[column]:
            yield from [value] if column == "item" else value


def _distinct(values: Iterable[Any]) -> list[Any]:
    """In ascending order, then those that have none, such as NaN and NULL."""

    def order(value: Any) -> tuple[bool, bool, Any]:
        is_text = value != value or isinstance(value, str | list | dict | None)
        return value is None, is_text, as_text(value) if is_text else value

    return sorted({value_key(value): value for value in values}.values(), key=order)


def _number(value: Any) -> float | str | None:
    """JSON has no infinity, so that goes as the text that JavaScript reads as one."""
    if value is None or math.isnan(value):
        return None
    if math.isinf(value):
        return str(float(value)).replace("inf", "Infinity")
    return value if isinstance(value, int) else float(value)
