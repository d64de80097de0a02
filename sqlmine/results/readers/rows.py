"""Rows that stay in the database until they are asked for."""

from __future__ import annotations

import os
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from uuid import UUID

from sqlmine.errors import InputError
from sqlmine.queries import Query
from sqlmine.results.pipeline import retried
from sqlmine.results.readers.display import Preview, plain_text
from sqlmine.results.readers.export import choose_format, replacing
from sqlmine.results.readers.handle import ResultHandle, ResultTables
from sqlmine.results.readers.inputs import check_not_input
from sqlmine.results.readers.labels import Labels

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

    from sqlmine.results.readers.streams import Stream

# Opens a transaction on the result, and gives the SELECT of the rows.
Selection = Callable[[], AbstractContextManager[tuple[ResultTables, str]]]
_PREVIEW_ROWS = 10


def table_query(result: ResultHandle, select: Callable[[ResultTables], str]) -> Selection:
    """The query of rows that come from the result's tables alone."""

    @contextmanager
    def query() -> Iterator[tuple[ResultTables, str]]:
        with result.snapshot() as tables:
            yield tables, select(tables)

    return query


class Rows:
    """Rows whose query runs each time that they are asked for."""

    _source: Any = None
    _options: Mapping[str, Any] = {}

    def __init__(self, result: ResultHandle, query: Selection) -> None:
        self._result = result
        self._query = query

    def read_from(self, source: Any, options: Mapping[str, Any]) -> Rows:
        """Notes the files that these rows come from, so that an export does not replace them."""
        self._source, self._options = source, options
        return self

    @contextmanager
    def _opened(self, limit: int | None = None) -> Iterator[tuple[ResultTables, str]]:
        with ExitStack() as stack:
            tables, select = retried(
                lambda: stack.enter_context(self._query()), self._source, self._options
            )
            if limit is not None:
                select = tables.engine.sql.ordered_rows(
                    Query.of("({}) AS cut", select), limit=limit
                )
            yield tables, select

    @contextmanager
    def _stream(self, limit: int | None = None) -> Iterator[tuple[Stream, Labels]]:
        with self._opened(limit) as (tables, select):
            labels, stream = tables.read_labels(), tables.stream(select)
            with stream.batches:
                yield stream, labels

    def _values(self, limit: int | None) -> tuple[dict[str, list[Any]], Labels]:
        with self._opened(limit) as (tables, select):
            return tables.values(select), tables.read_labels()

    @contextmanager
    def batches(self) -> Iterator[pyarrow.RecordBatchReader]:
        """The rows a batch at a time, for more of them than memory holds."""
        with self._stream() as (stream, _):
            yield stream.standard()

    def export(self, to: str | os.PathLike[str] | BinaryIO, format: str | None = None) -> None:
        """Writes the rows to a path or a binary file, as "csv", "json", "parquet" or "xlsx".

        A path's ending gives the format. A file that is there stays whole if the export fails.
        """
        if not isinstance(to, str | os.PathLike):
            self._write(to, choose_format(None, format))
            return
        path = Path(to).expanduser()
        check_not_input(path, self._result, (self._source, self._options.get("hierarchy")))
        format = choose_format(path, format)
        with replacing(path) as file:
            self._write(file, format)

    def _write(self, file: BinaryIO, format: str) -> None:
        from sqlmine.results.readers import formats, workbook

        with self._stream(workbook.MOST_ROWS + 1 if format == "xlsx" else None) as (stream, labels):
            if format == "xlsx":
                return workbook.write_workbook(stream.batches, labels, file)
            stream = stream.with_labels(labels)
            batches = stream.standard() if format == "parquet" else stream.batches
            return formats.WRITERS[format](batches, file)

    def arrow(self) -> pyarrow.Table:
        """The rows, then the labels of their items."""
        with self._stream() as (stream, labels):
            return stream.with_labels(labels).standard().read_all()

    def _frame(self) -> pyarrow.Table:
        with self._stream() as (stream, labels):
            return stream.with_labels(labels).with_texts(labels).standard().read_all()

    def df(self) -> pandas.DataFrame:
        """A pandas frame, with labels, and with each array of items as a list and as one text."""
        import pyarrow

        _require("pandas")
        table = self._frame()
        frame = table.to_pandas()
        for field in table.schema:
            if pyarrow.types.is_list(field.type):
                frame[field.name] = table[field.name].to_pylist()
        return frame

    def pl(self) -> polars.DataFrame:
        frame: polars.DataFrame = _require("polars").DataFrame(self._frame())
        return frame

    def rows(self) -> list[Any]:
        """Named tuples."""
        with self._stream() as (stream, _):
            values = stream.values()
        for column in stream.columns:
            if column.value_kind == "uuid":
                values[column.name] = _uuids(values[column.name])
        row = namedtuple("row", values, rename=True)  # type: ignore[misc]
        return [row(*each) for each in zip(*values.values(), strict=True)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows())

    def __len__(self) -> int:
        with self._opened() as (tables, select):
            return tables.engine.count(select)

    def preview(self, limit: int | None = _PREVIEW_ROWS) -> Preview:
        """The first rows as people read them: with labels, and with numbers rounded."""
        return Preview.read(*self._values(None if limit is None else limit + 1), limit)

    def records(self, limit: int | None) -> tuple[list[dict[str, Any]], Labels]:
        """The first rows by column name, and the labels of the same run."""
        columns, labels = self._values(limit)
        return as_records(columns), labels

    def __repr__(self) -> str:
        return plain_text(self.preview())

    def _repr_html_(self) -> str:
        return self.preview().html()


class FetchedRows(Rows):
    """Rows that are fetched at once, so that they agree with the figures that come with them."""

    def __init__(self, result: ResultHandle, tables: ResultTables, select: str) -> None:
        self._result = result
        self._labels, self._fetched = tables.read_labels(), tables.stream(select)
        self._table = self._fetched.batches.read_all()

    @contextmanager
    def _stream(self, limit: int | None = None) -> Iterator[tuple[Stream, Labels]]:
        yield replace(self._fetched, batches=self._table.slice(0, limit).to_reader()), self._labels

    def _values(self, limit: int | None) -> tuple[dict[str, list[Any]], Labels]:
        with self._stream(limit) as (stream, labels):
            return stream.values(), labels

    def __len__(self) -> int:
        return len(self._table)


def as_records(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _uuids(texts: Any) -> Any:
    return [_uuids(text) for text in texts] if isinstance(texts, list) else texts and UUID(texts)


def _require(package: str) -> Any:
    try:
        return __import__(package)
    except ImportError:
        raise InputError(f"That needs {package}: pip install {package}") from None
