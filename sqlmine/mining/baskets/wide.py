"""Wide tables: a row per record, a column per attribute."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sqlmine.engines import Column, Engine, file_reader
from sqlmine.errors import InputError
from sqlmine.mining.baskets.lines import LineReader
from sqlmine.mining.baskets.ranges import Ranges, equal_ranges
from sqlmine.mining.source.relation import ROW_NUMBER, Source
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.source import DEFAULT_BINS, SourceSpec

Bins = Mapping[str, Any]  # by column: its ranges, as a run's record keeps them
# In place of the ranges of a column that holds only 0 and 1.
_FLAG = "flag"
_NUMBER = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d{1,3})?")


def wide_rows(reader: LineReader, keys: dict[str, str], bins: Bins) -> tuple[Query, Bins]:
    """A subquery with each record's key and attributes, and its items as an array.

    It comes with the `bins`, and those of the columns that they lacked.
    """
    engine = reader.engine
    if reader.source.records is not None:
        return _rows_made_locally(reader, keys, bins)
    if reader.options.layout == "matrix":
        cells = [_held_item(engine, column) for column in _item_columns(reader)]
        dialect = engine.sql.dialect
        return reader.select(keys | {"items": dialect.without_nulls(dialect.array(cells))}), bins
    columns = {f"column_{place}": each for place, each in enumerate(_item_columns(reader), 1)}
    values = {alias: _value(engine, column) for alias, column in columns.items()}
    rows = reader.select(keys | values)
    numbers = {
        alias: column for alias, column in columns.items() if column.kind in ("integer", "number")
    }
    if numbers:
        table = engine.scratch("wide", engine.sql.all_rows(rows.named("wide")))
        bins = _with_missing_bins(reader, table, numbers, dict(bins))
        rows = table
    items = [_item(engine, alias, column, bins) for alias, column in columns.items()]
    return engine.sql.wide_rows(rows, [*keys, *reader.attributes()], items).subquery, bins


def _rows_made_locally(reader: LineReader, keys: dict[str, str], bins: Bins) -> tuple[Query, Bins]:
    """DuckDB makes the items of a file: a server limits the number and the names of columns."""
    engine, source, options = reader.engine, reader.source, reader.options
    row = {ROW_NUMBER: ROW_NUMBER}
    rows = engine.scratch(
        "records", engine.sql.all_rows(reader.select(keys | row).named("records"))
    )
    with file_reader(engine) as local, local.transaction():
        records: str = local.transfer.attach("records", source.records)
        if options.where:
            passing = local.transfer.attach(
                "passing", engine.transfer.fetch(engine.sql.select_columns(rows, row))
            )
            records = f"(FROM {records} SEMI JOIN {passing} USING ({ROW_NUMBER}))"
        whole = replace(Source.describe(local, records, source.title, "", None), file=source.file)
        names = tuple(column.name for column in _item_columns(LineReader(local, whole, options)))
        only_items = SourceSpec(
            columns=names, as_text=options.as_text, bins=options.bins, layout=options.layout
        )
        wide, bins = wide_rows(LineReader(local, whole, only_items), row, bins)
        items = engine.transfer.load("record_items", local.transfer.stream(f"FROM {wide}"))
    return Query.of(
        "(SELECT * FROM {} AS records JOIN {} AS listed USING ({}))", rows, items, ROW_NUMBER
    ), bins


def _held_item(engine: Engine, column: Column) -> str:
    """The SQL for the item of a matrix's column, which is NULL where the basket lacks it."""
    name = engine.text.identifier(column.name)
    if column.kind == "boolean":
        is_held = name
    elif column.kind in ("integer", "number"):
        is_held = f"{_value(engine, column)} <> 0"
    else:
        is_held = engine.sql.marks_item(name)
    return engine.sql.first_item([(is_held, engine.text.literal(column.name))])


def ranged_item(name: str, bins: Bins) -> str:
    """The item that `column=number` stands for if that column was cut into ranges, else `name`."""
    column, _, number = name.rpartition("=")
    if bins.get(column, _FLAG) == _FLAG or not _NUMBER.fullmatch(number):
        return name
    return f"{column}={Ranges(**bins[column]).label(Decimal(number))}"


def _item_columns(reader: LineReader) -> list[Column]:
    source, options = reader.source, reader.options
    if options.columns == ("*",):
        in_use = (
            *options.basket,
            *options.control_for,
            options.customer,
            options.weight,
            options.by,
            ROW_NUMBER,
        )
        taken = [source.find(name) for name in in_use if name]
        columns = [column for column in source.columns if column not in taken]
    else:
        columns = list(dict.fromkeys(map(source.column, options.columns)))
    if not columns:
        raise InputError(f"--columns '*' leaves no column of {source.title} to make items of.")
    for column in columns:
        if column.kind == "array":
            raise InputError(
                f'The column "{column.name}" holds arrays. Give it as --items, or list the other'
                " columns in --columns."
            )
    as_text = columns if options.as_text == ("*",) else list(map(source.column, options.as_text))
    return [replace(each, kind="text") if each in as_text else each for each in columns]


def _value(engine: Engine, column: Column) -> str:
    name = engine.text.identifier(column.name)
    return engine.sql.plain_fraction(name) if column.kind == "number" else name


def _with_missing_bins(
    reader: LineReader, rows: WorkTable, numbers: dict[str, Column], bins: dict[str, Any]
) -> Bins:
    engine = reader.engine
    are_flags = engine.row(engine.sql.flag_columns(rows, list(numbers)))
    to_cut: dict[str, list[str]] = defaultdict(list)  # by type; all fractions are doubles by now
    for (alias, column), is_flag in zip(numbers.items(), are_flags, strict=True):
        name = column.name
        if is_flag is None:
            continue
        if name not in bins and is_flag:
            bins[name] = _FLAG
        elif name not in bins:
            to_cut[column.type if column.kind == "integer" else column.kind].append(alias)
        elif bins[name] == _FLAG and not is_flag:
            raise InputError(
                f'The column "{name}" held only 0 and 1 when it was mined, and holds other numbers'
                " here. Leave those rows out, or mine again to cut it into ranges."
            )
    for aliases in to_cut.values():
        cut = equal_ranges(engine, rows, aliases, reader.options.bins or DEFAULT_BINS)
        for alias, ranges in zip(aliases, cut, strict=True):
            bins[numbers[alias].name] = ranges.stored()
    return bins


def _item(engine: Engine, alias: str, column: Column, bins: Bins) -> str:
    """The SQL for the item that a column gives, which is NULL where it gives none."""
    literal, dialect = engine.text.literal, engine.sql.dialect
    if column.kind == "boolean":
        cases = [(alias, column.name)]
    elif column.kind not in ("integer", "number"):
        value = dialect.exact_text(dialect.value_text(alias, column.type))
        return f"{literal(column.name + '=')} || {value}"
    elif bins.get(column.name, _FLAG) == _FLAG:
        cases = [(f"{alias} = 1", column.name)]
    else:
        ranges = Ranges(**bins[column.name]).cases(engine, alias)
        cases = [(condition, f"{column.name}={label}") for condition, label in ranges]
    return engine.sql.first_item([(condition, literal(item)) for condition, item in cases])
