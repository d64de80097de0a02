"""A source as events: who, when and what."""

from dataclasses import dataclass, replace

from sqlmine.mining.baskets import LineReader, Lines, report_reading
from sqlmine.mining.baskets.clock import Clock
from sqlmine.mining.baskets.layouts import layout_lines
from sqlmine.mining.run import Run
from sqlmine.spec.values import Interval


@dataclass(frozen=True)
class Events:
    """See sql/macros/mining/sequences/events.sql."""

    lines: Lines
    gap: int | None  # the most time from step to step, in the unit of the moments


@dataclass(frozen=True)
class _TimedReader(LineReader):
    moment: str = ""

    def attributes(self) -> dict[str, str]:
        return super().attributes() | {"moment": self.moment}


def read_events(run: Run, reader: LineReader, max_gap: Interval | None) -> Events:
    """`reader` takes each customer for one basket."""
    engine, sql = run.engine, run.engine.sql
    report_reading(run, reader)
    clock = Clock.read(reader, "--max-gap", max_gap)
    timed = _TimedReader(engine, reader.source, reader.options, reader.refuses_doubts, clock.moment)
    lines = layout_lines(run, timed, {})
    select = sql.timed_lines(lines.relation, ["item", *timed.attributes()])
    # An expression may give other values on a second read, and depends on the user's settings.
    is_steady = lines.is_table and engine.has_snapshot and reader.source.find(str(lines.spec.time))
    table = select.subquery if is_steady else engine.scratch("lines", select)
    clock.check_unit(run, table.named("lines"))
    item = next(column for column in engine.columns(select) if column.name == "item")
    # With a time, other stages would take the lines for those of temporal rules.
    spec = replace(lines.spec, time=None)
    lines = Lines(table, lines.key_columns, spec, is_table=True, has_numbers=item.kind == "number")
    return Events(lines, clock.interval)
