"""Gives a column of text the type that all of its cells have, if that loses nothing."""

from typing import NamedTuple

from sqlmine.engines import Engine, Table
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.source.uses import Uses

# Each type with the forms of cell that it holds. The first that holds a whole column is taken.
_TYPES = {
    "BIGINT": {"integer"},
    "DATE": {"date"},
    "DECIMAL": {"integer", "decimal"},
    "DOUBLE": {"integer", "decimal", "real"},
    "BOOLEAN": {"boolean"},
    "TIMESTAMP": {"date", "timestamp"},
    "TIMESTAMPTZ": {"instant"},
    "TIME": {"time"},
}
# These have one spelling for each value, so they never make one item or key out of two.
_EXACT_TYPES = ("BIGINT", "DATE")
_NUMBERS = _TYPES["DOUBLE"]
_DATES = {"date", "timestamp", "instant", "formatted"}


class _Form(NamedTuple):
    cells: int
    example: str
    decimals: int


def typed_select(
    reader: Engine, table: Table, texts: list[str], uses: Uses, options: Options, title: str
) -> str:
    """A SELECT of the table's needed columns, with types for those in `texts`."""
    quoted = reader.text.identifier
    texts = [name for name in texts if name not in uses.as_text]
    forms: dict[str, dict[str, _Form]] = {name: {} for name in texts}
    date_format = options.date_format and reader.text.literal(options.date_format)
    if texts:
        point = "," if options.decimal_comma else "."
        select = reader.sql.column_forms(table, list(map(quoted, texts)), point, date_format)
        for place, form, *about in reader.rows(select):
            forms[texts[place]][form] = _Form(*about)
    columns = {name: quoted(name) for name in uses.needed}
    for name, found in forms.items():
        if typed := _typed(quoted(name), found, name in uses.identities, date_format):
            columns[name] = typed
        elif name in uses.amounts:
            _check_not_numbers(f'The column "{name}" of {title}', found, options)
        if not typed and name in uses.compared:
            _check_not_dates(f'The column "{name}" of {title}', found)
    listed = ", ".join(f"{sql} AS {quoted(name)}" for name, sql in columns.items())
    return f"SELECT {listed} FROM {table}"


def _typed(
    column: str, found: dict[str, _Form], is_identity: bool, date_format: str | None
) -> str | None:
    forms = found.keys() - {"missing"}
    if not forms:
        return None
    if forms == {"formatted"}:
        return f"try_strptime({column}, {date_format})"
    for name in _EXACT_TYPES if is_identity else _TYPES:
        if forms <= _TYPES[name]:
            if name in ("DECIMAL", "DOUBLE"):
                column = f"replace({column}, ',', '.')"
            precision = f"(18, {found['decimal'].decimals})" if name == "DECIMAL" else ""
            # Only the words for a missing value fail the cast.
            return f"TRY_CAST({column} AS {name}{precision})"
    return None


def _is_mostly(forms: set[str], found: dict[str, _Form]) -> bool:
    cells = {name: form.cells for name, form in found.items() if name != "missing"}
    return 2 * sum(cells.get(name, 0) for name in forms) > sum(cells.values())


def _check_not_numbers(column: str, found: dict[str, _Form], options: Options) -> None:
    """Numbers that stayed text would each become an item, where ranges were meant."""
    others = sorted(found.keys() - _NUMBERS - {"code", "missing"})
    if others and _is_mostly(_NUMBERS | {"other number"}, found):
        example = found[others[0]].example
        comma = "," in example and not options.decimal_comma
        raise InputError(
            f'{column} holds numbers, but also "{example}". Write plain numbers or leave such cells'
            f" empty{', use --decimal-comma if 1,5 is one and a half' if comma else ''}, or keep"
            " the column as text with --as-text."
        )


def _check_not_dates(column: str, found: dict[str, _Form]) -> None:
    """Dates that stayed text would be compared letter by letter."""
    if _is_mostly(_DATES | {"other date"}, found):
        odd = min(found, key=lambda name: (name in {*_DATES, "missing"}, found[name].cells))
        raise InputError(
            f'{column} holds dates, but "{found[odd].example}" cannot be read as one. Write them'
            " all alike and give their form, such as --date-format %d/%m/%Y, or keep the column as"
            " text with --as-text."
        )
