"""Writes and drops a result's tables and views without harm to what users built on them."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from sqlmine.engines import Column, Engine, Output, Relation
from sqlmine.errors import InputError, StatementError
from sqlmine.mining.run import log
from sqlmine.queries import Query
from sqlmine.results.publish.function import drop_function, has_plain_keys
from sqlmine.results.publish.names import SEQUENCES, VIEWS, Stored, owner_of

# Saved state holds baskets, which a reader of the results may have no right to see.
_STATE = "state"
# What describes one run, and goes when the next has no such table.
_PER_RUN = ("labels", "findings", "related", "pooled", "changes", _STATE)
# A row with this mark tells of all segments, whatever its own, so a policy on segments is no guard.
_POOLED = "pooled"
_LOOKED_UP_BY = {"related": "item"}
# The columns that come and go with an option. Any other that a run lacks was added by a user.
_COLUMNS_OF = {
    "by": ("segment",),
    "fall_back": ("pooled",),
    "weight": ("weight",),
    "value": ("value", "opportunity"),
    "customer": ("customer_count",),
    "label": ("item_names", "label", "related_label"),
    "category": ("category", "related_category", "across_categories"),
    **dict.fromkeys(
        ("control_for", "control_for_size"),
        tuple(f"adjusted_odds_ratio{end}" for end in ("", "_low", "_high")),
    ),
}


@dataclass(frozen=True)
class Kept:
    """A table of the last run that keeps its rows, and gains those of the SELECT `adding`."""

    adding: Query | None = None


@dataclass(frozen=True)
class TableChange:
    """New rows for a table, which may not exist yet or may have other columns."""

    engine: Engine
    output: Output
    old: list[Column] | None

    @classmethod
    def plan(cls, engine: Engine, output: Output, earlier: Relation | None) -> "TableChange":
        old = engine.columns_of(engine.catalog.qualified(earlier)) if earlier else None
        return cls(engine, output, old)

    @cached_property
    def new(self) -> list[Column]:
        """Finding them means planning the SELECT, which a first run seldom needs."""
        return self.engine.columns(self.output.select)

    @property
    def reshapes(self) -> bool:
        return self.old is not None and set(self.old) != set(self.new)

    def check_keeps_columns(self, but: Collection[str] = ()) -> None:
        for column in self.old or ():
            if column.name not in (*but, *(each.name for each in self.new)):
                raise InputError(
                    f'"{self.output.relation.name}" has a column "{column.name}" that sqlmine did'
                    " not make, and a run would lose its values. Drop it, and keep such values in"
                    " a table of your own."
                )

    def write(self, may_be_pooled: bool = True) -> int:
        publisher = self.engine.publisher
        had = _POOLED in (column.name for column in self.old or ())
        has = may_be_pooled and _POOLED in (column.name for column in self.new)
        if had and not has:
            publisher.unguard_rows(self.output.relation, _POOLED)
        if self.old is None:
            rows = publisher.create(self.output)
        elif self.reshapes:
            rows = publisher.reshape(self.output)
        else:
            rows = publisher.refill(self.output, [column.name for column in self.new])
        if has and not had:
            publisher.guard_rows(self.output.relation, _POOLED)
        return rows


def write_tables(
    engine: Engine,
    stored: Stored,
    contents: Mapping[str, Query | Kept],
    last_options: Iterable[str],
) -> dict[str, int]:
    """Publishes the SELECTs under their suffixes, and the views. Returns the rows written."""
    name, publisher = stored.name, engine.publisher
    stored.check_free(engine, tuple(contents))
    optional = [column for option in last_options for column in _COLUMNS_OF.get(option, ())]
    changes = {}
    for suffix, content in contents.items():
        is_kept = isinstance(content, Kept)
        if select := content.adding if isinstance(content, Kept) else content:
            output = Output(name.relation(suffix), select, is_kept, _LOOKED_UP_BY.get(suffix))
            changes[suffix] = TableChange.plan(engine, output, stored.own.get(suffix))
            if not suffix.startswith(_STATE) or is_kept:
                changes[suffix].check_keeps_columns(optional)
    views, remade = _plan_views(engine, stored, changes, "labels" in contents)
    reshaped = [change.output.relation for change in changes.values() if change.reshapes]
    obsolete = [
        relation
        for suffix, relation in stored.own.items()
        if suffix.startswith(_PER_RUN) and suffix not in contents
    ]
    check_no_views_on(engine, [*remade, *reshaped, *obsolete], "This run", "--name", stored)

    for view in remade:
        publisher.set_aside(view)
    for suffix, relation in stored.own.items():
        if relation.comment is None and suffix not in VIEWS:
            publisher.mark(name.relation(suffix))
    rows = {
        suffix: change.write(may_be_pooled=_POOLED in contents)
        for suffix, change in changes.items()
    }
    for suffix, output in views.items():
        is_there = suffix in stored.own and stored.own[suffix] not in remade
        (publisher.redefine if is_there else publisher.create)(output)
    for relation in obsolete:
        publisher.drop(relation)
    written = {suffix: change.output for suffix, change in changes.items()} | views
    for suffix in written.keys() - stored.own.keys():
        if suffix.startswith(_STATE):
            publisher.limit_readers(written[suffix].relation, [])
        elif "runs" in stored.own:
            withhold(engine, stored, written[suffix].relation)
    return rows


def view_select(
    engine: Engine, suffix: str, rules: Query, rule_columns: list[Column], labels: str | None
) -> Query:
    if suffix == "measures":
        names = [column.name for column in rule_columns]
        plain = has_plain_keys(rule_columns)
        return engine.sql.measures_view(rules, names, labels=labels, plain=plain)
    return engine.sql.rule_items_view(rules, labels=labels)


def _plan_views(
    engine: Engine, stored: Stored, changes: Mapping[str, TableChange], has_labels: bool
) -> tuple[dict[str, Output], list[Relation]]:
    """The views to write, and the earlier ones that must be dropped for them."""
    if "rules" not in changes:
        return {}, []
    name, rule_columns = stored.name, changes["rules"].new
    read = [suffix for suffix in ("rules", "labels") if suffix in changes]

    def selects(table: Callable[[str], Query]) -> dict[str, Query]:
        labels = table("labels") if has_labels else None
        return {
            each: view_select(engine, each, table("rules"), rule_columns, labels) for each in VIEWS
        }

    lasting = selects(
        lambda suffix: Query.table(engine.catalog.name_in_views(name.relation(suffix)))
    )
    coming = selects(lambda suffix: changes[suffix].output.select.subquery)
    views, remade = {}, []
    for suffix, select in lasting.items():
        version = hashlib.sha256(select.encode()).hexdigest()[:8]
        views[suffix] = Output(name.relation(suffix, is_view=True, version=version), select)
        if not (earlier := stored.own.get(suffix)):
            continue
        # A view may have followed a table that was renamed, so a new table needs new views.
        is_current = all(changes[each].old is not None for each in read)
        if any(changes[each].reshapes for each in read):
            remade.append(earlier)
        elif is_current and earlier.comment == views[suffix].relation.comment:
            del views[suffix]
        elif not _extends(engine, coming[suffix], earlier):
            remade.append(earlier)
    return views, remade


def withhold(engine: Engine, stored: Stored, new: Relation) -> None:
    """Default privileges must not show in a new table what the owner has hidden in the result."""
    shown = (SEQUENCES,) if stored.kind == SEQUENCES else ("rules", "itemsets")
    models = [stored.own[each] for each in shown] if stored.own.keys() >= set(shown) else []
    if roles := engine.publisher.limit_readers(new, models):
        log.warning(
            f'The new "{new.name}" is withheld from {", ".join(roles)}, who could not read all of'
            " the result. Grant it if they may see it."
        )


def drop_result(engine: Engine, stored: Stored) -> None:
    relations = sorted(stored.own.values(), key=lambda relation: not relation.is_view)
    check_no_views_on(engine, relations, "Dropping it", "--name", stored)
    stored.lock(engine)
    drop_function(engine, stored)
    for relation in relations:
        engine.publisher.drop(relation)


def _extends(engine: Engine, select: Query, view: Relation) -> bool:
    try:
        old = engine.columns_of(engine.catalog.qualified(view))
    except StatementError:  # its table was renamed or dropped, or a killed run left it behind
        return True
    return engine.columns(select)[: len(old)] == old


def check_no_views_on(
    engine: Engine,
    relations: Iterable[Relation],
    action: str,
    option: str,
    stored: Stored | None = None,
) -> None:
    """Refuses to break a view that a user made."""
    for relation in relations:
        for view in engine.catalog.views_on(relation):
            if not owner_of(engine, view) and not (stored and view in stored.own.values()):
                raise InputError(
                    f'{action} would break the view "{view.name}", which needs "{relation.name}"'
                    f" with the columns it has now. Drop that view first, or use another {option}."
                )
