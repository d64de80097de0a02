"""What a run does with the columns of a file or frame, as far as its options tell."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlmine.options import Options


def matching(wanted: str, names: Sequence[str]) -> list[str]:
    """The names equal to the wanted one, or else those that differ by case, quotes or spaces."""
    loose = wanted.strip().strip('"').lower()
    return [name for name in names if name == wanted] or [
        name for name in names if name.strip().lower() == loose
    ]


def layout_columns(options: Options) -> list[str]:
    """The columns that the layout names, which a header must hold."""
    named = (*options.basket, options.item, options.items, *options.columns, *options.near)
    return [name for name in named if name and name != "*"]


@dataclass(frozen=True)
class Uses:
    needed: list[str]
    items: set[str]
    as_text: set[str]
    identities: set[str]  # keys, items and segments, where 1.1 and 1.10 are two things
    amounts: set[str]  # summed, measured or cut into ranges
    compared: set[str]  # in SQL, or as the time of an event

    @classmethod
    def of(cls, options: Options, names: Sequence[str]) -> "Uses":
        def named(*wanted: str | None) -> set[str]:
            return {name for each in wanted if each for name in matching(each, names)}

        def mentioned(*expressions: str | None) -> set[str]:
            return named(*expressions) | _mentioned(filter(None, expressions), names)

        layout, segments = layout_columns(options), (options.by, options.partition_by)
        everything = options.columns == ("*",)
        as_text = named(*options.as_text, options.label, options.items)
        identities = named(*options.basket, options.item, *options.control_for, *segments)
        if not (layout or everything):
            identities = set(names)
        attributes = named(*(names if everything else options.columns))
        amounts = attributes | named(*options.near) | mentioned(options.weight, options.value)
        compared = mentioned(options.where, options.time, *segments)
        used = as_text | identities | amounts | compared
        # Without a whole layout, the error lists the columns to choose from.
        is_complete = all(map(named, layout)) and (
            options.items or options.columns or (options.item and (options.basket or options.near))
        )
        needed = [name for name in names if name in used or not is_complete]
        only_in_sql = compared - named(*segments)
        items = named(options.item) | attributes - identities
        return cls(needed, items, as_text, identities, amounts - identities, only_in_sql)


def _mentioned(expressions: Iterable[str], names: Sequence[str]) -> set[str]:
    sql = " ".join(expressions).replace('""', '"').lower()
    return {name for name in names if re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", sql)}
