"""sqlmine run"""

import click

from sqlmine.cli.common import console, progress


@click.command()
@click.argument("file", default="sqlmine.yml")
@click.option("--select", metavar="NAME", multiple=True, help="Only this model. Repeatable.")
@click.option("--full-refresh", is_flag=True, help="Mines in full, whatever state was kept.")
@click.option("--db", metavar="DB", help="Takes the place of the file's db.")
def run(file: str, select: tuple[str, ...], full_refresh: bool, db: str | None) -> None:
    """Builds or refreshes the models of a project file.

    FILE is sqlmine.yml by default. If a model fails, the rest still run.
    """
    from sqlmine.project import build_models, results_of
    from sqlmine.result import Result

    outcomes = {}
    with progress():
        for name, outcome in build_models(file, select, full_refresh, db):
            outcomes[name] = outcome
            summary = outcome.summary() if isinstance(outcome, Result) else "failed."
            console().print(f"{name}: {summary}", soft_wrap=True)
    results_of(outcomes)
