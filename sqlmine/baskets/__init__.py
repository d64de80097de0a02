"""The second stage: every layout becomes one relation of (basket, item)."""

from dataclasses import replace

from sqlmine.baskets.layouts import layout_lines
from sqlmine.baskets.lines import Lines
from sqlmine.errors import InputError
from sqlmine.run import Run
from sqlmine.source import Source

__all__ = ["Lines", "read_lines"]


def read_lines(run: Run, source: Source) -> Lines:
    """The basket lines of a source. Every later read of them gives the same rows."""
    engine = run.engine
    lines = layout_lines(run, source)
    if not (lines.is_table and engine.has_snapshot):
        table = engine.scratch("lines", f"SELECT * FROM {lines.relation} AS lines")
        lines = replace(lines, relation=table.name, is_table=True)
    if lines.weighted:
        _check_weights(run, lines)
    return lines


def _check_weights(run: Run, lines: Lines) -> None:
    engine = run.engine
    for (weight,) in engine.rows(engine.sql.bad_weight(lines)):
        raise InputError(
            f"--weight must be a whole number from 0 up, but {run.options.weight} holds"
            f" {'NULL' if weight is None else weight}. Leave such rows out with --where."
        )
    for key in engine.rows(engine.sql.basket_that_varies(lines, "weight")):
        raise InputError(
            f"--weight must be the same on all lines of a basket, but {run.options.weight} varies"
            f" in basket {', '.join(map(str, key))}. For a line's amount, use --value."
        )
