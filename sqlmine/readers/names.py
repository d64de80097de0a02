"""The items and segments of a result, as users name them."""

from sqlmine.engines import Engine
from sqlmine.errors import InputError, suggestion
from sqlmine.publish import Stored
from sqlmine.readers.labels import labels_table


def item_names(engine: Engine, stored: Stored, segment: str | None = None) -> dict[str, str]:
    """The text of each item with its label, commonest first. `segment` is a literal."""
    rules, itemsets = (stored.name.table(engine, suffix) for suffix in ("rules", "itemsets"))
    known = engine.sql.known_items(rules, itemsets, segment is not None)
    return dict(engine.rows(engine.sql.item_names(known, labels_table(engine, stored), segment)))


def segment_names(engine: Engine, stored: Stored) -> list[str]:
    itemsets = stored.name.table(engine, "itemsets")
    return [text for (text,) in engine.rows(engine.sql.segment_texts(itemsets))]


def segment_literal(engine: Engine, stored: Stored, segment: str, *, segmented: bool) -> str:
    if not segmented:
        raise InputError("--segment needs a result that was mined with --by.")
    if segment not in (known := segment_names(engine, stored)):
        raise InputError(f'The result has no segment "{segment}". {suggestion(segment, known)}')
    return engine.text.literal(segment)


def why_none(
    engine: Engine, stored: Stored, kind: str, with_: tuple[str, ...], segment: str | None = None
) -> str:
    """Why there are no rules or itemsets with all of these items or labels."""
    labels = item_names(engine, stored) if with_ else {}
    names = dict.fromkeys([*labels.values(), *labels])
    if unknown := [name for name in with_ if name not in names]:
        return "\n".join(
            f'"{name}" is in no itemset of the result. {suggestion(name, names)}'
            for name in unknown
        )
    wanted = " with " + " and ".join(f'"{name}"' for name in with_) if with_ else ""
    scope = "" if segment is None else f' in the segment "{segment}"'
    return f"The result has no {kind}{wanted}{scope}."
