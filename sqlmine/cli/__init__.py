"""The command line. Commands import the engines only when they run, to keep --help quick."""

import io
import pkgutil
import re
import signal
import sys
from importlib import import_module
from itertools import pairwise

import click

from sqlmine.errors import SqlmineError
from sqlmine.passwords import scrubbed, without_password

_OPTION_AND_VALUE = re.compile(r"\A(--[\w-]+)=")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="sqlmine")
def sqlmine() -> None:
    """Finds frequent itemsets and association rules inside the database that holds the data.

    New here? Run: sqlmine example
    """


for _module in pkgutil.iter_modules(__path__, f"{__name__}."):
    for _command in vars(import_module(_module.name)).values():
        if isinstance(_command, click.Command):
            sqlmine.add_command(_command)


def main() -> None:
    # A scheduler's SIGTERM is treated as Ctrl-C: the statement is cancelled and the run undone.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # cron's locale may be ASCII
    sys.exit(run_command(sys.argv[1:]))


def run_command(arguments: list[str]) -> int:
    """Runs a command line, and returns its exit status."""
    try:
        return int(sqlmine.main(arguments, "sqlmine", standalone_mode=False) or 0)
    except click.ClickException as error:
        shown = io.StringIO()
        error.show(shown)
        message, status = shown.getvalue().rstrip(), error.exit_code
    except SqlmineError as error:
        message, status = f"Error: {error}", error.exit_status
    except click.Abort:
        message, status = "Interrupted.", 130
    click.echo(_without_passwords(message, arguments), err=True)
    return status


def _without_passwords(message: str, arguments: list[str]) -> str:
    """An address given in the wrong place is quoted back, whole or in parts."""
    words = [word for argument in arguments for word in _OPTION_AND_VALUE.split(argument) if word]
    for before, word in pairwise(["", *words]):
        if re.search(r"://|(host|dbname)\s*=", word):
            message = message.replace(word, without_password(word))
            if before not in ("--db", "--site", "--work-in"):
                message = scrubbed(message, word)
    return message
