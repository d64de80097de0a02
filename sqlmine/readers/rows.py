"""Rows that stay in the database until they are asked for."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from uuid import UUID

from sqlmine.engines import Engine
from sqlmine.errors import InputError
from sqlmine.publish import Stored
from sqlmine.readers.display import Preview

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

    from sqlmine.result import Result

Select = Callable[[Engine, Stored], str]
_PREVIEW_ROWS = 10


class Rows:
    def __init__(self, result: Result, select: Select) -> None:
        self._result = result
        self._select = select

    @contextmanager
    def batches(self) -> Iterator[pyarrow.RecordBatchReader]:
        """The rows a batch at a time, for more of them than memory holds."""
        with self._result.reading() as (engine, stored):
            yield engine.stream(self._select(engine, stored))

    def arrow(self) -> pyarrow.Table:
        with self.batches() as batches:
            return batches.read_all()

    def df(self) -> pandas.DataFrame:
        """A pandas frame, with arrays as lists."""
        import pyarrow

        _require("pandas")
        table = self.arrow()
        frame = table.to_pandas()
        for field in table.schema:
            if pyarrow.types.is_list(field.type):
                frame[field.name] = table[field.name].to_pylist()
        return frame

    def pl(self) -> polars.DataFrame:
        frame: polars.DataFrame = _require("polars").DataFrame(self.arrow())
        return frame

    def rows(self) -> list[Any]:
        """Named tuples."""
        with self._result.reading() as (engine, stored):
            select = self._select(engine, stored)
            columns = engine.columns(select)
            values = engine.stream(select).read_all().to_pydict()
        for column in columns:
            if "uuid" in (column.kind, column.element):
                values[column.name] = _uuids(values[column.name])
        row = namedtuple("row", values, rename=True)  # type: ignore[misc]
        return [row(*each) for each in zip(*values.values(), strict=True)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows())

    def __len__(self) -> int:
        with self._result.reading() as (engine, stored):
            return int(engine.row(engine.sql.row_count(self._select(engine, stored)))[0])

    def preview(self, limit: int | None = _PREVIEW_ROWS) -> Preview:
        """The first rows as people read them: with labels, and with numbers rounded."""
        with self._result.reading() as (engine, stored):
            return Preview.read(engine, stored, self._select(engine, stored), limit)

    def __repr__(self) -> str:
        return self.preview().text()

    def _repr_html_(self) -> str:
        return self.preview().html()


def _uuids(texts: Any) -> Any:
    return [_uuids(text) for text in texts] if isinstance(texts, list) else texts and UUID(texts)


def _require(package: str) -> Any:
    try:
        return __import__(package)
    except ImportError:
        raise InputError(f"That needs {package}: pip install {package}") from None
