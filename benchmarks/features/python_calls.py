"""Does in Python what a command does."""

from typing import Any

import sqlmine
from benchmarks.features.cases import Call
from sqlmine.cli.output import TABLE_ROWS

_FUNCTIONS = {
    "mine": sqlmine.mine,
    "refresh": sqlmine.refresh,
    "run": sqlmine.run_project,
    "list": sqlmine.list_results,
    "drop": sqlmine.drop,
    "example": sqlmine.example,
}


def perform(db: Any, call: Call) -> None:
    options = dict(call.options)
    if call.command in _FUNCTIONS:
        _FUNCTIONS[call.command](db=db, **options)
        return
    method = getattr(sqlmine.open(db, options.pop("name")), call.command)
    output, format = options.pop("output", None), options.pop("format", None)
    if call.command == "report":
        method(output, **options)
        return
    rows = method(**options).rules if call.command == "evaluate" else method(**options)
    if output:
        rows.export(output, format)
    else:
        rows.preview(TABLE_ROWS)
