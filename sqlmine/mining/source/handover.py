"""Gives the rows of a file or frame to the engine of the run."""

from collections.abc import Callable
from dataclasses import replace

from sqlmine.engines import Engine, file_reader
from sqlmine.errors import InputError, suggestion
from sqlmine.mining.source.doubts import doubts_about
from sqlmine.mining.source.lists import with_item_array
from sqlmine.mining.source.relation import ROW_NUMBER, Reading, Source, as_bad_input
from sqlmine.mining.source.uses import matching
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.source import SourceSpec


def hand_over(
    engine: Engine,
    options: SourceSpec,
    read: Callable[[Reading], Query],
    title: str,
    name: str,
    origin: str | None,
) -> Source:
    """The source with the rows that `read` gives in DuckDB, which reads for every engine."""
    with file_reader(engine) as reader, as_bad_input(title):
        reading, records = Reading(reader, options, engine.text, title), None
        rows = read(reading)
        uses = reading.uses
        if not reading.basket_column:
            rows = with_item_array(reading, _filled_down(reading, rows))
        reading.doubts += doubts_about(reading, rows)
        for each in sorted(uses.index - set(uses.needed)) if options.columns == ("*",) else ():
            reading.notes.append(f'The index column "{each}" was left out. --columns can list it.')
        names = uses.needed
        if reader is not engine:
            if options.columns and not reading.basket_column:
                # The items of a wide file are made later, from `records`.
                rows = reader.sql.numbered_rows(rows, ROW_NUMBER).subquery
                records = reader.transfer.fetch(f"FROM {rows}")
                names = [ROW_NUMBER, *(each for each in names if each in uses.beside_attributes)]
            rows = _send(engine, reading, rows, names)
    source = Source.describe(engine, rows, title, name, origin)
    is_table = isinstance(rows, WorkTable)  # or else Parquet files, which may change
    full_names = {column.name: each for column, each in zip(source.columns, names, strict=True)}
    return replace(source, is_table=is_table, file=reading, full_names=full_names, records=records)


def _filled_down(reading: Reading, rows: Query) -> Query:
    uses = reading.uses
    for name in (each for each in reading.options.fill_down if not matching(each, uses.names)):
        hint = suggestion(name, uses.names)
        reading.doubts.append(f'--fill-down: no column "{name}" in {reading.title}. {hint}')
    filled = reading.quoted(name for name in uses.needed if name in uses.filled_down)
    select = reading.engine.sql.filled_down(rows, filled, reading.quoted(sorted(uses.keys)))
    return reading.rewritten(rows, select) if filled else rows


def _send(engine: Engine, reading: Reading, rows: str, names: list[str]) -> WorkTable:
    """A work table in the engine with these columns of the rows."""
    reader, quoted = reading.engine, reading.engine.text.identifier
    # An engine may cut two long names to the same.
    cut = [name.encode()[: engine.catalog.max_name_bytes].decode(errors="ignore") for name in names]
    aliases = {
        quoted(name if cut.count(short) == 1 else f"sqlmine_column_{place}"): quoted(name)
        for place, (name, short) in enumerate(zip(names, cut, strict=True))
    }
    try:
        return engine.transfer.load(
            "file", reader.transfer.stream(reader.sql.select_columns(rows, aliases))
        )
    except InputError as error:
        # A type that the engine lacks, such as that of objects, is often a misreading.
        raise InputError(next(iter(reading.doubts), str(error))) from None
