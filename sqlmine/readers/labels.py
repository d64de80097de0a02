"""The readable names that --label gave the items."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sqlmine.engines import Engine
from sqlmine.publish import Stored

if TYPE_CHECKING:
    from pyarrow import Array, RecordBatch, RecordBatchReader

Labels = dict[Any, str]

# The columns that hold items, each with the name that an export gives their labels.
ITEM_COLUMNS = {
    "item": "label",
    "items": "labels",
    "antecedent": "antecedent_labels",
    "consequent": "consequent_labels",
}


def labels_table(engine: Engine, stored: Stored) -> str | None:
    return stored.name.table(engine, "labels") if "labels" in stored.own else None


def read_labels(engine: Engine, stored: Stored) -> Labels:
    if not (table := labels_table(engine, stored)):
        return {}
    columns = engine.stream(engine.sql.all_rows(table)).read_all().to_pydict()
    return dict(zip(columns["item"], columns["label"], strict=True))


def labelled(value: Any, labels: Labels) -> Any:
    """The label of an item, or those of a list of items."""
    if isinstance(value, list):
        return [labelled(item, labels) for item in value]
    return labels.get(value, str(value))


def with_labels(batches: RecordBatchReader, labels: Labels) -> RecordBatchReader:
    """The same rows, with a further column of labels for each column of items."""
    import pyarrow as pa

    from sqlmine.arrays import each_element, spelled

    schema = batches.schema
    named = [name for name in schema.names if ITEM_COLUMNS.get(name, name) not in schema.names]
    if not labels or not named:
        return batches
    for name in named:
        kind = pa.string() if name == "item" else pa.list_(pa.string())
        schema = schema.append(pa.field(ITEM_COLUMNS[name], kind))

    def label_all(items: Array) -> Array:
        return spelled(items, lambda item: labelled(item, labels))

    def extended(batch: RecordBatch) -> RecordBatch:
        added = [
            (label_all(batch[name]) if name == "item" else each_element(batch[name], label_all))
            for name in named
        ]
        return pa.record_batch([*batch.columns, *added], schema=schema)

    return pa.RecordBatchReader.from_batches(schema, map(extended, batches))
