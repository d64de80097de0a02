"""Frequent itemsets and association rules, mined inside the database that holds the data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sqlmine.errors import DatabaseError, InputError, LimitError, SqlmineError

if TYPE_CHECKING:
    from sqlmine.api import build, drop, list_results, mine, open, refresh, sequences
    from sqlmine.groceries import example
    from sqlmine.project import ProjectError, run_project
    from sqlmine.result import Result

__all__ = [
    "DatabaseError",
    "InputError",
    "LimitError",
    "ProjectError",
    "Result",
    "SqlmineError",
    "build",
    "drop",
    "example",
    "list_results",
    "mine",
    "open",
    "refresh",
    "run_project",
    "sequences",
]


def __getattr__(name: str) -> Any:
    """Loads a name on first use, so that `sqlmine --help` does not wait for the engines."""
    for home in ("api", "groceries", "project") if name in __all__ else ():
        if found := getattr(import_module(f"sqlmine.{home}"), name, None):
            return found
    raise AttributeError(f"module 'sqlmine' has no attribute {name!r}")
