"""sqlmine recommend, baskets and evaluate"""

from typing import Any

import click

from sqlmine.cli.common import console, db_option, open_result, progress, source_options
from sqlmine.cli.output import TABLE_ROWS, Output, output_options
from sqlmine.results.readers.options import SOURCE_OPTIONS
from sqlmine.spec.rules import DEFAULT_ITEMS, DEFAULT_SCORE

_HOW_IT_IS_READ = "SOURCE is read with the options that the result was mined with, except --where."

_score_option = click.option(
    "--score",
    metavar="MEASURE",
    default=DEFAULT_SCORE,
    help=f"The measure of a rule that ranks its item. Default: {DEFAULT_SCORE}.",
)
_items_option = click.option(
    "--limit",
    metavar="N",
    default=str(DEFAULT_ITEMS),
    help=f"The most items to recommend to a basket. Default: {DEFAULT_ITEMS}.",
)


@click.command(epilog=_HOW_IT_IS_READ)
@click.argument("name")
@click.argument("source", required=False)
@db_option
@click.option(
    "--has",
    metavar="ITEM",
    multiple=True,
    help="An item or label. Repeatable. For sequences, each is a step, in order.",
)
@click.option("--segment", metavar="VALUE", help="The segment of the basket that --has gives.")
@click.option("--into", metavar="[SCHEMA.]TABLE", help="Stores the recommendations for SOURCE.")
@_items_option
@_score_option
@output_options
@source_options(name for name in SOURCE_OPTIONS if name != "weight")
def recommend(
    name: str, db: str | None, has: Any, into: str | None, output: Output, **options: Any
) -> None:
    """Ranks items for one basket, or for each basket of SOURCE."""
    result, nothing = open_result(db, name, writes=into is not None), None
    with progress():
        rows = result.recommend(has=has or None, into=into, **options)
    if into is not None:
        click.echo(f"Recommendations in {into}: {len(rows):,}.", err=not output.is_table)
    elif has and not len(rows):
        nothing = "No rule with a lift above 1 has anything to recommend."
        if result.holds_sequences:
            nothing = "No frequent sequence goes on from those steps."
    output.write(rows, whole=bool(has), why_empty=nothing)


@click.command(epilog=f"Default: the source that was mined, as it is now. {_HOW_IT_IS_READ}")
@click.argument("name")
@click.argument("source", required=False)
@db_option
@click.option(
    "--rule", metavar="ID", required=True, help="The id that sqlmine rules shows, or a rule_key."
)
@click.option("--missing", is_flag=True, help="Those with the antecedent but not the consequent.")
@click.option("--limit", metavar="N", help=f"Default: {TABLE_ROWS} in a table, else all.")
@output_options
@source_options(SOURCE_OPTIONS)
def baskets(name: str, db: str | None, output: Output, **options: Any) -> None:
    """Shows or exports the baskets behind a rule."""
    rows = open_result(db, name).baskets(**options)
    output.write(rows, whole=options["limit"] is not None)
    if options["limit"] is None and output.is_table:
        click.echo(f"Baskets: {len(rows):,}.")


@click.command(epilog=_HOW_IT_IS_READ)
@click.argument("name")
@click.argument("source")
@db_option
@_items_option
@_score_option
@output_options
@source_options(SOURCE_OPTIONS)
def evaluate(name: str, db: str | None, output: Output, **options: Any) -> None:
    """Scores the rules, and their recommendations, on the baskets of SOURCE."""
    result = open_result(db, name)
    with progress():
        evaluation = result.evaluate(**options)
    summary = evaluation.summary() + "\n" * output.is_table
    console(stderr=output.takes_stdout).print(summary, style="bold", soft_wrap=True)
    output.write(evaluation.rules)
