"""Finds one type for the items, or the segments, of sites whose engines name types differently."""

from typing import NamedTuple

from sqlmine.engines import Column, Engine
from sqlmine.errors import InputError
from sqlmine.mining.run import Run
from sqlmine.mining.sites.site import Site
from sqlmine.mining.workplace import ResultType


class SiteType(NamedTuple):
    site: Site
    name: str
    enum_labels: tuple[str, ...]
    is_sent_as_text: bool
    family: tuple[object, ...]  # sites may differ within one, as INTEGER and BIGINT do

    @classmethod
    def read(cls, site: Site, column: Column) -> "SiteType":
        engine, name = site.engine, column.value_type
        rows = engine.rows(engine.sql.dialect.enum_labels(name, engine.text.literal(name)))
        kind, as_text = "text" if rows else column.value_kind, travels_as_text(engine, column)
        family = kind, column.kind == "array", kind == "text" or as_text
        return cls(site, name, tuple(label for (label,) in rows), as_text, family)


def travels_as_text(engine: Engine, column: Column) -> bool:
    """Whether the type has no exact counterpart in Arrow that every engine takes."""
    is_unbounded = bool(engine.sql.dialect.is_unbounded(column.value_type))
    return is_unbounded or column.value_kind in ("uuid", "other", "array")


def result_type(home: Run, what: str, types: list[SiteType]) -> ResultType | None:
    """The type in --db of values that travelled as text. None leaves them as they came."""
    first = types[0]
    for other in types:
        if other.family != first.family:
            raise InputError(
                f"The {what} is of type {first.name} at site {first.site.name}, but {other.name} at"
                f" site {other.site.name}. Cast it to one type in a view or a SELECT."
            )
    if not any(each.is_sent_as_text for each in types):
        return None
    for (name,) in _matching_type(home.engine, types):
        return ResultType(name, sorts_as_mined=False)
    home.note(f"The {what}s are stored as text: --db has no type that matches those of all sites.")
    return None


def _matching_type(engine: Engine, types: list[SiteType]) -> list[tuple[str, ...]]:
    first, dialect, literal = types[0], engine.sql.dialect, engine.text.literal
    if any(each.enum_labels != first.enum_labels for each in types):
        return []
    if first.enum_labels:
        return engine.rows(dialect.enum_type([literal(label) for label in first.enum_labels]))
    if first.family[0] == "uuid":
        return engine.rows(dialect.known_type(literal("uuid")))
    if all(each.site.engine.name == engine.name and each.name == first.name for each in types):
        return engine.rows(dialect.known_type(literal(first.name)))
    return []
