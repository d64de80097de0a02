"""The first stage: whatever a user names as a source becomes something to SELECT from."""

import os
import re
from dataclasses import replace
from typing import Any

from sqlmine.engines import Engine
from sqlmine.errors import InputError, suggestion
from sqlmine.mining.source import files
from sqlmine.mining.source.relation import Source
from sqlmine.spec.source import SourceSpec

__all__ = ["Source", "is_query", "needs_database", "open_source"]

_STATEMENT = re.compile(
    r"\s*(\(|--|/\*|(select|with|from|values|insert|update|delete|drop|create|alter|truncate)[\s*(])",
    re.IGNORECASE,
)


def is_query(source: str) -> bool:
    return bool(_STATEMENT.match(source))


def needs_database(source: Any) -> bool:
    """Whether a source can only be a table or view, which a new database would not have."""
    return isinstance(source, str) and not (is_query(source) or files.may_be_file(source))


def open_source(engine: Engine, source: Any, options: SourceSpec) -> Source:
    """A table, view, query, file or data frame, as a relation in the engine."""
    if isinstance(source, os.PathLike):
        return files.open_file(engine, os.fspath(source), options)
    if not isinstance(source, str):
        from sqlmine.mining.source.frames import open_frame

        return open_frame(engine, source, options)

    parts = engine.text.name_parts(source)
    if relation := engine.names.table(parts, source):
        sql, name = engine.catalog.qualified(relation), relation.name
        table = Source.describe(engine, sql, name, name, source)
        engine.check_snapshot()
        return replace(table, is_table=not relation.is_view)
    if is_query(source) and not os.path.isfile(source):  # noqa: PTH113
        sql = engine.names.query(source, "The source")
        query = Source.describe(engine, sql, "the query", "query", source)
        engine.check_snapshot()
        return query
    if files.is_address(source) or files.may_be_file(source):
        return files.open_file(engine, source, options)
    if earlier := engine.names.earlier.get(".".join(parts)):
        raise InputError(
            f'The result was mined from "{".".join(filter(None, earlier))}", which is not there any'
            " more. Name the table to read: refresh takes it as --source."
        )
    nearby = engine.names.nearby(parts)
    if len(parts) > 1 and not nearby:  # perhaps in another catalog
        return Source.describe(engine, engine.text.identifier(*parts), source, parts[-1], source)
    names = [relation.name for relation in nearby]
    hint = suggestion(parts[-1], names) if names else "The database has no tables: is it the one?"
    raise InputError(f'No table, view or file "{source}". {hint}')
