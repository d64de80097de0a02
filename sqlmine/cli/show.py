"""sqlmine rules and sqlmine itemsets"""

import click

from sqlmine.cli.common import console, db_option, open_result

_TABLE_ROWS = 20


def _show_command(suffix: str, default_order: str) -> click.Command:
    @click.command(suffix, help=f"Shows or exports the {suffix} of a result.")
    @click.argument("name")
    @db_option
    @click.option(
        "--with", "with_", metavar="ITEM", multiple=True, help="Only with this item. Repeatable."
    )
    @click.option("--sort", metavar="COL", help=f"Highest first. Default: {default_order}.")
    @click.option("--limit", metavar="N", help=f"Default: {_TABLE_ROWS} in a table, else all.")
    def show(
        name: str, db: str | None, with_: tuple[str, ...], sort: str | None, limit: str | None
    ) -> None:
        rows = getattr(open_result(db, name), suffix)(with_, sort, limit)
        console().print(rows.preview(None if limit else _TABLE_ROWS).table())

    return show


rules = _show_command("rules", "lift_lower_bound")
itemsets = _show_command("itemsets", "basket_count")
