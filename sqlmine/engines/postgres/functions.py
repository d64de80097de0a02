"""Table functions in Postgres. Their bodies are text, so they keep no table from changing."""

from sqlmine.engines.objects import Function, Relation
from sqlmine.engines.postgres.catalog import PostgresCatalog
from sqlmine.engines.postgres.connection import PostgresConnection
from sqlmine.engines.publisher import Publisher
from sqlmine.errors import InputError, StatementError

# Compiling would take longer than a call. The other two fix how a segment is spelled.
_SETTINGS = "SET jit = off SET DateStyle = ISO SET TimeZone = UTC"
_FOUND = """
SELECT oid, CAST(CAST(oid AS regprocedure) AS text) FROM pg_proc
WHERE {is_named} AND obj_description(oid, 'pg_proc') IS NOT DISTINCT FROM {comment}"""
_CALLERS = """
SELECT CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END, is_grantable
FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner)))
WHERE oid = {oid} AND grantee <> proowner"""
_DEPENDENTS = """
SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
WHERE refclassid = 'pg_proc'::regclass AND refobjid = {oid}"""


class FunctionPublisher(Publisher):
    has_functions = True
    _connection: PostgresConnection
    _catalog: PostgresCatalog

    def create_function(self, function: Function) -> bool:
        if is_free := not self._catalog.functions(function.relation):
            self._define(function)
        return is_free

    def _define(self, function: Function) -> None:
        """Replaces a function with the same parameters, which must have the same columns."""
        name, parameters = self._catalog.qualified(function.relation), function.parameters
        types = [each.type or "anyarray" for each in parameters]
        declared = ", ".join(
            f"{each.name} {type}{f' DEFAULT {each.default}' if each.default else ''}"
            for each, type in zip(parameters, types, strict=True)
        )
        columns = self._connection.columns(function.described_by)
        returned = ", ".join(f"{each.name} {each.type}" for each in columns)
        steps = f"RETURN QUERY {function.select};"
        if function.restricted:
            # One statement would need the privileges on all of its tables, read or not.
            tables, select = function.restricted
            condition = self._catalog.may_read_all(tables)
            steps = f"IF {condition} THEN\n{steps}\nELSE\nRETURN QUERY {select};\nEND IF;"
        body = self._text.literal(f"#variable_conflict use_column\nBEGIN\n{steps}\nEND")
        comment = self._text.literal(function.relation.comment)
        self._connection.execute(
            f"CREATE OR REPLACE FUNCTION {name}({declared}) RETURNS TABLE ({returned})\n"
            f"LANGUAGE plpgsql STABLE SECURITY INVOKER ROWS 5 {_SETTINGS} AS {body};\n"
            f"COMMENT ON FUNCTION {name}({', '.join(types)}) IS {comment}"
        )

    def replace_function(self, function: Function, earlier: Relation) -> None:
        connection, quoted = self._connection, self._text.identifier
        oid, _ = self._find(earlier)
        callers = connection.rows(_CALLERS.format(oid=oid))
        try:
            with connection.translating(), connection.connection.transaction():
                self._define(function)
        except StatementError:  # it has other columns
            self.drop_function(earlier)
            self._define(function)
        else:
            if self._find(function.relation)[0] == oid:
                return
            self.drop_function(earlier)
        oid, signature = self._find(function.relation)
        for role, _ in connection.rows(_CALLERS.format(oid=oid)):
            connection.execute(f"REVOKE ALL ON FUNCTION {signature} FROM {quoted(role)}")
        for role, is_grantable in callers:
            option = " WITH GRANT OPTION" if is_grantable else ""
            connection.execute(f"GRANT ALL ON FUNCTION {signature} TO {quoted(role)}{option}")

    def drop_function(self, function: Relation) -> None:
        oid, signature = self._find(function)
        for (dependent,) in self._connection.rows(_DEPENDENTS.format(oid=oid)):
            raise InputError(
                f'This would break the {dependent}, which needs "{function.name}" as it is.'
                " Drop that first, or use another name."
            )
        self._connection.execute(f"DROP FUNCTION {signature}")

    def _find(self, function: Relation) -> tuple[int, str]:
        """The oid and the signature of the function with that name and comment."""
        is_named, comment = self._catalog.is_named(function), self._text.literal(function.comment)
        oid, signature = self._connection.row(_FOUND.format(is_named=is_named, comment=comment))
        return oid, signature
