"""The sizes of the baskets that hold each item. See sql/macros/mining/encode/sizes.sql."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmine.engines import Engine
from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode.baskets import Baskets, encode_baskets, line_batches, measure_baskets
from sqlmine.mining.encode.items import Coding, among
from sqlmine.mining.run import Run
from sqlmine.queries import WorkTable
from sqlmine.spec.search import SearchSpec


def encode_with_sizes(
    run: Run,
    spec: SearchSpec,
    lines: Lines,
    coding: Coding,
    carry: Sequence[str] = (),
    *,
    may_be_empty: bool = False,
) -> tuple[Coding, Baskets]:
    """As `encode_baskets`. The same read of the lines gives the coding its profile.

    If baskets `may_be_empty`, those without a coded item stay, which saves copying the rest.
    """
    if spec.no_rules:
        return coding, encode_baskets(run, lines, coding, carry)
    engine = run.engine
    table = sized = _sized_baskets(run, lines, coding, carry)
    profile = _profile(run, lines, sized)
    if not may_be_empty:
        table = engine.scratch("baskets", engine.sql.coded_baskets(sized, lines.weighted, [*carry]))
        engine.discard(sized)
    baskets = measure_baskets(run, table, lines.weighted, coding)
    return replace(coding, profile=profile), replace(baskets, profile=profile)


def profile_of_lines(run: Run, lines: Lines, coding: Coding) -> WorkTable:
    """The profile alone."""
    sized = _sized_baskets(run, lines, coding, ())
    profile = _profile(run, lines, sized)
    run.engine.discard(sized)
    return profile


def adds_to_size(engine: Engine, lines: Lines) -> str:
    """A condition on an item."""
    excluded = lines.spec.exclude and among(engine, lines, lines.spec.exclude)
    return engine.sql.adds_to_size(excluded, lines.ancestry)


def _profile(run: Run, lines: Lines, sized: WorkTable) -> WorkTable:
    select = run.engine.sql.size_profile(sized, lines.segmented, lines.weighted, rows=sized.rows)
    return run.engine.scratch("counts", select, counts=True)


def _sized_baskets(run: Run, lines: Lines, coding: Coding, carry: Sequence[str]) -> WorkTable:
    engine, sql, segments = run.engine, run.engine.sql, coding.segments
    items = engine.scratch(
        "items", sql.all_codes(coding.item_lines, coding.items, adds_to_size(engine, lines))
    )
    batches = line_batches(run, segments.lines)
    selects = (
        sql.sized_baskets(
            lines, segments.table, items, bool(lines.ancestry), batch, batches, list(carry)
        )
        for batch in range(batches)
    )
    return engine.scratch("sized", selects)
