"""The ways in which a source can hold baskets."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlmine.errors import InputError
from sqlmine.mining.baskets.lines import LineReader, Lines
from sqlmine.mining.baskets.wide import wide_rows
from sqlmine.mining.run import Run
from sqlmine.mining.source.lists import field_items
from sqlmine.mining.source.relation import ROW_NUMBER
from sqlmine.mining.source.uses import items_path
from sqlmine.queries import Query

# In place of --label, for a file that names its items itself.
_OWN_LABELS = "@ITEM"


def layout_lines(run: Run, reader: LineReader, bins: Mapping[str, Any]) -> Lines:
    """The lines of a source in the layout that the options name."""
    source, file = reader.source, reader.source.file
    if file and file.basket_column and not (reader.refuses_doubts or len(source.columns) > 1):
        # Plain baskets can be given to a result that was mined in any layout.
        reader = replace(reader, options=replace(reader.options, basket=(), item=None, columns=()))
    options = reader.options
    if options.columns:
        reader, keys = _keyed(reader)
        rows, bins = wide_rows(reader, keys, bins)
        item = run.engine.sql.dialect.exact_text("element")
        return replace(_element_lines(reader, rows, keys, item), bins=bins)
    if file and file.basket_column:
        unsplit = replace(reader, options=replace(options, split=None))
        lines = _array_lines(unsplit, file.basket_column)
        return _labelled(run, lines, file.labels) if file.labels else lines
    if options.items:
        return _array_lines(reader, options.items)
    if options.layout:
        raise InputError(
            f"--layout baskets reads a text file, sheet or frame, which {source.title} is not."
            " For an array column, use --items."
        )
    return _long_lines(reader)


def _long_lines(reader: LineReader) -> Lines:
    source, options = reader.source, reader.options
    if not (options.basket and options.item):
        names = ", ".join(map(source.full_name, source.columns))
        raise InputError(
            f"Name the columns with --basket and --item. Those of {source.title}: {names}."
            " If each row is a whole basket, use --items, --columns, --layout baskets or"
            " --layout matrix."
        )
    if source.column(options.item).kind == "array":
        raise InputError(f'The column "{options.item}" holds arrays. Give it as --items.')
    keys = reader.keys()
    scan = reader.scan(keys | {"item": reader.column(options.item)})
    lines = reader.lines(scan.select_from(source.sql), list(keys), is_table=source.is_table)
    return replace(lines, scan=scan) if lines.is_table else lines


def _array_lines(reader: LineReader, name: str) -> Lines:
    text, dialect = reader.engine.text, reader.engine.sql.dialect
    source = reader.source
    name, *fields = items_path(name, list(map(source.full_name, source.columns)))
    column = source.column(name)
    items = text.identifier(column.name)
    if fields:
        items = field_items(reader.engine, column, fields)
        (column,) = reader.engine.columns(f"SELECT {items} AS items FROM {source.sql} AS source")
    if separator := reader.options.split:
        if column.kind == "array":
            raise InputError(f'The column "{name}" holds arrays already. Leave out --split.')
        items = dialect.split(dialect.exact_text(items), text.literal(separator))
        item = dialect.exact_text("nullif(trim(element), '')")
    elif column.kind != "array":
        raise InputError(
            f'--items needs an array, but the column "{name}" is of type {column.type}. For one'
            " item a row, use --basket and --item. For a list in a text, add --split ','."
        )
    elif column.element == "array":
        raise InputError(f'The column "{name}" holds arrays of arrays. Flatten it in a SELECT.')
    else:
        item = dialect.exact_text("element") if column.element == "text" else "element"
    reader, keys = _keyed(reader)
    return _element_lines(reader, reader.select(keys | {"items": items}), keys, item)


def _labelled(run: Run, lines: Lines, labels: dict[str, str]) -> Lines:
    import pyarrow

    names = pyarrow.table({"item": list(labels), "label": list(labels.values())})
    select = run.engine.sql.labelled_lines(
        lines, run.engine.transfer.load("labels", names.to_reader())
    )
    return replace(lines, relation=select.subquery, spec=replace(lines.spec, label=_OWN_LABELS))


def _keyed(reader: LineReader) -> tuple[LineReader, dict[str, str]]:
    """The key of --basket, or else each row's number.

    Rows are numbered before --where, so that a basket keeps its number when the filter changes.
    """
    if keys := reader.keys():
        return reader, keys
    if reader.source.records is not None:
        return reader, {"basket_1": ROW_NUMBER}
    numbered = reader.engine.sql.numbered_rows(reader.source.sql, ROW_NUMBER)
    source = replace(reader.source, sql=numbered.subquery, is_table=False)
    return replace(reader, source=source), {"basket_1": ROW_NUMBER}


def _element_lines(reader: LineReader, rows: Query, keys: dict[str, str], item: str) -> Lines:
    select = reader.engine.sql.element_lines(rows, list(keys), [*keys, *reader.attributes()], item)
    return reader.lines(select.subquery, list(keys))
