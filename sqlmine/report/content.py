"""What a report says, read from one run of a stored result."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

from sqlmine.options import ABOUT, Options
from sqlmine.passwords import masked
from sqlmine.publish import RunRecord, last_run
from sqlmine.readers.labels import Labels, read_labels
from sqlmine.readers.names import why_none
from sqlmine.report.choice import SIDES, Row, choose_rows
from sqlmine.result import Result
from sqlmine.run import log
from sqlmine.source import is_query

# These do not change what the rules mean, and may name servers.
_UNTOLD_GROUPS = ("Algorithm", "The run")


def read_content(result: Result, with_: tuple[str, ...], limit: int) -> dict[str, Any]:
    """The page's variables. A result without rules is shown by its itemsets."""
    with result.reading() as (engine, stored):
        run = last_run(engine, stored.name)
        kind = "rules" if run.rules else "itemsets"
        rows, matching = choose_rows(engine, stored, kind, with_, limit)
        if not rows:
            log.warning(why_none(engine, stored, kind, with_))
        labels = read_labels(engine, stored)
    return {
        "name": stored.name.name,
        "run": run,
        "kind": kind,
        "rows": len(rows),
        "matching": matching,
        "with_": with_,
        "settings": _settings(run),
        "data": {"kind": kind, "cut": len(rows) < matching, "temporal": "time" in run.options}
        | (_encoded(rows, SIDES[kind], labels) if rows else {}),
    }


def _encoded(rows: list[Row], sides: list[str], labels: Labels) -> dict[str, Any]:
    """The rows as JSON, by column. Items and segments are listed once, and given by place."""
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    items = sorted({item for side in sides for each in columns[side] for item in each})
    segments = sorted(set(columns.get("segment", [])), key=lambda each: (each is None, each))
    item_places = {item: place for place, item in enumerate(items)}
    segment_places = {segment: place for place, segment in enumerate(segments)}
    names = [labels.get(item, str(item)) for item in items]
    uses = Counter(names)
    return {
        "items": [
            {"key": str(item), "name": name if uses[name] == 1 else f"{name} ({item})"}
            for item, name in zip(items, names, strict=True)
        ],
        "segments": ["(no value)" if each is None else str(each) for each in segments],
        "segment": [segment_places[each] for each in columns.get("segment", [])],
        "sides": [
            [[item_places[item] for item in each] for each in columns[side]] for side in sides
        ],
        "measures": [
            [name, list(map(_number, column))]
            for name, column in columns.items()
            if name not in (*sides, "segment")
        ],
    }


def _number(value: Any) -> float | str | None:
    """JSON has no infinity, so that goes as the text that JavaScript reads as one."""
    if value is None or math.isnan(value):
        return None
    return str(float(value)).replace("inf", "Infinity") if math.isinf(value) else float(value)


def _settings(run: RunRecord) -> dict[str, str]:
    """The source and the options that a reader needs in order to understand the rules."""
    given = {"source": run.source or "a data frame"} | {
        name: value
        for name, value in run.options.items()
        if name in ABOUT and ABOUT[name].group not in _UNTOLD_GROUPS
    }
    if not run.options.get("no_rules"):
        given.setdefault("min_confidence", Options.min_confidence)
    return {name.replace("_", " "): _setting(name, value) for name, value in given.items()}


def _setting(name: str, value: Any) -> str:
    if isinstance(value, dict):
        return "a data frame"
    if name in ("source", "hierarchy"):
        is_file = Path(value).is_absolute() and not is_query(value)
        return Path(value).name if is_file else masked(value)
    if name in ("min_support", "min_confidence"):
        return f"{value * 100:g}%"
    if name == "within":
        return f"{value:,.12g} (seconds, if the time is a date or a timestamp)"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "yes" if value is True else masked(str(value))
