"""sqlmine mine, example, refresh and sequences"""

from __future__ import annotations

import re
import shlex
from typing import Any

import click

import sqlmine
from sqlmine.cli import common
from sqlmine.cli.common import GroupedCommand, console, db_option, progress, run_options
from sqlmine.cli.output import TABLE_ROWS, Output, output_options
from sqlmine.spec.options import ABOUT
from sqlmine.spec.sequences import SequenceOptions

_HEADINGS = {"rules": "The strongest rules:", "itemsets": "The commonest itemsets:"}
# For each listing: the relation to query, its columns, and their order.
_QUERIES = {
    "findings": ("findings", "*", "rank"),
    "rules": ("measures", "rule, confidence, lift", "lift_lower_bound DESC"),
    "itemsets": ("itemsets", "*", "basket_count DESC"),
    "sequences": ("sequences", "sequence, customer_count, confidence", "customer_count DESC"),
}
_OF_SEQUENCES = [name for name in SequenceOptions.about if name != "incremental"]
# On a stored result, these choose among its rows.
_CHOOSE_TOO = {"where", "exclude"}


@click.command(cls=GroupedCommand)
@click.argument("source")
@db_option
@run_options(ABOUT)
def mine(source: str, db: str | None, **options: Any) -> None:
    """Finds itemsets and rules, and stores them as tables.

    SOURCE is a table, a view, a SELECT, or a file or glob.
    """
    with progress():
        result = sqlmine.mine(db, source, **options)
    _print_result(result)


@click.command()
@db_option
def example(db: str | None) -> None:
    """Makes a table of invented grocery orders, and mines it."""
    with progress():
        result = sqlmine.example(db)
    _print_result(result)


@click.command()
@click.argument("name")
@db_option
@click.option("--source", metavar="SOURCE", help="Reads this in place of the stored source.")
@click.option("--full-refresh", is_flag=True, help="Mines in full, whatever state is saved.")
@run_options(["incremental", "memory_limit", "threads", "show_sql"])
def refresh(name: str, db: str | None, **options: Any) -> None:
    """Brings a result up to date with its source, using its stored options.

    NAME_changes then lists the rules that appeared, disappeared or moved. Sequences are mined in
    full.
    """
    with progress():
        result = sqlmine.refresh(db, name, **{key: each for key, each in options.items() if each})
    console().print(result.summary(), soft_wrap=True)


class _SequencesCommand(GroupedCommand):
    about = SequenceOptions.about


@click.command(cls=_SequencesCommand)
@click.argument("source")
@db_option
@common.items_option("--with", "with_", help="Lists only those with this item.")
@click.option("--segment", metavar="VALUE", help="Lists only this segment.")
@click.option(
    "--sort", metavar="COL", help='Highest first, or "COL asc" for lowest. Default: customer_count.'
)
@click.option("--limit", metavar="N", help=f"Default: {TABLE_ROWS} on the screen, else all.")
@output_options
@run_options(_OF_SEQUENCES, SequenceOptions)
def sequences(source: str, db: str | None, output: Output, **given: Any) -> None:
    """Finds the steps that many customers take in one order.

    SOURCE is a table, a view, a SELECT, or a file or glob. A step is what one --customer has at
    one --time.

    Given only the name of a stored result, it shows or exports that result's sequences. --where
    and --exclude then choose among them.
    """
    from sqlmine.results.readers.choice import Choice

    options = {name: given.pop(name) for name in _OF_SEQUENCES}
    options = {name: each for name, each in options.items() if each not in (None, False, ())}
    if options.keys() <= _CHOOSE_TOO:
        try:
            result, given = common.open_result(db, source), given | options
        except sqlmine.InputError as error:
            remedy = "To mine a source, give --customer, --time and --item."
            raise sqlmine.InputError(f"{error} {remedy}") from None
    else:
        lists_rows = Choice.parse(**given).given() or output.is_chosen
        with progress():
            result = sqlmine.sequences(db, source, **options)
        if not lists_rows:
            _print_result(result)
            return
        console(stderr=True).print(result.summary(), style="bold", soft_wrap=True)
    rows = result.sequences(**given)
    output.write(rows, whole=given["limit"] is not None, why_empty=rows.why_empty())


def _print_result(result: sqlmine.Result) -> None:
    """A run's summary, its findings and a query to try."""
    from sqlmine.results.readers.digest import Digest, first_answer

    output = console()
    output.print(result.summary(), style="bold", soft_wrap=True)
    if not result.run.itemsets and not result.run.rules:
        return
    # Keeps one connection open, so that a database file is opened once.
    with result.snapshot() as tables:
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
