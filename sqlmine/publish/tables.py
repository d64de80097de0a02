"""Writes and drops a result's tables and views without harm to what users built on them."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from sqlmine.engines import Column, Engine, Output, Relation
from sqlmine.errors import InputError, StatementError
from sqlmine.publish.names import Stored, owner_of

# Saved state holds baskets, which a reader of the results may have no right to see.
_STATE = "state"
# What describes one run, and goes when the next has no such table.
_PER_RUN = ("labels", "changes", _STATE)


@dataclass(frozen=True)
class Kept:
    """A table of the last run that keeps its rows, and gains those of the SELECT `adding`."""

    adding: str | None = None


def write_tables(
    engine: Engine, stored: Stored, contents: Mapping[str, str | Kept]
) -> dict[str, int]:
    """Publishes the SELECTs under their suffixes, and the views. Returns the rows written."""
    name = stored.name
    tables = {suffix: each for suffix, each in contents.items() if isinstance(each, str)}
    stored.check_free(engine, tuple(tables))
    columns = {
        suffix: engine.columns(select)
        for suffix, select in tables.items()
        if suffix == "rules" or suffix in stored.own
    }

    def views(table: Callable[[str], str]) -> dict[str, str]:
        if "rules" not in tables:
            return {}
        rule_columns = [column.name for column in columns["rules"]]
        labels = table("labels") if "labels" in contents else None
        return {
            "measures": engine.sql.measures_view(table("rules"), rule_columns, labels),
            "rule_items": engine.sql.rule_items_view(table("rules"), labels),
        }

    outputs = {suffix: Output(name.relation(suffix), select) for suffix, select in tables.items()}
    lasting = views(lambda suffix: engine.name_in_views(name.relation(suffix)))
    for suffix, select in lasting.items():
        version = hashlib.sha256(select.encode()).hexdigest()[:8]
        outputs[suffix] = Output(name.relation(suffix, is_view=True, version=version), select)

    for suffix, kept in contents.items():
        if isinstance(kept, Kept) and kept.adding:
            outputs[suffix] = Output(name.relation(suffix), kept.adding, append=True)

    earlier = {suffix: stored.own[suffix] for suffix in outputs if suffix in stored.own}
    reshaped = [
        suffix
        for suffix in tables
        if suffix in earlier and _columns(engine, earlier[suffix]) != columns[suffix]
    ]

    def coming(suffix: str) -> str:
        if suffix not in tables:
            return name.table(engine, suffix)
        return f"(SELECT * FROM ({tables[suffix]}) AS t)"

    for suffix, select in views(coming).items():
        if suffix not in earlier:
            continue
        if {"rules", "labels"}.intersection(reshaped):
            reshaped.insert(0, suffix)
        elif earlier[suffix].comment == outputs[suffix].relation.comment:
            del outputs[suffix]
        elif not _extends(engine, select, earlier[suffix]):
            reshaped.insert(0, suffix)
    obsolete = [
        relation
        for suffix, relation in stored.own.items()
        if suffix.startswith(_PER_RUN) and suffix not in contents
    ]
    _check_no_views_on(engine, obsolete, "This run", "--name")
    rows = _write(engine, outputs, earlier, reshaped, "--name")
    for relation in obsolete:
        engine.drop(relation)
    return rows


def replace_table(engine: Engine, output: Output, option: str) -> None:
    """Gives one table new rows, and new columns if it must. `option` is what named it."""
    is_reshaped = _columns(engine, output.relation) != engine.columns(output.select)
    reshaped = ["table"] if is_reshaped else []
    _write(engine, {"table": output}, {"table": output.relation}, reshaped, option)


def drop_result(engine: Engine, stored: Stored) -> None:
    relations = sorted(stored.own.values(), key=lambda relation: not relation.is_view)
    _check_no_views_on(engine, relations, "Dropping it", "--name")
    engine.lock(stored.name.relation("runs"), exists=True)
    for relation in relations:
        engine.drop(relation)


def _write(
    engine: Engine,
    outputs: Mapping[str, Output],
    earlier: Mapping[str, Relation],
    reshaped: list[str],
    option: str,
) -> dict[str, int]:
    """Refills the earlier relations, but makes the reshaped ones anew, with their grants."""
    _check_no_views_on(engine, [earlier[suffix] for suffix in reshaped], "This run", option)
    shared = [earlier[suffix] for suffix in reshaped if not suffix.startswith(_STATE)]
    grants = [grant for relation in shared for grant in engine.grants(relation)]
    for suffix in reshaped:
        engine.drop(earlier[suffix])
    staying = earlier.keys() - reshaped
    rows = {
        suffix: engine.refill(output) if suffix in staying else engine.create(output)
        for suffix, output in outputs.items()
    }
    for suffix, output in outputs.items():
        if suffix.startswith(_STATE) and suffix not in staying:
            engine.make_private(output.relation)
    for grant in grants:
        engine.execute(grant)
    return rows


def _columns(engine: Engine, relation: Relation) -> list[Column]:
    return engine.columns(engine.sql.all_rows(engine.qualified(relation)))


def _extends(engine: Engine, select: str, view: Relation) -> bool:
    try:
        old = _columns(engine, view)
    except StatementError:  # without transactions, a killed run may have left the view behind
        return True
    return engine.columns(select)[: len(old)] == old


def _check_no_views_on(
    engine: Engine, relations: Iterable[Relation], action: str, option: str
) -> None:
    for relation in relations:
        for view in engine.views_on(relation):
            if owner_of(engine, view) is None:
                raise InputError(
                    f'{action} would break the view "{view.name}", which needs "{relation.name}"'
                    f" with the columns it has now. Drop that view first, or use another {option}."
                )
