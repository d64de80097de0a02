"""sqlmine run"""

from typing import Any

import click

from sqlmine.cli.common import console, progress
from sqlmine.errors import SqlmineError
from sqlmine.passwords import scrubbed


@click.command()
@click.argument("file", default="sqlmine.yml")
@click.option("--select", metavar="NAME", multiple=True, help="Only this model. Repeatable.")
@click.option("--full-refresh", is_flag=True, help="Mines in full, whatever state was kept.")
@click.option("--db", metavar="DB", help="Takes the place of the file's db.")
@click.option("--check", is_flag=True, help="Only checks the file. The database is not opened.")
@click.option(
    "--format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="How to print the outcome.",
)
def run(
    file: str, select: tuple[str, ...], full_refresh: bool, db: str | None, check: bool, format: str
) -> None:
    """Builds or refreshes the models of a project file.

    FILE is sqlmine.yml by default. If a model fails, the rest still run.
    """
    from sqlmine.project import results_of, run_models
    from sqlmine.project.outcomes import as_json

    outcomes: dict[str, Any] = {}
    try:
        with progress():
            for name, outcome in run_models(file, select, db, full_refresh, check=check):
                outcomes[name] = outcome
                if format == "text":
                    console().print(f"{name}: {_summary(outcome)}", soft_wrap=True)
        results_of(outcomes)
    except (SqlmineError, KeyboardInterrupt) as error:
        if format == "json":
            message = str(error) or "Interrupted."
            for word in (file, *select):  # an address given in the wrong place is quoted back
                message = scrubbed(message, word)
            click.echo(as_json(outcomes, getattr(error, "exit_status", 130), message))
        raise
    if format == "json":
        click.echo(as_json(outcomes, 0, None))


def _summary(outcome: Any) -> str:
    if outcome is None:
        return "its options are valid."
    return "failed." if isinstance(outcome, SqlmineError) else str(outcome.summary())
