"""The second stage: every layout becomes one relation of (basket, item)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlmine.errors import InputError
from sqlmine.mining.baskets.hierarchy import with_ancestors
from sqlmine.mining.baskets.layouts import layout_lines
from sqlmine.mining.baskets.lines import LineReader, Lines, stratum_columns
from sqlmine.mining.baskets.spatial import spatial_lines
from sqlmine.mining.baskets.temporal import temporal_lines
from sqlmine.mining.run import Run
from sqlmine.passwords import masked

__all__ = ["LineReader", "Lines", "read_lines", "report_reading"]


def read_lines(
    run: Run, reader: LineReader, bins: Mapping[str, Any], *, once: bool = False
) -> Lines:
    """The basket lines of a source.

    They are copied to a work table if a second read could differ, unless they are read only `once`.
    `bins` are the ranges of a wide table's numbers, as far as an earlier run has chosen them.
    """
    engine, options = run.engine, reader.options
    report_reading(run, reader)
    if options.time or options.near:
        formed = temporal_lines if options.time else spatial_lines
        lines = formed(run, reader)
    else:
        lines = layout_lines(run, reader, bins)
    if options.hierarchy is not None:
        lines = with_ancestors(run, lines)
    is_checked = options.weight or options.control_for or options.customer
    if not (lines.is_table and engine.has_snapshot) and (is_checked or not once):
        table = engine.scratch("lines", engine.sql.all_rows(lines.relation.named("lines")))
        lines = replace(lines, relation=table, is_table=True)
    if options.weight:
        _check_weights(run, lines)
        option = f"--weight {masked(options.weight)}"
        _check_constant(run, lines, "weight", option, "--value sums amounts.")
    if options.customer:
        remedy = "Add the column to --basket, or fill in the lines that lack it."
        _check_constant(run, lines, "customer", f"--customer {options.customer}", remedy)
    for column, name in zip(stratum_columns(options), options.control_for, strict=True):
        remedy = "Add the column to --basket, or choose one that describes the whole basket."
        _check_constant(run, lines, column, f"--control-for {name}", remedy)
    if options.antecedent or options.consequent or options.exclude:
        item = next(column for column in lines.columns(engine) if column.name == "item")
        lines = replace(lines, has_numbers="number" in (item.kind, item.element))
    return lines


def report_reading(run: Run, reader: LineReader) -> None:
    """Passes on what was doubted or noted when the source was opened."""
    source, options = reader.source, reader.options
    if source.file:
        for doubt in source.file.doubts:
            reader.doubt(doubt)
        for note in source.file.notes:
            run.note(note)
    elif options.fill_down:
        reader.doubt(
            f"--fill-down needs a file or frame, since the rows of {source.title} have no order."
            " Fill the cells in a SELECT."
        )


def _check_weights(run: Run, lines: Lines) -> None:
    for (weight,) in run.engine.rows(run.engine.sql.bad_weight(lines)):
        raise InputError(
            f"--weight must be a whole number from 0 up, but {masked(str(lines.spec.weight))}"
            f" holds {'NULL' if weight is None else weight}. Leave such rows out with --where."
        )


def _check_constant(run: Run, lines: Lines, column: str, option: str, remedy: str) -> None:
    for key in run.engine.rows(run.engine.sql.basket_that_varies(lines, column)):
        raise InputError(
            f"{option} must be the same on all lines of a basket, but it varies in the basket"
            f" {', '.join(map(str, key))}. {remedy}"
        )
