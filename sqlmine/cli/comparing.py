"""sqlmine compare and substitutes"""

from typing import Any

import click

from sqlmine.cli import common
from sqlmine.cli.output import TABLE_ROWS, Output, output_options
from sqlmine.results.readers.options import SOURCE_OPTIONS

_SOURCE = "The default SOURCE is the one that was mined, as it is now."
_shared_options = common.together(
    common.segment_option,
    click.option(
        "--limit", metavar="N", help=f"Default: 10 in words, {TABLE_ROWS} in a table, else all."
    ),
    click.option("--into", metavar="[SCHEMA.]TABLE", help="Stores the rows as a table."),
    common.db_option,
    output_options,
)


def _answer(method: str, name: str, db: str | None, output: Output, **options: Any) -> None:
    into = options["into"]
    result = common.open_result(db, name, writes=into is not None)
    with common.progress():
        answer = getattr(result, method)(**options)
    screen = common.console(stderr=output.takes_stdout)
    headline, *notes = answer.sentences
    screen.print(headline, style="bold", soft_wrap=True)
    if into is not None:
        notes.append(f"Rows in {into}: {len(answer):,}.")
    for note in notes:
        screen.print(note, soft_wrap=True)
    if output.is_chosen:
        output.write(answer, whole=options["limit"] is not None)
    elif answer.digest.findings:
        screen.print()
        screen.print(answer.digest)


@click.command(epilog=f"{_SOURCE} It is read with the options of the run, except --where.")
@click.argument("name")
@click.argument("source", required=False)
@click.option(
    "--a", metavar="SQL", required=True, help="The rows of one side, such as the earlier."
)
@click.option("--b", metavar="SQL", required=True, help="The rows of the other side.")
@_shared_options
@common.source_options(["customer", *SOURCE_OPTIONS])
def compare(**given: Any) -> None:
    """Tells how the rules differ between two sets of baskets of SOURCE.

    The clear changes are shown in words. --format, -o and --into give a row for every rule.
    """
    _answer("compare", **given)


@click.command(epilog=f"{_SOURCE} Another SOURCE is read without the run's --where.")
@click.argument("name")
@click.argument("source", required=False)
@_shared_options
@common.source_options(["customer", "category", *SOURCE_OPTIONS])
def substitutes(**given: Any) -> None:
    """Finds pairs of items that the baskets of SOURCE hold far less often than expected.

    They are shown in words, unless --format or -o asks for rows.
    """
    _answer("substitutes", **given)
