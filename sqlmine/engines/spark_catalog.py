"""Replaces several tables at once in a catalog that has no transactions.

A run writes its rows to new tables, the *versions*. One view, the *switch*, unites the versions
that are current, each in a struct column of its own. What users know as NAME_rules is a view that
picks its column from the switch, so that one ALTER VIEW of the switch replaces all the tables.
"""

import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from sqlmine.engines.base import Engine, Output, Relation
from sqlmine.errors import DatabaseError

PREFIX = "sqlmine__"
# A switch takes moments. A run that holds the lock for this long was killed.
LOCK_SECONDS = 30.0
# A table that is added to is rewritten in one piece once it has this many.
_MOST_PIECES = 8
_VERSION = re.compile(rf"{PREFIX}(?P<group>[0-9a-f]{{12}})_[0-9a-f]{{12}}_\d+_(?P<table>\w+)")


@dataclass(frozen=True)
class Entry:
    """What the catalog really holds under a name."""

    relation: Relation
    definition: str  # of a view


@dataclass(frozen=True)
class Group:
    """Tables that switch together. They count as there only while the view of `anchor` is."""

    schema: str
    anchor: str

    @property
    def key(self) -> str:
        return hashlib.sha256(self.anchor.encode()).hexdigest()[:12]

    @property
    def switch(self) -> str:
        return f"{PREFIX}{self.key}_current"


@dataclass(frozen=True)
class Versioned:
    """A published table, and the versions that hold its rows."""

    relation: Relation
    group: Group
    pieces: tuple[str, ...]


class Catalog:
    """The relations as they were when first asked for, and the changes that wait for `commit`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._entries: dict[str, dict[str, Entry]] = {}
        self._versioned: dict[str, dict[str, Versioned]] = {}
        self._group: Group | None = None
        self._tables: dict[Group, dict[str, Versioned]] = {}
        self._views: dict[str, Output] = {}
        self._dropped_views: list[Relation] = []
        self._written: list[Relation] = []

    # Reading

    def entries(self, schema: str) -> dict[str, Entry]:
        if schema not in self._entries:
            self._entries[schema] = self._list(schema)
            self._versioned[schema] = _current_tables(self._entries[schema])
        return self._entries[schema]

    def relations(self, schema: str) -> list[Relation]:
        """Each published table as one table, without the relations that make it up."""
        plain = {
            name: entry.relation
            for name, entry in self.entries(schema).items()
            if not name.startswith(PREFIX) and not _switch_behind(entry)
        }
        published = {name: table.relation for name, table in self._versioned[schema].items()}
        return list((published | plain).values())

    def rows_of(self, relation: Relation) -> str | None:
        """What follows FROM to read a published table, past the views that a later run alters."""
        table = self._find(relation)
        return self._united(table) if table else None

    def _find(self, relation: Relation) -> Versioned | None:
        self.entries(relation.schema)
        return self._versioned[relation.schema].get(relation.name.lower())

    def _united(self, table: Versioned) -> str:
        names = [self._name(table.group.schema, piece) for piece in table.pieces]
        if len(names) == 1:
            return names[0]
        return f"({' UNION ALL '.join(f'SELECT * FROM {name}' for name in names)})"

    def _list(self, schema: str, pattern: str = "*") -> dict[str, Entry]:
        statement = f"SHOW TABLE EXTENDED IN {self._name(schema)} LIKE '{pattern}'"
        return {
            name.lower(): _entry(schema, name, information)
            for _, name, is_temporary, information in self._engine.rows(statement)
            if not is_temporary
        }

    def _name(self, *parts: str) -> str:
        return self._engine.text.identifier(*parts)

    # Changing

    def anchor(self, relation: Relation) -> None:
        """Makes the tables that are created from now on switch together with this one."""
        self._group = Group(relation.schema, relation.name.lower())

    def write(self, output: Output) -> str | None:
        """Writes a version of a table and gives its name. A view only waits for the commit."""
        relation, select = output.relation, output.select
        name = relation.name.lower()
        if relation.is_view:
            self._views[name] = output
            return None
        earlier = self._find(relation)
        group = earlier.group if earlier else self._group or Group(relation.schema, name)
        kept = earlier.pieces if earlier and output.append else ()
        if earlier and len(kept) >= _MOST_PIECES:
            kept, select = (), f"SELECT * FROM {self._united(earlier)} UNION ALL ({select})"
        piece = f"{PREFIX}{group.key}_{self._engine.run_id}_{len(self._written)}_{name}"
        self._written.append(Relation(relation.schema, piece))
        version = self._name(relation.schema, piece)
        self._engine.execute(f"CREATE TABLE {version} {self._comment(relation)} AS\n{select}")
        self._planned(group)[name] = Versioned(relation, group, (*kept, piece))
        return version

    def drop(self, relation: Relation) -> None:
        if table := self._find(relation):
            del self._planned(table.group)[relation.name.lower()]
        else:
            self._dropped_views.append(relation)

    def _planned(self, group: Group) -> dict[str, Versioned]:
        self.entries(group.schema)
        return self._tables.setdefault(group, _of_group(self._versioned[group.schema], group))

    def _comment(self, relation: Relation) -> str:
        return f"COMMENT {self._engine.text.literal(relation.comment or '')}"

    def commit(self) -> None:
        for group, tables in self._tables.items():
            with self._locked(group):
                entries = self._list(group.schema)
                before = _of_group(self._versioned[group.schema], group)
                if _of_group(_current_tables(entries), group) != before:
                    raise self._engine.busy()
                if tables:
                    self._switch(group, tables, entries)
                else:
                    self._drop(entries[group.anchor].relation)
                with suppress(DatabaseError):  # the next commit sweeps too
                    self._sweep(group, tables, entries)

    def roll_back(self) -> None:
        """Drops the versions that did not become current."""
        with suppress(DatabaseError):
            for schema in {version.schema for version in self._written}:
                switches = self._list(schema, f"{PREFIX}*_current").values()
                for version in self._written:
                    if not any(version.name in switch.definition for switch in switches):
                        self._drop(version)

    def _switch(
        self, group: Group, tables: dict[str, Versioned], entries: dict[str, Entry]
    ) -> None:
        execute, switch = self._engine.execute, self._name(group.schema, group.switch)
        branches = [
            f"SELECT '{name}' AS {PREFIX}table, "
            + ", ".join(
                f"{'struct(*)' if n == name else 'NULL'} AS {self._name(n)}" for n in tables
            )
            + f" FROM {self._united(table)}"
            for name, table in tables.items()
        ]
        # CREATE OR REPLACE would drop the view first.
        verb = "ALTER" if group.switch in entries else "CREATE"
        execute(f"{verb} VIEW {switch} AS\n" + "\nUNION ALL\n".join(branches))

        def show(name: str) -> None:
            if name not in entries:
                execute(
                    f"CREATE VIEW {self._name(group.schema, name)}"
                    f" {self._comment(tables[name].relation)} WITH SCHEMA EVOLUTION AS"
                    f" SELECT {self._name(name)}.* FROM {switch} WHERE {PREFIX}table = '{name}'"
                )

        for name in tables:
            if name != group.anchor:
                show(name)
        while self._views:
            self._define(*self._views.popitem(), entries)
        show(group.anchor)

    def _define(self, name: str, view: Output, entries: dict[str, Entry]) -> None:
        execute, relation = self._engine.execute, view.relation
        qualified = self._name(relation.schema, name)
        self._dropped_views = [each for each in self._dropped_views if each.name.lower() != name]
        if name in entries:
            execute(f"ALTER VIEW {qualified} AS\n{view.select}")
            comment = self._engine.text.literal(relation.comment)
            execute(f"ALTER VIEW {qualified} SET TBLPROPERTIES ('comment' = {comment})")
        else:
            execute(f"CREATE VIEW {qualified} {self._comment(relation)} AS\n{view.select}")

    def _sweep(self, group: Group, tables: dict[str, Versioned], entries: dict[str, Entry]) -> None:
        """Drops whatever of the group is not current, be it of the last run or of a killed one."""
        while self._dropped_views:
            self._drop(self._dropped_views.pop())
        current = {piece for table in tables.values() for piece in table.pieces}
        for name, entry in entries.items():
            version = _VERSION.fullmatch(name)
            if (
                (version and version["group"] == group.key and name not in current)
                or (_switch_behind(entry) == group.switch and name not in tables)
                or (name == group.switch and not tables)
            ):
                self._drop(entry.relation)

    def _drop(self, relation: Relation) -> None:
        kind = "VIEW" if relation.is_view else "TABLE"
        self._engine.execute(f"DROP {kind} IF EXISTS {self._name(relation.schema, relation.name)}")

    @contextmanager
    def _locked(self, group: Group) -> Iterator[None]:
        """Lets one run switch at a time. Of several that create a view, the catalog admits one."""
        lock = Relation(group.schema, f"{PREFIX}{group.key}_lock", True, self._engine.run_id)
        name = self._name(lock.schema, lock.name)
        waited_for: dict[str | None, float] = {}
        while True:
            self._engine.execute(
                f"CREATE VIEW IF NOT EXISTS {name} {self._comment(lock)} AS SELECT 1 AS locked"
            )
            held = self._list(lock.schema, lock.name).get(lock.name)
            holder = held.relation.comment if held else None
            if holder == lock.comment:
                break
            if time.monotonic() - waited_for.setdefault(holder, time.monotonic()) >= LOCK_SECONDS:
                self._drop(lock)
            else:
                time.sleep(0.5)
        try:
            yield
        finally:
            with suppress(DatabaseError):  # the next commit outwaits it
                self._drop(lock)


def _entry(schema: str, name: str, information: str) -> Entry:
    heading, _, definition = information.partition("\nView Text: ")
    comment = re.search(r"^Comment: (.*)", heading, re.MULTILINE)
    is_view = re.search(r"^Type: VIEW$", heading, re.MULTILINE) is not None
    relation = Relation(schema, name, is_view, comment[1] if comment else None)
    return Entry(relation, definition.partition("\nView Original Text: ")[0])


def _switch_behind(entry: Entry) -> str | None:
    """The name of the switch, if the entry is the view that shows one of its tables."""
    shown = re.escape(entry.relation.name.lower())
    found = re.search(rf"`({PREFIX}\w+)` WHERE {PREFIX}table = '{shown}'$", entry.definition)
    return found[1] if found else None


def _current_tables(entries: dict[str, Entry]) -> dict[str, Versioned]:
    tables = {}
    for anchor, entry in entries.items():
        group = Group(entry.relation.schema, anchor)
        if _switch_behind(entry) != group.switch or group.switch not in entries:
            continue
        pieces = defaultdict(list)
        for version in _VERSION.finditer(entries[group.switch].definition):
            pieces[version["table"]].append(version[0])
        for name, versions in pieces.items():
            is_taken = name in entries and not _switch_behind(entries[name])
            if not is_taken and all(version in entries for version in versions):
                relation = replace(entries[versions[-1]].relation, name=name)
                tables[name] = Versioned(relation, group, tuple(versions))
    return tables


def _of_group(tables: dict[str, Versioned], group: Group) -> dict[str, Versioned]:
    return {name: table for name, table in tables.items() if table.group == group}
