"""What a run does with the columns of a file or frame, as far as its options tell."""

import re
from collections.abc import Sequence

from sqlmine.queries.sqltext import SqlText
from sqlmine.spec.source import SourceSpec

# What pandas and R call the index that they saved.
_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1")


def matching(wanted: str, names: Sequence[str]) -> list[str]:
    """The names equal to the wanted one, or else those that differ by case, quotes or spaces."""
    loose = wanted.strip().strip('"').lower()
    exact = [name for name in names if name == wanted]
    return exact or [name for name in names if name.strip().lower() == loose]


def layout_columns(options: SourceSpec) -> list[str]:
    """The columns that the layout names, which a header must hold."""
    named = (*options.basket, options.item, options.items, *options.columns, *options.near)
    return [name for name in named if name and name != "*"]


def items_path(items: str, names: Sequence[str]) -> list[str]:
    """The column that --items names, and then the fields of COL.FIELD."""
    column, dot, field = items.rpartition(".")
    return [*items_path(column, names), field] if dot and not matching(items, names) else [items]


class Uses:
    """The columns `names` by their use. A column of `index` is no attribute unless it is listed."""

    def __init__(
        self, options: SourceSpec, text: SqlText, names: Sequence[str], index: Sequence[str] = ()
    ) -> None:
        def named(*wanted: str | None) -> set[str]:
            return {name for each in wanted if each for name in matching(each, names)}

        def mentioned(*expressions: str | None, as_numbers: bool = False) -> set[str]:
            found = {name for sql in expressions if sql for name in text.names_in(sql, as_numbers)}
            return {name for name in names if name.lower() in found}

        layout, everything = layout_columns(options), options.columns == ("*",)
        listed = options.items and items_path(options.items, names)[0]
        segments, sums = (options.by, options.partition_by), (options.weight, options.value)
        groups = named(options.customer, *options.control_for, *segments)

        self.names, self.keys, self.listed = names, named(*options.basket), named(listed)
        self.filled_down = named(*options.fill_down)
        self.index = {name for name in names if everything and _INDEX.fullmatch(name)} | {*index}
        attributes = set(names) - self.index if everything else named(*options.columns)
        self.as_text = named(*options.as_text) | (attributes if "*" in options.as_text else set())
        self.untyped = self.as_text | named(options.label, options.category, listed)

        # Keys, items and segments, where 1.1 and 1.10 are two things.
        self.identities = identities = self.keys | groups | named(options.item)
        # A file without a layout, such as a hierarchy, holds nothing else.
        self.exact = identities if layout or everything else set(names)
        self.items = named(options.item) | attributes - identities
        # In a place where only a number will do.
        self.computed = named(*options.near, *sums)
        self.computed |= mentioned(options.where, *segments, *sums, as_numbers=True)
        # Summed, measured or cut into ranges.
        summed = self.computed | mentioned(*sums)
        self.amounts = (summed | (set() if options.layout else attributes)) - self.exact
        # In SQL, or as the time of an event.
        self.compared = named(options.where, options.time) | mentioned(options.where, options.time)
        self.compared |= mentioned(*segments) - named(*segments)
        # These describe a whole basket. A price or a label may well be on one of its lines alone.
        self.of_basket = groups | self.compared | named(options.weight) | mentioned(options.weight)
        self.of_basket -= self.items | self.listed

        self.beside_attributes = identities | summed | self.compared
        self.beside_attributes |= named(options.label, options.category)
        # Without a whole layout, the error lists the columns to choose from.
        is_complete = all(named(listed if name == options.items else name) for name in layout) and (
            listed or options.columns or (options.item and (options.basket or options.near))
        )
        used = self.beside_attributes | self.untyped | attributes
        self.needed = [name for name in names if name in used or not is_complete]
