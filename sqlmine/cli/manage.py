"""sqlmine list and sqlmine drop"""

from typing import Any

import click

import sqlmine
from sqlmine.cli.common import console, db_option

_TITLES = (
    "name",
    "last run",
    "baskets",
    "min_count",
    "itemsets",
    "rules",
    "customers",
    "sequences",
)


@click.command("list")
@db_option
def list_results(db: str | None) -> None:
    """Shows the results that a database holds."""
    from sqlmine.engines import Database
    from sqlmine.results.readers.display import Preview

    database = Database(db, read_only=True)
    results = sqlmine.list_results(database)
    if not results:
        click.echo(f"There are no results in {database}.")
        return
    rows = list(map(_described, results))
    columns = {title: [row.get(title) for row in rows] for title in _TITLES}
    console().print(Preview.of({k: cells for k, cells in columns.items() if set(cells) != {None}}))


def _described(result: "sqlmine.Result") -> dict[str, Any]:
    run = result.run
    row = {"name": result.name, "last run": f"{run.started_at.astimezone():%Y-%m-%d %H:%M}"}
    if not result.holds_sequences:
        return vars(run) | row
    # The record of such a run counts customers as its baskets, and sequences as its itemsets.
    return {"min_count": run.min_count, "customers": run.baskets, "sequences": run.itemsets} | row


@click.command()
@click.argument("name")
@db_option
def drop(name: str, db: str | None) -> None:
    """Removes a result's tables and views."""
    sqlmine.drop(db, name)
    click.echo(f"Dropped {name}.")
