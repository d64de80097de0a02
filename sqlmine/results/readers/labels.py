"""Items as text: their own spelling, and the readable names that --label gave them."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from decimal import Decimal
from typing import Any

# The columns that hold items, each with the name that an export gives their labels.
ITEM_COLUMNS = {
    "item": "label",
    "related_item": "related_label",
    "other_item": "other_label",
    "items": "labels",
    "antecedent": "antecedent_labels",
    "consequent": "consequent_labels",
}


def measure_columns(names: list[str]) -> list[str]:
    """All but the items, and the user's own keys and segments, which come before the first."""
    starts = (place for place, name in enumerate(names) if name in (*ITEM_COLUMNS, "sequence"))
    return [name for name in names[next(starts, 0) :] if name not in ITEM_COLUMNS]


class Labels:
    """The label of each item. An item without one is shown by its own text."""

    def __init__(self, pairs: Iterable[tuple[Any, str]] = ()) -> None:
        self._labels = {value_key(item): label for item, label in pairs}
        self._uses = Counter(self._labels.values())

    def __bool__(self) -> bool:
        return bool(self._labels)

    def label(self, item: Any) -> str:
        label = self._labels.get(value_key(item))
        return as_text(item) if label is None else label

    def name(self, item: Any) -> str:
        """The label, followed by the item if other items have that label too."""
        label = self.label(item)
        return f"{label} ({as_text(item)})" if self._uses[label] > 1 else label

    def joined(self, items: Iterable[Any], word: str = "and") -> str:
        return f" {word} ".join(self.name(item).strip() for item in items)


def value_key(value: Any) -> Hashable:
    """The same for values that a database takes as equal, such as 1.5 and 1.50, or two NaNs."""
    is_own_key = value is None or (isinstance(value, Decimal) and value.is_finite())
    return value if is_own_key else as_text(value)


def as_text(value: Any) -> str:
    """An item, a key or a segment, spelled as the databases spell it."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, float) and not math.isfinite(value):
        return str(Decimal(value))
    if isinstance(value, bytes):
        return "".join(
            chr(byte) if 32 <= byte < 127 and byte not in b"\\'\"" else f"\\x{byte:02X}"
            for byte in value
        )
    return str(value).lower() if isinstance(value, bool) else str(value)
