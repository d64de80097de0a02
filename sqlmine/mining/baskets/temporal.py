"""--time and --within: a basket for each moment, of what happens then and what follows."""

from dataclasses import replace

from sqlmine.errors import LimitError
from sqlmine.mining.baskets.clock import Clock
from sqlmine.mining.baskets.lines import LineReader, Lines, SpelledOut, describing_columns
from sqlmine.mining.run import Run

# Past both of these, the interval is so long that nearly everything follows everything.
_MOST_LINES = 100_000_000
_MOST_LINES_PER_EVENT = 100


def temporal_lines(run: Run, reader: LineReader) -> Lines:
    engine, sql, options = run.engine, run.engine.sql, reader.options
    clock = Clock.read(reader, "--within", options.within)
    keys = reader.keys()
    columns = keys | {"moment": clock.moment, "item": reader.item()}
    events = engine.scratch("events", sql.ordered_rows(reader.select(columns).named("events")))
    lines = reader.lines(events, [*keys, "moment"])
    engine.tune()  # the source has been read
    clock.check_unit(run, events)

    subject = [*keys, "segment"] if lines.segmented else list(keys)
    described = describing_columns(options)
    carried = [name for name in reader.attributes() if name not in (*described, "segment")]
    moments = engine.scratch(
        "moments", sql.numbered_moments(events, lines, subject, carried, clock.interval)
    )
    items = engine.scratch("items", sql.temporal_items(events), counts=True)
    ranges = engine.scratch("ranges", sql.followed_ranges(events, items, moments, subject))
    (followers,) = engine.row(sql.followed_count(ranges))
    if followers > max(_MOST_LINES, _MOST_LINES_PER_EVENT * events.rows):
        raise LimitError(
            f"Within that interval, {followers // moments.rows:,} kinds of event follow each moment"
            " on average. Shorten --within, check --basket, or keep fewer events with --where."
        )
    kept = [*subject, "moment", *carried]
    select = sql.temporal_lines(events, items, moments, ranges, subject, kept, described)
    table = engine.scratch("lines", select)
    engine.discard(events, moments, ranges)
    select = sql.lines_with_items(table, items, [*kept, *described])
    return replace(lines, relation=SpelledOut.of_parts(select, table, items), is_table=True)
