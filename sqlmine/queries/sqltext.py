"""Identifiers, literals and the checks on SQL that users write."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError, SqlglotError

from sqlmine.errors import InputError
from sqlmine.passwords import MASK, is_masked, scrubbed_of_sql

# Gives the SQL for a table, from the parts of its name. None leaves the name as it was written.
Resolve = Callable[[list[str]], str | None]

_WRITES = (exp.DML, exp.DDL, exp.Into, exp.Command, exp.Lock, exp.NextValueFor)
_WRITING_FUNCTIONS = re.compile(
    r"nextval|setval|set_config|query|checkpoint|force_checkpoint|lo_\w+|dblink\w*"
    r"|pg_(terminate|cancel|advisory|try_advisory|reload|drop|create)_\w+"
)
_NAME_PART = r'"(?:[^"]|"")+"|[^.]+'


@dataclass(frozen=True)
class SqlText:
    dialect: Dialect

    def identifier(self, *parts: str) -> str:
        """A quoted name, qualified if it has several parts."""
        return ".".join(exp.to_identifier(part, quoted=True).sql(self.dialect) for part in parts)

    def literal(self, value: object) -> str:
        return exp.convert(value).sql(self.dialect)

    def name_parts(self, name: str) -> list[str]:
        """Splits `schema.table`. Plain words get the case that the engine would give them."""
        if not re.fullmatch(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART}))*", name):
            return [name]
        return [self._name_part(part) for part in re.findall(_NAME_PART, name)]

    def _name_part(self, part: str) -> str:
        if len(part) > 2 and part[0] == part[-1] == '"':
            return part[1:-1].replace('""', '"')
        folds = self.dialect.case_sensitive("A") and part.isascii() and part.isidentifier()
        return part.lower() if folds else part

    def query(self, sql: str, what: str, resolve: Resolve) -> str:
        """A user's SELECT, checked to only read, in parentheses."""
        tree, sql = self._parse(sql, what, None)
        if not isinstance(tree, exp.Query | exp.Values):
            raise InputError(f"{what} must be a SELECT: sqlmine only reads its source.")
        return f"(\n{self._resolved(sql, tree, resolve)}\n)"

    def expression(self, sql: str, what: str, resolve: Resolve) -> str:
        """A user's condition or value, checked to only read, in parentheses."""
        tree, sql = self._parse(sql, what, exp.Condition)
        sql = self._resolved(sql, tree, resolve)
        return f"(\n{sql}\n)" if "--" in sql else f"({sql})"

    def _resolved(self, sql: str, tree: exp.Expr, resolve: Resolve) -> str:
        """The SQL with the names of its tables replaced where `resolve` gives another."""
        own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
        replacements = {}
        for table in tree.find_all(exp.Table):
            parts = table.parts
            is_named = all(isinstance(part, exp.Identifier) and part.meta for part in parts)
            if parts and is_named and (table.db or table.name.lower() not in own):
                names = [self.dialect.normalize_identifier(part.copy()).name for part in parts]
                replacements[parts[0].meta["start"], parts[-1].meta["end"] + 1] = resolve(names)
        for (start, end), name in sorted(replacements.items(), reverse=True):
            sql = sql[:start] + (name or sql[start:end]) + sql[end:]
        return sql

    def _parse(self, sql: str, what: str, into: type[exp.Expr] | None) -> tuple[exp.Expr, str]:
        if is_masked(sql):
            raise InputError(
                f"{what} has {MASK} for a password, which is not stored with a result. Give it"
                " again in full (refresh takes a query as --source, and in Python any option), or"
                " keep the password in the database, behind a view."
            )
        try:
            tokens = self.dialect.tokenize(sql)
            while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
                sql = sql[: tokens.pop().start]
            if not tokens or any(token.token_type == TokenType.SEMICOLON for token in tokens):
                raise InputError(f"{what} must be one piece of SQL, without a semicolon.")
            tree = sqlglot.parse_one(sql, read=self.dialect, into=into)
        except SqlglotError as error:
            near = error.errors[0].get("highlight") if isinstance(error, ParseError) else None
            hint = f' near "{scrubbed_of_sql(near, sql)}"' if near else ""
            raise InputError(f"{what} is not valid SQL{hint}. Check its syntax.") from None
        if tree.find(*_WRITES):
            raise InputError(f"{what} must only read, but it would change the database.")
        for call in tree.find_all(exp.Anonymous):
            if _WRITING_FUNCTIONS.fullmatch(call.name.lower()):
                raise InputError(
                    f"{what} must only read, but {call.name}() can change a database. If it only"
                    " reads here, put it in a view."
                )
        return tree, sql

    def names_in(self, expression: str, as_numbers: bool = False) -> set[str]:
        """The names in an expression, in lower case, or only those that stand for numbers."""
        try:
            found = sqlglot.parse_one(expression, read=self.dialect).find_all(exp.Identifier)
        except SqlglotError:
            return set()
        return {each.name.lower() for each in found if not as_numbers or _is_number(each)}

    def quoted_in(self, query: str) -> list[str]:
        """The strings and quoted names of a query. One that is not valid has none."""
        try:
            tokens = self.dialect.tokenize(query)
        except SqlglotError:
            return []
        quoted = ("STRING", "IDENTIFIER")  # E'…' is a BYTE_STRING, and so on
        return [each.text for each in tokens if each.token_type.name.endswith(quoted)]

    def element_fields(self, type_name: str) -> list[str] | None:
        """The fields that an array's type names for its elements. None if it is text or JSON."""
        if not re.fullmatch(r"(?is)(?!jsonb?\[).*\[\d*\]|array<.*", type_name):
            return None
        if "struct" not in type_name.lower():
            return []
        element = exp.DataType.build(type_name, self.dialect, udt=True).expressions[0]
        return [field.name for field in element.expressions]

    def from_first_bracket(self, statement: str) -> str:
        tokens = self.dialect.tokenize(statement)
        return statement[next(t.start for t in tokens if t.token_type == TokenType.L_PAREN) :]

    def tables_read(self, statement: str) -> set[tuple[str, str]]:
        """The (schema, name) of what a view's definition may read. The schema may be empty.

        It goes by tokens, since sqlglot cannot parse every view as an engine writes it back.
        """
        opening = (TokenType.FROM, TokenType.JOIN, TokenType.COMMA)
        names: list[list[str]] = []
        before, is_name = None, False
        for token in self.dialect.tokenize(statement):
            kind = token.token_type
            if kind == TokenType.L_PAREN:
                continue
            if before in opening:
                is_name = kind != TokenType.STRING
                names += [["", token.text]] if is_name else []
            elif is_name and before == TokenType.DOT:
                names[-1].append(token.text)
            elif kind != TokenType.DOT:
                is_name = False
            before = kind
        return {(name[-2], name[-1]) for name in names}


def _is_number(name: exp.Identifier) -> bool:
    around = name.find_ancestor(exp.Binary, exp.Func, exp.Between, exp.In, exp.Neg)
    if isinstance(around, exp.Predicate | exp.Coalesce):
        return any(each.is_number for each in around.iter_expressions())
    return isinstance(around, exp.Mul | exp.Div | exp.Add | exp.Sub | exp.Neg | exp.Abs | exp.Round)
