"""sqlmine rules and sqlmine itemsets"""

import click

from sqlmine.cli.common import RULE_ORDER, console, db_option, open_result
from sqlmine.cli.output import TABLE_ROWS, is_table, output_options, write_rows


def _show_command(suffix: str, default_order: str) -> click.Command:
    @click.command(suffix, help=f"Shows or exports the {suffix} of a result.")
    @click.argument("name")
    @db_option
    @click.option(
        "--with", "with_", metavar="ITEM", multiple=True, help="Only with this item. Repeatable."
    )
    @click.option("--segment", metavar="VALUE", help="Only this segment of a result mined --by.")
    @click.option("--sort", metavar="COL", help=f"Highest first. Default: {default_order}.")
    @click.option("--limit", metavar="N", help=f"Default: {TABLE_ROWS} in a table, else all.")
    @output_options
    def show(
        name: str,
        db: str | None,
        with_: tuple[str, ...],
        segment: str | None,
        sort: str | None,
        limit: str | None,
        format: str | None,
        output: str | None,
    ) -> None:
        rows = getattr(open_result(db, name), suffix)(with_, sort, limit, segment)
        if reason := rows.why_empty():
            click.echo(reason, err=True)
            if is_table(format, output):
                return
        write_rows(rows, format, output, whole=limit is not None)
        if suffix == "rules" and sort is None and is_table(format, output):
            console().print(RULE_ORDER, style="dim")

    return show


rules = _show_command("rules", "lift_lower_bound")
itemsets = _show_command("itemsets", "basket_count")
