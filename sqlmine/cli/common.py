"""The options and the output that commands share."""

from __future__ import annotations

import logging
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sqlmine.spec.options import ABOUT, Options, flag_name
from sqlmine.spec.servers import SERVERS

if TYPE_CHECKING:
    from rich.console import Console

    from sqlmine.result import Result

Command = TypeVar("Command", bound=Callable[..., Any])
_HEADINGS = {"rules": "The strongest rules:", "itemsets": "The commonest itemsets:"}
# For each listing: the relation to query, its columns, and their order.
_QUERIES = {
    "findings": ("findings", "*", "rank"),
    "rules": ("measures", "rule, confidence, lift", "lift_lower_bound DESC"),
    "itemsets": ("itemsets", "*", "basket_count DESC"),
    "sequences": ("sequences", "sequence, customer_count, confidence", "customer_count DESC"),
}

_URLS = " or ".join(f"{each.schemes[0]}://…" for each in SERVERS.values())
db_option = click.option(
    "--db", metavar="DB", help=f"A DuckDB file, {_URLS}. Default: SQLMINE_DB, or sqlmine.duckdb."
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


def run_options(
    names: Iterable[str] = ABOUT, kind: type[Options] = Options
) -> Callable[[Command], Command]:
    """Adds options of a run to a command. Those not given arrive as None or empty."""

    def decorate(command: Command) -> Command:
        for name in reversed(list(names)):
            about, default = kind.about[name], getattr(kind, name)
            command = click.option(
                flag_name(name),
                metavar=about.metavar or None,
                is_flag=None if about.metavar else True,  # False would refuse a value such as -1
                multiple=about.repeatable,
                help=about.help + (f" Default: {default}." if default else ""),
            )(command)
        return command

    return decorate


def console(*, stderr: bool = False) -> Console:
    """Prints text as it is. Off a terminal, lines are not wrapped."""
    from rich.console import Console

    output = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not output.is_terminal:
        output.width = 1000
    return output


def open_result(db: str | None, name: str) -> Result:
    """A result, opened so that other readers may use its database file too."""
    from sqlmine import api
    from sqlmine.engines import Database

    return api.open(Database(db, read_only=True), name)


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


def print_result(result: Result) -> None:
    """A run's summary, its findings and a query to try."""
    from sqlmine.results.readers.digest import Digest, first_answer

    output = console()
    output.print(result.summary(), style="bold", soft_wrap=True)
    if not result.run.itemsets and not result.run.rules:
        return
    # Keeps one connection open, so that a database file is opened once.
    with result.reading() as tables:
        engine = tables.engine
        suffix, answer = first_answer(result)
        queried, columns, order = _QUERIES[suffix]
        relation = tables.name.relation(queried)
        parts = [relation.name]
        if relation.schema != engine.catalog.default_schema():
            parts.insert(0, relation.schema)
        is_plain = all(re.fullmatch(r"[a-z_][a-z0-9_]*", part) for part in parts)
        table = ".".join(parts) if is_plain else engine.text.identifier(*parts)
        name = result.name
    output.print()
    if not isinstance(answer, Digest):
        output.print(_HEADINGS[suffix])
    elif answer.findings:
        output.print("What stands out:")
    output.print(answer)
    commands = ("findings", "related", "rules") if suffix == "findings" else (suffix,)
    lines = [shlex.join(["sqlmine", each, name, "--db", str(result.database)]) for each in commands]
    lines.append(f"SELECT {columns} FROM {table} ORDER BY {order} LIMIT 20;")
    more = "the rules" if suffix == "rules" else "more"
    output.print(f"\nSee {more} with a command, or in SQL:", *lines, sep="\n  ", soft_wrap=True)
