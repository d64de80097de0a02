"""What comes next, after some steps in order."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlmine.errors import InputError, suggestion
from sqlmine.results.readers.handle import ResultHandle
from sqlmine.results.readers.names import HeldItems, item_names, missing_segment, segment_literal
from sqlmine.results.readers.options import RUN_OPTIONS, given_options
from sqlmine.results.readers.recommend import Recommendations
from sqlmine.spec import values
from sqlmine.spec.options import flag_name, parse_value

_SCORES = ("confidence", "support", "customer_count")
_Steps = Sequence[set[str]]


def after_steps(
    result: ResultHandle,
    has: Any,
    segment: str | None,
    score: str,
    limit: int,
    options: Mapping[str, Any],
) -> Recommendations:
    """Each of `has` is a step: an item or label, several with commas between, or a list of them."""
    for name in given_options(options).keys() - set(RUN_OPTIONS):
        raise InputError(f"{flag_name(name)} does not apply to sequences. Leave it out.")
    if score not in _SCORES:
        raise InputError(f'Cannot score by "{score}". {suggestion(str(score), _SCORES)}')
    if isinstance(has, set | frozenset):
        raise InputError("A set has no order. Give the steps as a list.")
    named = parse_value("has", values.several(values.several(values.item)), has)
    with result.snapshot() as tables:
        engine, table = tables.engine, tables.table("sequences")
        if segment is None and "segment" in tables.columns("sequences"):
            raise missing_segment(tables, result.run.options["by"], "customer")
        in_segment = None if segment is None else segment_literal(tables, segment)
        history, unknown = _known_steps(HeldItems(tables, item_names(tables, in_segment)), named)
        held = [engine.text.literal(item) for item in sorted(set().union(*history))]
        select = held and engine.sql.continuing_sequences(table, held, in_segment, score)
        keys = _best_for_each_item(engine.rows(select) if select else [], history)[:limit]
        chosen = engine.sql.next_items(table, [*map(engine.text.literal, keys)], in_segment, score)
        found = Recommendations(result, tables, chosen)
    found.unknown = unknown
    return found


def _known_steps(items: HeldItems, named: Iterable[Iterable[str]]) -> tuple[_Steps, list[str]]:
    """The texts of each step's items, and the names that stand for none."""
    steps, unknown = [], []
    for step in named:
        # A comma may be part of an item's own name.
        split = ([name] if items.meant(name) else map(str.strip, name.split(",")) for name in step)
        names = [name for parts in split for name in parts]
        steps.append({item for name in names for item in items.meant(name)})
        unknown += [name for name in names if not items.meant(name)]
    for name in unknown:
        items.ignore(name)
    return steps, unknown


def _best_for_each_item(members: Iterable[Sequence[Any]], history: _Steps) -> list[str]:
    """The keys of sequences that the history has begun, and would complete with one more step."""
    best: dict[str, str] = {}
    for key, rows in groupby(members, itemgetter(0)):
        steps = [{item for *_, item in step} for _, step in groupby(rows, itemgetter(1))]
        # One that is complete already says nothing about what is still to come.
        if _has(history, steps[:-1]) and not _has(history, steps):
            best.setdefault(min(steps[-1]), key)
    return list(best.values())


def _has(history: _Steps, sequence: _Steps) -> bool:
    later = iter(history)
    return all(any(step <= taken for taken in later) for step in sequence)
