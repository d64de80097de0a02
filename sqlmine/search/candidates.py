"""The candidates of the next level."""

from sqlmine.encode import Coding
from sqlmine.engines import Table
from sqlmine.run import Run


def next_candidates(
    run: Run,
    coding: Coding,
    levels: list[Table],
    *,
    limit: int | None = None,
    one_in: int | None = None,
) -> Table:
    """All of them, the first `limit`, or a sample of about `one_in`."""
    sql, size = run.engine.sql, len(levels) + 1
    anchors = sql.anchor_codes(coding.items)
    select = sql.candidates(
        levels[-1], size, coding.anchored, coding.barred, anchors, coding.most_others, limit, one_in
    )
    return run.engine.scratch(f"candidates_{size}", select)
