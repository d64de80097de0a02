"""--time and --within: a basket for each moment, of what happens then and what follows."""

from dataclasses import replace
from math import floor

from sqlmine.baskets.lines import Lines, SourceReader
from sqlmine.errors import InputError, LimitError
from sqlmine.option_values import exact
from sqlmine.passwords import masked
from sqlmine.run import Run

_MICROSECONDS = 10**6
_LONGEST_INTERVAL = 2**61
# Past both of these, the interval is so long that nearly everything follows everything.
_MOST_LINES = 100_000_000
_MOST_LINES_PER_EVENT = 100


def temporal_lines(run: Run, reader: SourceReader) -> Lines:
    engine, sql, options = run.engine, run.engine.sql, run.options
    moment, interval = _moment_and_interval(reader)
    keys = reader.keys()
    columns = keys | {"moment": moment, "item": reader.item()}
    events = engine.scratch("events", sql.ordered_rows(f"{reader.select(columns)} AS events"))
    lines = reader.lines(events.name, [*keys, "moment"])

    subject = [*keys, "segment"] if lines.segmented else list(keys)
    carried = [name for name in reader.attributes() if name not in ("label", "segment")]
    moments = engine.scratch(
        "moments", sql.numbered_moments(events, lines, subject, carried, interval)
    )
    ranges = engine.scratch("ranges", sql.followed_ranges(moments))
    (followers,) = engine.row(sql.followed_count(ranges))
    if followers > max(_MOST_LINES, _MOST_LINES_PER_EVENT * events.rows):
        raise LimitError(
            f"Within that interval, {followers // moments.rows:,} kinds of event follow each moment"
            " on average. Shorten --within, check --basket, or keep fewer events with --where."
        )
    kept = [*subject, "moment", *carried]
    select = sql.temporal_lines(events, moments, ranges, kept, bool(options.label))
    table = engine.scratch("lines", select)
    engine.discard(events, moments, ranges)
    return replace(lines, relation=table.name, is_table=True)


def _moment_and_interval(reader: SourceReader) -> tuple[str, int]:
    """An event's time as an integer, and --within in the same unit."""
    options, dialect = reader.options, reader.engine.sql.dialect
    assert options.time and options.within
    time, column = reader.expression("time", options.time)
    scale = 1 if column.kind == "integer" else _MICROSECONDS
    if column.kind in ("date", "timestamp"):
        time = dialect.microseconds(time)
    elif column.kind in ("integer", "number"):
        time = f"CAST({time if scale == 1 else f'round({time} * {scale})'} AS BIGINT)"
    else:
        raise InputError(
            f"--time needs dates, timestamps or numbers, but {masked(str(options.time))} is of type"
            f' {column.type}. Convert it, as in --time "CAST(… AS TIMESTAMP)".'
        )
    return time, min(floor(exact(options.within) * scale), _LONGEST_INTERVAL)
