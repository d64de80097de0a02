"""The things in a database that sqlmine speaks of."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlmine.queries import Query

# "create" makes a missing database file, and "share" leaves the file open to other readers.
Access = Literal["create", "write", "read", "share"]
Kind = Literal[
    "text", "integer", "number", "boolean", "date", "timestamp", "uuid", "array", "other"
]
Row = tuple[Any, ...]


def kind_of(type_name: str, forms: Mapping[Kind, str]) -> Kind:
    """The first kind whose pattern the name of a type fits."""
    return next((kind for kind, form in forms.items() if re.fullmatch(form, type_name)), "other")


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    kind: Kind
    element: Kind | None = None

    @property
    def value_kind(self) -> Kind:
        """That of an array's elements, or else its own."""
        return self.element if self.kind == "array" and self.element else self.kind

    @property
    def value_type(self) -> str:
        return re.sub(r"^array<(.*)>$|\[\d*\]$", r"\1", self.type, flags=re.IGNORECASE)


@dataclass(frozen=True)
class Relation:
    """A table or view in the catalog."""

    schema: str
    name: str
    is_view: bool = False
    comment: str | None = None
    database: str = ""  # empty for the connection's own

    @property
    def kind(self) -> str:
        return "VIEW" if self.is_view else "TABLE"


class Scan(NamedTuple):
    """A SELECT that converts the rows of one table, one by one."""

    table: Query
    select_from: Callable[[Query], Query]  # the same SELECT, of that table or of a part of it


@dataclass(frozen=True)
class Output:
    """A table or view to publish, with the SELECT that gives its rows."""

    relation: Relation
    select: Query
    append: bool = False
    looked_up_by: str | None = None  # a column to index, on an engine where sorting is not enough


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str | None  # None: an array of any type
    default: str | None = None


@dataclass(frozen=True)
class Function:
    """A table function to publish. It runs with its caller's privileges."""

    relation: Relation
    parameters: tuple[Parameter, ...]
    select: Query
    described_by: Query  # a SELECT with the same columns, that needs no arguments
    # A caller who may not read all rows of those tables gets this SELECT instead.
    restricted: tuple[tuple[Relation, ...], Query] | None = None
