"""The errors that sqlmine raises. Each says what was wrong and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class SqlmineError(Exception):
    exit_status = 1


class InputError(SqlmineError):
    """The options, the source or the name cannot be used as given."""

    exit_status = 2


class LimitError(InputError):
    """The job is larger than a refusal limit allows."""


class DatabaseError(SqlmineError):
    """The database could not be reached, or failed a statement."""


class StatementError(DatabaseError):
    """The database found a statement, or the data it met, to be wrong."""


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest of the choices, or else lists some."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(wrong.lower(), by_lower_case, n=1):
        return f'Did you mean "{by_lower_case[close[0]]}"?'
    if not by_lower_case:
        return "There are none."
    names = [f'"{choice}"' for choice in by_lower_case.values()]
    return f"Choose from {', '.join(names[:12])}{', …' if len(names) > 12 else '.'}"
