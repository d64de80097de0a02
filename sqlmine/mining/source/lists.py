"""The column of --items, where it holds objects or lists that are written as text."""

import re
import shlex

from sqlmine.engines import Column, Engine
from sqlmine.errors import InputError, StatementError, suggestion
from sqlmine.mining.source.relation import Reading
from sqlmine.mining.source.uses import items_path, matching
from sqlmine.queries import Query


def field_items(engine: Engine, column: Column, fields: list[str]) -> str:
    """The SQL for an array of one field of a column's objects, which may be JSON."""
    dialect, text, name = engine.sql.dialect, engine.text, engine.text.identifier(column.name)
    if (known := text.element_fields(column.type)) is None:
        path = "".join(f".{each}" if each.isidentifier() else f'."{each}"' for each in fields)
        return str(dialect.json_fields(name, text.literal(f"$[*]{path}")))
    if known and not matching(fields[0], known):
        hint = suggestion(fields[0], known)
        raise InputError(f'The objects of "{column.name}" have no field "{fields[0]}". {hint}')
    return str(dialect.fields(name, list(map(text.identifier, fields))))


def doubt_about_objects(engine: Engine, column: Column, cell: str = "") -> str | None:
    """Two objects are one item only if they agree in quantity and price too."""
    keys = re.findall(r'"([^"]+)"\s*:', cell) if re.match(r"\[\s*\{", cell) else []
    fields = [*dict.fromkeys(engine.text.element_fields(column.type) or keys)][:8]
    choice = " or ".join("--items " + shlex.quote(f"{column.name}.{name}") for name in fields)
    doubt = f'The column "{column.name}" holds objects. Name the field that is the item: {choice}.'
    return doubt if fields else None


def with_item_array(reading: Reading, rows: Query) -> Query:
    """The rows, in which the column of --items is an array of items if it can be made one."""
    engine, options, uses = reading.engine, reading.options, reading.uses
    if not options.items or len(uses.listed) != 1:
        return rows
    quoted, fields = engine.text.identifier(*uses.listed), items_path(options.items, uses.names)[1:]
    (column,) = engine.columns(f"SELECT {quoted} FROM {rows}")
    is_text = column.kind == "text" and column.name not in uses.as_text
    first = f"(SELECT {quoted} FROM {rows} WHERE {quoted} <> '' LIMIT 100)"
    if fields:
        items = field_items(engine, column, fields)
        try:
            (is_found,) = engine.row(f"SELECT bool_or(list_count({items}) > 0) FROM {rows}")
        except StatementError:
            is_found = False
        if is_found is False:
            raise InputError(
                f'"{column.name}" in {reading.title} is no array of objects with the field'
                f' "{".".join(fields)}". Check --items. Objects in a text must be JSON.'
            )
    elif is_text and all(engine.row(engine.sql.holds_lists(x, quoted))[0] for x in (first, rows)):
        between = (options.split or "").strip() or options.split or ""
        items = engine.sql.list_elements(quoted, "".join(f"\\x{{{ord(c):x}}}" for c in between))
        reading.cut_column = column.name
    else:
        cells = [cell for (cell,) in engine.rows(f"FROM {first} LIMIT 1")] if is_text else []
        reading.doubts += filter(None, [doubt_about_objects(engine, column, *cells)])
        return rows
    reading.basket_column = column.name
    return reading.rewritten(rows, engine.sql.with_values(rows, {quoted: items}))
