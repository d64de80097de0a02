"""Which rows of a result's table a user asks for, and in which order."""

import re
from dataclasses import dataclass, field, fields
from typing import Any

from sqlmine.spec import values
from sqlmine.spec.options import check_known, parse_value

_ASCENDING = (
    *("rule_id", "rule", "rule_key", "rank", "sequence", "segment", "items", "antecedent"),
    *("consequent", "item", "related_item", "label", "related_label"),
    *("category", "related_category"),
)
_ITEMS = values.several(values.item)


def _sort(value: Any) -> tuple[tuple[str, str], ...]:
    """Each column, with ASC or DESC."""
    order = []
    for term in values.column_names(value):
        if not (match := re.fullmatch(r"\s*(\S+)(?:\s+(asc|desc))?\s*", term, re.IGNORECASE)):
            raise ValueError('a column, which asc or desc may follow, such as "lift asc"')
        name = match[1].lower()
        order.append((name, (match[2] or ("asc" if name in _ASCENDING else "desc")).upper()))
    return tuple(order)


def _option(parse: values.Parser, default: Any = None) -> Any:
    return field(default=default, metadata={"parse": parse})


@dataclass(frozen=True)
class Choice:
    """Items are named by their texts or labels."""

    with_: tuple[str, ...] = _option(_ITEMS, ())
    sort: tuple[tuple[str, str], ...] = _option(_sort, ())
    limit: int | None = _option(values.whole(0))
    segment: str | None = _option(values.item)
    where: str | None = _option(values.text)
    antecedent: tuple[str, ...] = _option(_ITEMS, ())
    consequent: tuple[str, ...] = _option(_ITEMS, ())
    exclude: tuple[str, ...] = _option(_ITEMS, ())
    one_per_itemset: bool = _option(values.flag, False)
    across_categories: bool = _option(values.flag, False)
    beyond_chance: bool = _option(values.flag, False)
    item: str | None = _option(values.item)  # whose related items are wanted

    @classmethod
    def parse(cls, **given: Any) -> "Choice":
        parsers = {each.name: each.metadata["parse"] for each in fields(cls)}
        check_known(given, parsers)
        return cls(**{k: parse_value(k, parsers[k], v) for k, v in given.items() if v is not None})

    def given(self) -> list[str]:
        return [each.name for each in fields(self) if getattr(self, each.name) != each.default]

    @property
    def item_names(self) -> tuple[str, ...]:
        own = () if self.item is None else (self.item,)
        return (*own, *self.with_, *self.antecedent, *self.consequent, *self.exclude)
