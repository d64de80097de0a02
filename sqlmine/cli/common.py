"""The options and the output that commands share."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from typing import TYPE_CHECKING

import click

import sqlmine
from sqlmine.spec.options import ABOUT, Options, flag_name
from sqlmine.spec.servers import SERVERS

if TYPE_CHECKING:
    from rich.console import Console

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
# Their help for mine speaks of mining, which the commands that read a result do not do.
_READERS_HELP = {
    "by": "The column or expression that gives a basket's segment.",
    "hierarchy": "Where the result's hierarchy is now.",
    "customer": "Whose basket it is. Default: the result's.",
    "category": "Only pairs within one such group. Default: the result's.",
}

_URLS = " or ".join(f"{each.schemes[0]}://…" for each in SERVERS.values())
db_option = click.option(
    "--db", metavar="DB", help=f"A DuckDB file, {_URLS}. Default: SQLMINE_DB, or sqlmine.duckdb."
)
segment_option = click.option(
    "--segment", metavar="VALUE", help="Only this segment of a result mined --by."
)


class GroupedCommand(click.Command):
    """Lists its options under the headings of their groups."""

    about = ABOUT

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                about = self.about.get(parameter.name or "")
                groups.setdefault(about.group if about else "Options", []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, each: each(inner), reversed(decorators), command)


def items_option(*names: str, help: str) -> Decorator:
    return click.option(*names, metavar="ITEM", multiple=True, help=f"{help} Repeatable.")


def run_options(names: Iterable[str], kind: type[Options] = Options) -> Decorator:
    """Adds options of a run to a command. Those not given arrive as None or empty."""
    return together(*(_run_option(name, kind, kind.about[name].help) for name in names))


def source_options(names: Iterable[str]) -> Decorator:
    """The same for a command that applies a stored result to a source."""
    helps = {name: _READERS_HELP.get(name, ABOUT[name].help) for name in names}
    return together(*(_run_option(name, Options, help) for name, help in helps.items()))


def _run_option(name: str, kind: type[Options], help: str) -> Decorator:
    about, default = kind.about[name], getattr(kind, name)
    return click.option(
        flag_name(name),
        metavar=about.metavar or None,
        is_flag=None if about.metavar else True,  # False would refuse a value such as -1
        multiple=about.repeatable,
        help=help + (f" Default: {default}." if default else ""),
    )


def console(*, stderr: bool = False) -> Console:
    """Prints text as it is. Off a terminal, lines are not wrapped."""
    from rich.console import Console

    output = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not output.is_terminal:
        output.width = 1000
    return output


def open_result(db: str | None, name: str, *, writes: bool = False) -> sqlmine.Result:
    """Unless the command `writes`, other readers may use the result's database file too."""
    from sqlmine.engines import Database

    return sqlmine.open(Database(db, read_only=not writes), name)


@contextmanager
def progress() -> Iterator[None]:
    """Shows a run's progress on standard error: plain lines, and a spinner on a terminal."""
    errors = console(stderr=True)

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            errors.print(record.getMessage(), style="dim")

    log, handler = logging.getLogger("sqlmine"), Handler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    with ExitStack() as stack:
        stack.callback(log.removeHandler, handler)
        if errors.is_terminal:
            stack.enter_context(errors.status("Working"))
        yield
