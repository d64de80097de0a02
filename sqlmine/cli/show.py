"""sqlmine findings, related, rules, itemsets and report"""

from typing import Any

import click

from sqlmine.cli import common
from sqlmine.cli.common import Decorator, console, db_option, items_option, open_result
from sqlmine.cli.output import TABLE_ROWS, Output, output_options

_RULE_ORDER = "In order of lift_lower_bound: lift, marked down where the baskets are few."
_BEST_SELLERS_LEAD = (
    "A best seller has a large opportunity even with a partner that it meets by chance."
    " Add --beyond-chance to leave those out."
)
_LIMIT = f"Default: {TABLE_ROWS} on the screen, else all."

_antecedent = items_option("--antecedent", help="Antecedents hold only these items.")
_consequent = items_option("--consequent", help="Consequents hold only these items.")
_one_per_itemset = click.option(
    "--one-per-itemset", is_flag=True, help="Only the first row of each set of items."
)
_across_categories = click.option(
    "--across-categories", is_flag=True, help="Only what joins different categories."
)


def _listing_options(table: str, order: str, limit: str = _LIMIT) -> Decorator:
    """The options that every listing takes."""
    sort = f'Highest first, or "COL asc" for lowest. Default: {order}.'
    return common.together(
        items_option("--with", "with_", help="Only with this item."),
        items_option("--exclude", help="Only without this item."),
        common.segment_option,
        click.option("--where", metavar="SQL", help=f"A condition on the columns of {table}."),
        click.option("--sort", metavar="COL", help=sort),
        click.option("--limit", metavar="N", help=limit),
        db_option,
        output_options,
    )


def _show(suffix: str, name: str, db: str | None, output: Output, **choice: Any) -> None:
    from sqlmine.results.readers.digest import Digest

    result = open_result(db, name)
    rows = getattr(result, suffix)(**choice)
    whole, why_empty = choice["limit"] is not None, rows.why_empty()
    if suffix == "findings" and not (output.is_chosen or why_empty):
        console().print(Digest.of_rows(rows, result.run.options, None if whole else TABLE_ROWS))
        return
    output.write(rows, whole=whole, why_empty=why_empty)
    if suffix == "rules" and choice["sort"] is None and output.is_table and not why_empty:
        console().print(_RULE_ORDER, style="dim")


@click.command()
@click.argument("name")
@_across_categories
@_antecedent
@_consequent
@_listing_options("NAME_findings", "rank")
def findings(**given: Any) -> None:
    """Shows or exports the families of items that go together.

    They are shown in words, unless --format or -o asks for rows.
    """
    _show("findings", **given)


@click.command()
@click.argument("name")
@click.argument("item", required=False)
@_across_categories
@click.option("--beyond-chance", is_flag=True, help="Only pairs that clearly exceed chance.")
@_one_per_itemset
@_listing_options(
    "NAME_related", "item, rank", f"Partners for each item, or with --sort rows in all. {_LIMIT}"
)
def related(**given: Any) -> None:
    """Shows or exports the best partners of an item, or of each."""
    _show("related", **given)
    by_money = "opportunity" in (given["sort"] or "").lower()
    if by_money and not (given["beyond_chance"] or given["where"]):
        click.echo(_BEST_SELLERS_LEAD, err=True)


@click.command()
@click.argument("name")
@_across_categories
@_antecedent
@_consequent
@_one_per_itemset
@_listing_options("NAME_measures", "lift_lower_bound")
def rules(**given: Any) -> None:
    """Shows or exports the rules of a result."""
    _show("rules", **given)


@click.command()
@click.argument("name")
@_listing_options("NAME_itemsets", "basket_count")
def itemsets(**given: Any) -> None:
    """Shows or exports the itemsets of a result."""
    _show("itemsets", **given)


@click.command()
@click.argument("name")
@db_option
@click.option("-o", "--output", metavar="FILE", required=True, help="The .html file to write.")
@items_option("--with", "with_", help="Only rules with this item.")
@click.option("--limit", metavar="N", help="The most rules on the page. Default: 5000.")
def report(name: str, db: str | None, output: str, **choice: Any) -> None:
    """Writes a result as one HTML page that works offline."""
    with common.progress():
        file = open_result(db, name).report(output, **choice)
    click.echo(f"Wrote {file}. Open it in a browser, or send it on.")
