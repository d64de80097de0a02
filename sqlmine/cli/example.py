"""sqlmine example"""

import click

from sqlmine.cli.common import db_option, print_result, progress


@click.command()
@db_option
def example(db: str | None) -> None:
    """Makes a table of invented grocery orders, and mines it."""
    from sqlmine import groceries

    with progress():
        result = groceries.example(db)
    print_result(result)
