"""Replaces several tables at once on an engine that has no transactions.

A run writes its rows to new tables, the *versions*. One view, the *switch*, unites the versions
that are current, each in a struct column of its own. What users know as NAME_rules is a view that
picks its column from the switch, so that redefining the switch replaces all the tables.
"""

import hashlib
import re
import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import ClassVar

from sqlmine.engines.catalog import Catalog
from sqlmine.engines.connection import Connection
from sqlmine.engines.objects import Output, Relation
from sqlmine.engines.publisher import Publisher
from sqlmine.errors import BusyError, DatabaseError
from sqlmine.queries import Query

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


class VersionedCatalog(Catalog):
    """The relations as they were when a transaction first asked for them."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._entries: dict[str, dict[str, Entry]] = {}

    @abstractmethod
    def list_entries(self, schema: str, pattern: str = "*") -> dict[str, Entry]:
        """What a schema holds now, by its name in lower case."""

    def entries(self, schema: str) -> dict[str, Entry]:
        if schema not in self._entries:
            self._entries[schema] = self.list_entries(schema)
        return self._entries[schema]

    def forget(self) -> None:
        self._entries.clear()

    def published(self, schema: str) -> dict[str, Versioned]:
        return _current_tables(self.entries(schema))

    def relations(self, schema: str | None = None) -> list[Relation]:
        """Each published table as one table, without the relations that make it up."""
        if schema is None:
            return [each for schema in self.schemas() for each in self.relations(schema)]
        plain = {
            name: entry.relation
            for name, entry in self.entries(schema).items()
            if not name.startswith(PREFIX) and not _switch_behind(entry)
        }
        published = {name: table.relation for name, table in self.published(schema).items()}
        return list((published | plain).values())

    def qualified(self, relation: Relation) -> str:
        """A published table is read from its versions, past the views that a later run alters."""
        table = self.published(relation.schema).get(relation.name.lower())
        return self.united(table) if table else self.name_in_views(relation)

    def name_in_views(self, relation: Relation) -> str:
        return self._text.identifier(relation.schema, relation.name)

    def united(self, table: Versioned) -> str:
        names = [self._text.identifier(table.group.schema, piece) for piece in table.pieces]
        if len(names) == 1:
            return names[0]
        return f"({' UNION ALL '.join(f'SELECT * FROM {name}' for name in names)})"

    def views_on(self, relation: Relation) -> list[Relation]:
        return [
            entry.relation
            for schema in {relation.schema, self.default_schema()}
            for entry in self.entries(schema).values()
            if relation.name.lower() in entry.definition.lower()
            and self._reads(entry.relation, entry.definition, relation)
        ]


class VersionedPublisher(Publisher):
    """Tables are written at once, as versions. All else waits for `commit`."""

    reads_its_writes = False
    row_as_struct: ClassVar[str]  # all columns of a row as one value
    follows_columns: ClassVar[str]  # makes a view's * follow the columns of what it reads
    _catalog: VersionedCatalog

    def __init__(self, connection: Connection, catalog: VersionedCatalog) -> None:
        super().__init__(connection, catalog)
        self._start()

    def _start(self) -> None:
        self._catalog.forget()
        self._group: Group | None = None
        self._tables: dict[Group, dict[str, Versioned]] = {}
        self._views: dict[str, Output] = {}
        self._dropped_views: list[Relation] = []
        self._written: list[Relation] = []

    @abstractmethod
    def _comment(self, relation: Relation) -> str:
        """The clause of a CREATE that gives the relation its comment."""

    @abstractmethod
    def _replace_view(self, view: Relation, select: str) -> bool:
        """Redefines a view in one step. Says whether `follows_columns` works in its catalog."""

    def lock(self, relation: Relation, counter: str | None = None) -> None:
        # Runs keep apart until they commit, where the later of two is refused.
        self._group = Group(relation.schema, relation.name.lower())

    def create(self, output: Output) -> int:
        relation, select = output.relation, output.select
        name = relation.name.lower()
        if relation.is_view:
            self._views[name] = output
            return 0
        earlier = self._catalog.published(relation.schema).get(name)
        group = earlier.group if earlier else self._group or Group(relation.schema, name)
        kept = earlier.pieces if earlier and output.append else ()
        if earlier and len(kept) >= _MOST_PIECES:
            united = Query.table(self._catalog.united(earlier))
            kept, select = (), Query.of("SELECT * FROM {} UNION ALL ({})", united, select)
        piece = f"{PREFIX}{group.key}_{self._connection.run_id}_{len(self._written)}_{name}"
        self._written.append(Relation(relation.schema, piece))
        version = self._text.identifier(relation.schema, piece)
        self._write(Query.of("CREATE TABLE {} {} AS\n{}", version, self._comment(relation), select))
        self._planned(group)[name] = Versioned(relation, group, (*kept, piece))
        return 0 if output.append else self._connection.row(f"SELECT count(*) FROM {version}")[0]

    def redefine(self, view: Output) -> None:
        self.create(view)

    def refill(self, output: Output, columns: Sequence[str]) -> int:
        return self.create(output)

    def reshape(self, output: Output) -> int:
        return self.create(output)

    def drop(self, relation: Relation) -> None:
        if table := self._catalog.published(relation.schema).get(relation.name.lower()):
            del self._planned(table.group)[relation.name.lower()]
        else:
            self._dropped_views.append(relation)

    def _planned(self, group: Group) -> dict[str, Versioned]:
        current = _of_group(self._catalog.published(group.schema), group)
        return self._tables.setdefault(group, current)

    def commit(self) -> None:
        for group, tables in self._tables.items():
            with self._locked(group):
                entries = self._catalog.list_entries(group.schema)
                before = _of_group(self._catalog.published(group.schema), group)
                if _of_group(_current_tables(entries), group) != before:
                    raise BusyError
                if tables:
                    self._switch(group, tables, entries)
                else:
                    self._drop(entries[group.anchor].relation)
                with suppress(DatabaseError):  # the next commit sweeps too
                    self._sweep(group, tables, entries)
        self._start()

    def roll_back(self) -> None:
        """Drops the versions that did not become current."""
        self._connection.cancel()
        with suppress(DatabaseError):
            for schema in {version.schema for version in self._written}:
                switches = self._catalog.list_entries(schema, f"{PREFIX}*_current").values()
                for version in self._written:
                    if not any(version.name in switch.definition for switch in switches):
                        self._drop(version)
        self._start()

    def _switch(
        self, group: Group, tables: dict[str, Versioned], entries: dict[str, Entry]
    ) -> None:
        quoted = self._text.identifier
        branches = [
            f"SELECT '{name}' AS {PREFIX}table, "
            + ", ".join(
                f"{self.row_as_struct if other == name else 'NULL'} AS {quoted(other)}"
                for other in tables
            )
            + f" FROM {self._catalog.united(table)}"
            for name, table in tables.items()
        ]
        switch = Relation(group.schema, group.switch, is_view=True)
        views_follow = self._define(switch, "\nUNION ALL\n".join(branches), entries)

        def show(name: str) -> None:
            if name not in entries or not views_follow:
                select = (
                    f"SELECT {quoted(name)}.* FROM {quoted(group.schema, group.switch)}"
                    f" WHERE {PREFIX}table = '{name}'"
                )
                view = replace(tables[name].relation, name=name)
                self._define(view, select, entries, self.follows_columns)

        for name in tables:
            if name != group.anchor:
                show(name)
        for name, view in self._views.items():
            self._dropped_views = [
                each for each in self._dropped_views if each.name.lower() != name
            ]
            self._define(view.relation, view.select, entries)
        show(group.anchor)

    def _define(
        self, view: Relation, select: str, entries: dict[str, Entry], clause: str = ""
    ) -> bool:
        if view.name.lower() in entries:
            return self._replace_view(view, select)
        name = self._text.identifier(view.schema, view.name)
        self._write(f"CREATE VIEW {name} {self._comment(view)} {clause} AS\n{select}")
        return True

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
        name = self._text.identifier(relation.schema, relation.name)
        self._write(f"DROP {relation.kind} IF EXISTS {name}")

    @contextmanager
    def _locked(self, group: Group) -> Iterator[None]:
        """Lets one run switch at a time. Of several that create a view, the catalog admits one."""
        lock = Relation(group.schema, f"{PREFIX}{group.key}_lock", True, self._connection.run_id)
        name = self._text.identifier(lock.schema, lock.name)
        waited_for: dict[str | None, float] = {}
        while True:
            self._write(
                f"CREATE VIEW IF NOT EXISTS {name} {self._comment(lock)} AS SELECT 1 AS locked"
            )
            held = self._catalog.list_entries(lock.schema, lock.name).get(lock.name)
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


def _switch_behind(entry: Entry) -> str | None:
    """The name of the switch, if the entry is the view that shows one of its tables."""
    shown = re.escape(entry.relation.name.lower())
    found = re.search(rf"({PREFIX}\w+)\W WHERE {PREFIX}table = '{shown}'$", entry.definition)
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
