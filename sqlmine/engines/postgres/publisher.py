"""Publishing in Postgres. Tables change in place, so their policies, grants and indexes stay."""

import logging
import shutil
import tempfile
import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlmine.engines.objects import Output, Relation, Row
from sqlmine.engines.postgres.catalog import PostgresCatalog
from sqlmine.engines.postgres.connection import LockedError, PostgresConnection
from sqlmine.engines.postgres.functions import FunctionPublisher
from sqlmine.errors import BusyError, DatabaseError, InputError

# Changing a relation's columns waits this long for its readers.
WAIT_SECONDS = 20.0
# New readers queue behind a waiting change, so it steps back this often to let them through.
_ATTEMPT = "1s"
_DEFINITIONS = """
SELECT attname, format_type(atttypid, atttypmod),
    coalesce(' COLLATE ' || CAST(CAST(nullif(attcollation, 0) AS regcollation) AS text), '')
FROM pg_attribute WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
_DEPENDENTS = """
SELECT pg_describe_object(classid, objid, 0), attname, classid = 'pg_policy'::regclass
FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
WHERE refclassid = 'pg_class'::regclass AND refobjid = {oid}"""
_INDEXED = """
SELECT FROM pg_index WHERE indrelid = {oid} AND pg_get_expr(indexprs, indrelid) = {expression}"""
_OBSTACLES = """
SELECT row_security_active(c.oid), c.relreplident = 'd'
    AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)
    AND ({schema}, {name}) IN (SELECT schemaname, tablename FROM pg_publication_tables)
FROM pg_class AS c WHERE c.oid = {oid}"""
_GRANTS = """
SELECT
    CASE a.grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(a.grantee) END,
    a.privilege_type, lists.column_name, a.is_grantable
FROM (
    SELECT CAST(NULL AS name) AS column_name, relacl AS list FROM pg_class WHERE oid = {oid}
    UNION ALL
    SELECT attname, attacl FROM pg_attribute WHERE attrelid = {oid} AND NOT attisdropped
) AS lists, aclexplode(lists.list) AS a
WHERE a.grantee <> (SELECT relowner FROM pg_class WHERE oid = {oid})"""
# With row security, what a role may read depends on the row.
_READS_ALL = """
SELECT bool_and(has_table_privilege({role}, oid, 'SELECT') AND NOT relrowsecurity)
FROM pg_class WHERE oid IN ({oids})"""


class _View(NamedTuple):
    """What its owner put on a view."""

    options: str  # such as security_invoker
    owner: str
    grants: list[Row]  # of _GRANTS


class PostgresPublisher(FunctionPublisher):
    def __init__(self, connection: PostgresConnection, catalog: PostgresCatalog) -> None:
        super().__init__(connection, catalog)
        self._set_aside: dict[str, _View] = {}
        self._tables: list[Relation] = []  # those written in this transaction
        self._has_rewritten = False

    def lock(self, relation: Relation, counter: str | None = None) -> None:
        connection, name = self._connection, self._catalog.qualified(relation)
        key = f"hashtextextended({self._text.literal(name)}, 0)"
        if not connection.row(f"SELECT pg_try_advisory_xact_lock({key})")[0]:
            raise BusyError
        # Another run may have committed between this transaction's snapshot and the lock.
        if counter:
            self._allow_deletes(relation)
            last = f"(SELECT max(ctid) FROM {name})"
            connection.execute(f"UPDATE {name} SET {counter} = {counter} WHERE ctid = {last}")
            return
        # Names are looked up in the catalog as it is now, and pg_class is read in the snapshot.
        oid = self._catalog.oid(relation)
        seen = f"SELECT FROM pg_class WHERE oid = {oid}"
        if connection.row(f"SELECT {oid} IS NOT NULL AND NOT EXISTS ({seen})")[0]:
            raise BusyError

    def create(self, output: Output) -> int:
        relation, name = output.relation, self._catalog.qualified(output.relation)
        rows = super().create(output)
        if not relation.is_view:
            self._tables.append(relation)
            self._write(f"ALTER TABLE {name} REPLICA IDENTITY FULL")
            if key := output.looked_up_by:
                (column,) = self._connection.columns(f"SELECT {key} FROM {name}")
                # A B-tree would refuse a text of over 2,700 bytes.
                method = "hash" if column.kind == "text" else "btree"
                self._write(f"CREATE INDEX ON {name} USING {method} ({key})")
        elif view := self._set_aside.pop(name, None):
            self._restore(relation, view)
        return rows

    def _restore(self, relation: Relation, view: _View) -> None:
        name, quoted = self._catalog.qualified(relation), self._text.identifier
        self.limit_readers(relation, [])
        self._set_options(relation, view.options)
        columns = self._definitions(self._catalog.oid(relation))
        for role, privilege, column, is_grantable in view.grants:
            if column is None or column in columns:
                scope = f" ({quoted(column)})" if column else ""
                option = " WITH GRANT OPTION" if is_grantable else ""
                self._write(f"GRANT {privilege}{scope} ON {name} TO {quoted(role)}{option}")
        self._write(f"ALTER VIEW {name} OWNER TO {quoted(view.owner)}")

    def redefine(self, view: Output) -> None:
        relation, name = view.relation, self._catalog.qualified(view.relation)
        options = self._describe(relation).options  # which the statement resets
        self._alter(relation, f"CREATE OR REPLACE VIEW {name} AS\n{view.select}")
        self._set_options(relation, options)
        self.mark(relation)

    def set_aside(self, view: Relation) -> None:
        self._set_aside[self._catalog.qualified(view)] = self._describe(view)
        self.drop(view)

    def _describe(self, view: Relation) -> _View:
        oid = self._catalog.oid(view)
        options, owner = self._connection.row(
            "SELECT array_to_string(reloptions, ', '), pg_get_userbyid(relowner)"
            f" FROM pg_class WHERE oid = {oid}"
        )
        return _View(options, owner, self._connection.rows(_GRANTS.format(oid=oid)))

    def _set_options(self, view: Relation, options: str) -> None:
        if options:
            self._write(f"ALTER VIEW {self._catalog.qualified(view)} SET ({options})")

    def refill(self, output: Output, columns: Sequence[str]) -> int:
        if not output.append:
            self._allow_deletes(output.relation)
        self._tables.append(output.relation)
        return super().refill(output, columns)

    def _allow_deletes(self, table: Relation) -> None:
        schema, name = map(self._text.literal, (table.schema, table.name))
        select = _OBSTACLES.format(oid=self._catalog.oid(table), schema=schema, name=name)
        hides_rows, lacks_identity = self._connection.row(select)
        if hides_rows:
            raise DatabaseError(
                f'Row security on "{table.name}" applies to this role, so a run could not replace'
                " all its rows. Run as its owner, after ALTER TABLE … NO FORCE ROW LEVEL SECURITY."
            )
        if lacks_identity:  # without one, a table that is published takes no UPDATE or DELETE
            self._alter(
                table, f"ALTER TABLE {self._catalog.qualified(table)} REPLICA IDENTITY FULL"
            )

    def reshape(self, output: Output) -> int:
        connection, table, quoted = self._connection, output.relation, self._text.identifier
        name, oid = self._catalog.qualified(table), self._catalog.oid(table)
        model = connection.table_like(output.select)
        old = self._definitions(oid)
        new = self._definitions(f"to_regclass({self._text.literal(model)})")
        dropped = [column for column in old if column not in new]
        retyped = [column for column in new if old.get(column, new[column])[0] != new[column][0]]
        # What a column's end would take with it, or be refused for. An index follows a new type.
        for dependent, column, is_policy in connection.rows(_DEPENDENTS.format(oid=oid)):
            if column in dropped or (is_policy and column in retyped):
                raise InputError(
                    f'This run would break the {dependent}, which needs the column "{column}" as it'
                    " is. Drop that first, or use another name."
                )
        changes = [f"DROP {quoted(column)}" for column in dropped]
        changes += [f"ADD {quoted(each)} {''.join(new[each])}" for each in new if each not in old]
        changes += [
            f"ALTER {quoted(each)} TYPE {''.join(new[each])} USING NULL" for each in retyped
        ]
        self._has_rewritten |= bool(retyped)
        truncate = f"TRUNCATE {name}; " if retyped else ""
        self._alter(table, f"{truncate}ALTER TABLE {name} {', '.join(changes)}")
        return self.refill(output, list(new))

    def _definitions(self, oid: str) -> dict[str, list[str]]:
        """The type and the collation of each column."""
        rows = self._connection.rows(_DEFINITIONS.format(oid=oid))
        return {column: definition for column, *definition in rows}

    def drop(self, relation: Relation) -> None:
        self._alter(relation, f"DROP {relation.kind} {self._catalog.qualified(relation)}")

    def limit_readers(self, relation: Relation, to_those_of: Sequence[Relation]) -> list[str]:
        name, oid = self._catalog.qualified(relation), self._catalog.oid
        oids, revoked = ", ".join(map(oid, to_those_of)), []
        grants = self._connection.rows(_GRANTS.format(oid=oid(relation)))
        for role in sorted({role for role, *_ in grants}):
            reads_all = _READS_ALL.format(role=self._text.literal(role), oids=oids)
            if not (oids and self._connection.row(reads_all)[0]):
                self._write(f"REVOKE ALL ON {name} FROM {self._text.identifier(role)} CASCADE")
                revoked.append(role)
        return revoked

    def guard_rows(self, table: Relation, mark: str) -> None:
        # A policy does nothing until row security is enabled.
        name = self._catalog.qualified(table)
        self._write(f"CREATE POLICY sqlmine_{mark} ON {name} AS RESTRICTIVE USING (NOT {mark})")

    def unguard_rows(self, table: Relation, mark: str) -> None:
        name = self._catalog.qualified(table)
        self._alter(table, f"DROP POLICY IF EXISTS sqlmine_{mark} ON {name}")

    def index_antecedents(self, rules: Relation) -> None:
        dialect = self._connection.sql.dialect
        key, oid = dialect.first_item_hash("antecedent"), self._catalog.oid(rules)
        if not self._connection.rows(_INDEXED.format(oid=oid, expression=self._text.literal(key))):
            self._write(f"CREATE INDEX ON {self._catalog.qualified(rules)} ({key})")

    def commit(self) -> None:
        if self._tables:
            self._connection.check_snapshot()
        for table in self._tables if self._has_rewritten else ():
            self._freeze(table)
        self.roll_back()

    def roll_back(self) -> None:
        self._set_aside, self._tables, self._has_rewritten = {}, [], False

    def _freeze(self, table: Relation) -> None:
        """Makes the rows of a table visible under every snapshot, as only COPY can.

        A column's new type takes the old rows from older snapshots. They get the new result whole.
        """
        connection, name = self._connection, self._catalog.qualified(table)
        with tempfile.TemporaryFile() as rows:
            with connection.copying(f"COPY {name} TO STDOUT") as copy:
                rows.writelines(copy)
            rows.seek(0)
            self._alter(table, f"TRUNCATE {name}")
            with connection.copying(f"COPY {name} FROM STDIN (FREEZE)") as copy:
                shutil.copyfileobj(rows, copy)

    def _alter(self, relation: Relation, statement: str) -> None:
        """Runs a statement that must wait until nobody is reading the relation."""
        connection, deadline = self._connection, None
        (timeout,) = connection.row("SHOW lock_timeout")
        connection.set({"lock_timeout": _ATTEMPT})
        while True:
            try:
                with connection.translating(), connection.connection.transaction():
                    connection.execute(statement)
                return connection.set({"lock_timeout": timeout})
            except LockedError:
                if deadline is None:
                    deadline = time.monotonic() + WAIT_SECONDS
                    logging.getLogger("sqlmine").warning(
                        f'Waiting up to {WAIT_SECONDS:g} s for the readers of "{relation.name}"'
                    )
                if time.monotonic() >= deadline:
                    raise DatabaseError(
                        f'"{relation.name}" must be altered, but another session holds it in an'
                        " open transaction. Nothing was changed. Try again when that has ended."
                    ) from None
