"""Gives a column of text the type that all of its cells have, if that loses nothing."""

import re
import shlex
from typing import NamedTuple

from sqlmine.engines import Engine, Table
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.source.uses import Uses

# The other forms never give a type: "code" (digits such as 007), "other number" (1,234 or $5),
# "other date" (31/01/2024) and "text". "missing" (NA) is NULL in a column that has a type.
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
    point = "," if options.decimal_comma else "."
    forms = _forms(reader, table, texts, point, None)
    dated = forms
    if options.date_format:
        # An order number may happen to fit %Y%m%d, which does not make its column one of dates.
        dated = _forms(reader, table, texts, point, options.date_format)
        forms |= {name: found for name, found in dated.items() if _is_mostly({"formatted"}, found)}
    columns = {name: quoted(name) for name in uses.needed}
    for name, found in forms.items():
        known = found.keys() - {"missing"}
        if known == {"formatted"}:
            columns[name] = _parsed_date(reader, quoted(name), str(options.date_format))
        elif not found and name in uses.amounts:
            columns[name] = "CAST(NULL AS BIGINT)"
        elif known and (typed := _typed(quoted(name), found, name in uses.identities)):
            columns[name] = typed
        else:
            if name in uses.amounts:
                _check_not_numbers(f'The column "{name}" of {title}', found, options)
            if name in uses.compared:
                _check_not_dates(f'The column "{name}" of {title}', dated[name], options)
    listed = ", ".join(f"{sql} AS {quoted(name)}" for name, sql in columns.items())
    return f"SELECT {listed} FROM {table}"


def lookalike_notes(reader: Engine, cells: str) -> list[str]:
    """Only the user knows whether two spellings are one item, so they are pointed out."""
    return [
        f'"{one}" and "{other}" look alike, but are counted as two items.'
        for one, other in reader.rows(reader.sql.lookalikes(cells))
    ]


def _forms(
    reader: Engine, table: Table, names: list[str], point: str, date_format: str | None
) -> dict[str, dict[str, _Form]]:
    forms: dict[str, dict[str, _Form]] = {name: {} for name in names}
    if names:
        columns = [reader.text.identifier(name) for name in names]
        select = reader.sql.column_forms(
            table, columns, point, date_format and reader.text.literal(date_format)
        )
        for place, form, *about in reader.rows(select):
            forms[names[place]][form] = _Form(*about)
    return forms


def _parsed_date(reader: Engine, column: str, date_format: str) -> str:
    parsed = f"try_strptime({column}, {reader.text.literal(date_format)})"
    return parsed if re.search("%-?[HIMSTXc]", date_format) else f"CAST({parsed} AS DATE)"


def _typed(column: str, found: dict[str, _Form], is_identity: bool) -> str | None:
    for name in _EXACT_TYPES if is_identity else _TYPES:
        if found.keys() - {"missing"} <= _TYPES[name]:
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


def _check_not_dates(column: str, found: dict[str, _Form], options: Options) -> None:
    """Dates that stayed text would be compared letter by letter."""
    if _is_mostly(_DATES | {"other date"}, found):
        odd = min(found, key=lambda name: (name in {*_DATES, "missing"}, found[name].cells))
        example, given = found[odd].example, options.date_format
        fault = f"does not fit --date-format {given}" if given else "cannot be read as one"
        likely = _likely_format(example)
        such_as = f"such as --date-format {shlex.quote(likely)}"
        if likely == given:
            such_as = "with day and month in their order"
        raise InputError(
            f'{column} holds dates, but "{example}" {fault}. Write them all alike and give their'
            f" form, {such_as}, or keep the column as text with --as-text."
        )


def _likely_format(date: str) -> str:
    """A format with the separators of a date. The day comes first, unless it cannot."""
    parts = re.fullmatch(r"(\d+)(\W+)(\d+|[A-Za-z]{3})(\W+)(\d+)(.*)", date.strip())
    if not parts:
        return "%d/%m/%Y"
    first, before, middle, after, last, time = parts.groups()
    month, year = "%m" if middle.isdigit() else "%b", "%y" if len(last) == 2 else "%Y"
    if len(first) == 4:
        codes = ("%Y", month, "%d")
    elif middle.isdigit() and int(middle) > 12:
        codes = (month, "%d", year)
    else:
        codes = ("%d", month, year)
    time, is_half_day = re.subn("(?i)[ap]m", "%p", time)
    for code in ("%I" if is_half_day else "%H", "%M", "%S", "%f"):
        time = re.sub(r"\d+", code, time, count=1)
    return f"{codes[0]}{before}{codes[1]}{after}{codes[2]}{time}"
