"""The ways in which a source can hold baskets."""

from dataclasses import replace

from sqlmine.baskets.lines import Lines, SourceReader
from sqlmine.baskets.wide import wide_rows
from sqlmine.errors import InputError
from sqlmine.run import Run
from sqlmine.source import Source

_ROW_NUMBER = "sqlmine_row"


def layout_lines(run: Run, source: Source) -> Lines:
    """The lines of a source in the layout that the options name."""
    options = run.options
    reader = SourceReader(run.engine, source, options)
    for note in source.notes:
        run.note(note)
    if options.columns:
        reader, keys = _keyed(reader)
        rows = wide_rows(run, reader, keys)
        return _element_lines(reader, rows, keys, run.engine.sql.dialect.exact_text("element"))
    if array := options.items or source.basket_column:
        return _array_lines(reader, array)
    if options.layout:
        raise InputError(
            f"--layout baskets reads a text file or a sheet, which {source.title} is not."
            " For an array column, use --items."
        )
    return _long_lines(reader)


def _long_lines(reader: SourceReader) -> Lines:
    source, options = reader.source, reader.options
    if not (options.basket and options.item):
        names = ", ".join(column.name for column in source.columns)
        raise InputError(
            f"Name the columns with --basket and --item. Those of {source.title}: {names}."
            " If each row is a whole basket, use --items, --columns or --layout baskets."
        )
    if source.column(options.item).kind == "array":
        raise InputError(f'The column "{options.item}" holds arrays. Give it as --items.')
    keys = reader.keys()
    relation = reader.select(keys | {"item": reader.column(options.item)})
    return reader.lines(relation, list(keys), is_table=source.is_table)


def _array_lines(reader: SourceReader, name: str) -> Lines:
    text, dialect = reader.engine.text, reader.engine.sql.dialect
    column = reader.source.column(name)
    items = text.identifier(column.name)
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


def _keyed(reader: SourceReader) -> tuple[SourceReader, dict[str, str]]:
    """The key of --basket, or else each row's number.

    Rows are numbered before --where, so that a basket keeps its number when the filter changes.
    """
    if keys := reader.keys():
        return reader, keys
    numbered = reader.engine.sql.numbered_rows(reader.source.sql, _ROW_NUMBER)
    source = replace(reader.source, sql=f"({numbered})", is_table=False)
    return replace(reader, source=source), {"basket_1": _ROW_NUMBER}


def _element_lines(reader: SourceReader, rows: str, keys: dict[str, str], item: str) -> Lines:
    select = reader.engine.sql.element_lines(rows, list(keys), [*keys, *reader.attributes()], item)
    return reader.lines(f"({select})", list(keys))
