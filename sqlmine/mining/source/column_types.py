"""Gives a column of text the type that all of its cells have, if that loses nothing."""

import re
import shlex
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from sqlmine.errors import InputError
from sqlmine.mining.source.relation import Reading
from sqlmine.queries import Query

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
_CLOCKS = (" %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_TIMES = ("", *_CLOCKS, *(f",{clock}" for clock in _CLOCKS), "T%H:%M:%S")
_POINTS = {",": "--decimal-comma if 1,5 is one and a half", ".": "--decimal-point if 1.5 is"}


class _Texts(NamedTuple):
    """A column of text. The macro column_forms explains the fields from `forms` on."""

    name: str
    sql: str  # gives a tidy cell
    distinct: str  # a subquery with each `cell` once
    forms: list[str]
    mostly: str | None
    example: str
    currency: str
    decimals: dict[str, int]


def typed_rows(reading: Reading, rows: Query, names: list[str], tidies: bool = True) -> Query:
    """The rows, with types for these columns of text. Only their distinct cells are looked at."""
    engine, options, uses = reading.engine, reading.options, reading.uses
    columns, point = reading.quoted(names), "," if options.decimal_comma else "."
    cells = engine.scratch("texts", engine.sql.distinct_texts(rows, columns, tidies))
    items = [place for place, name in enumerate(names) if name in uses.items and not options.layout]
    note_lookalikes(reading, f"FROM {cells} WHERE name IN {items}")
    typed, values = [name not in uses.untyped for name in names], {}
    given = options.date_format and engine.text.literal(options.date_format)
    for place, is_untidy, *found in engine.rows(
        engine.sql.column_forms(cells, typed, point, given)
    ):
        column = columns[place]
        tidy = engine.sql.tidy_cell(column) if is_untidy else column
        texts = _Texts(names[place], tidy, f"(FROM {cells} WHERE name = {place})", *found)
        value = _value(reading, texts) if typed[place] else None
        if value or is_untidy:
            values[column] = value or tidy
        if "failure" in texts.forms:
            reading.doubt_formula(texts.name, "#REF! or the like")
    engine.discard(cells)
    return reading.rewritten(rows, engine.sql.with_values(rows, values)) if values else rows


def note_lookalikes(reading: Reading, cells: str) -> None:
    """Only the user knows whether two spellings are one item, so they are pointed out."""
    for one, other in reading.engine.rows(reading.engine.sql.lookalikes(cells)):
        reading.notes.append(f'"{one}" and "{other}" look alike, but are counted as two items.')


def _value(reading: Reading, texts: _Texts) -> str | None:
    """The SQL that converts a cell, or None if the column stays text."""
    name, options, uses, sql = texts.name, reading.options, reading.uses, reading.engine.sql
    if not (forms := set(texts.forms) - {"missing"}):
        is_number = name in uses.computed or (name in uses.amounts and not texts.forms)
        return "CAST(NULL AS BIGINT)" if is_number else None
    # These two have one spelling for each value, so they never make one item or key out of two.
    for kind in ("BIGINT", "DATE") if name in uses.exact else _TYPES:
        if forms <= _TYPES[kind]:
            return sql.plain_value(texts.sql, kind, max(texts.decimals.values()))
    # As text, dates would compare letter by letter, and each amount would be an item.
    if forms == {"formatted"} or (texts.mostly == "dates" and name in uses.compared):
        return _date_value(reading, texts)
    is_amount = name in uses.amounts and (texts.mostly == "numbers" or name in uses.computed)
    if not is_amount or forms <= _TYPES["DOUBLE"] | {"code"}:
        return None
    ways = {
        _POINTS[point]: sql.written_amount(texts.sql, point, texts.decimals[point], texts.currency)
        for point in ("," if options.decimal_comma else "." if options.decimal_point else ",.")
    }
    return _only_way(reading, texts, ways)


def _date_value(reading: Reading, texts: _Texts) -> str | None:
    given = reading.options.date_format
    ways = dict(_as_date(reading, texts, formats) for formats in _orders(texts.example))
    if not given:
        return _only_way(reading, texts, ways)
    option, value = _as_date(reading, texts, [given])
    is_fit, misfit = _fitting(reading, texts, {option: value})
    if is_fit:
        return value
    others = " or ".join(_fitting(reading, texts, ways)[0])
    raise InputError(
        f'The column "{texts.name}" of {reading.title} holds dates, but "{misfit}" does not fit'
        f" {option}. {f'Use {others}' if others else 'Write them all alike'}, or keep the column"
        " as text with --as-text."
    )


def _fitting(reading: Reading, texts: _Texts, ways: Mapping[str, str]) -> tuple[list[str], str]:
    """The options whose SQL fits the whole column, and a cell that the closest does not fit."""
    engine, (column,) = reading.engine, reading.quoted([texts.name])
    tried = [engine.row(engine.sql.misfits(texts.distinct, column, way)) for way in ways.values()]
    # Two ways that give the same values are one.
    fitting = {values: way for way, (bad, _, values) in zip(ways, tried, strict=True) if not bad}
    return [*fitting.values()], "" if fitting else min(tried)[1]


def _only_way(reading: Reading, texts: _Texts, ways: Mapping[str, str]) -> str | None:
    """The SQL of the one way that fits a whole column. Each is under the option that chooses it."""
    fitting, misfit = _fitting(reading, texts, ways)
    if len(fitting) == 1:
        return ways[fitting[0]]
    start = f'The column "{texts.name}" of {reading.title} holds {texts.mostly or "numbers"}'
    if fitting:
        doubt = f'{start} such as "{texts.example}", which can be read in several ways.'
        raise InputError(f"{doubt} Use {', or '.join(fitting)}.")
    if not texts.mostly:
        return None
    is_needed = texts.mostly == "numbers" and texts.name in reading.uses.computed
    keep = "" if is_needed else ", or keep the column as text with --as-text"
    remedy = f"Write them all alike, or leave such cells empty{keep}."
    raise InputError(f'{start}, but also "{misfit}". {remedy}')


def _as_date(reading: Reading, texts: _Texts, formats: list[str]) -> tuple[str, str]:
    """The option and the SQL that read dates in those of the formats that the column needs."""
    engine, literal = reading.engine, reading.engine.text.literal
    (used,) = engine.row(engine.sql.formats_in_use(texts.distinct, [*map(literal, formats)]))
    value = f"try_strptime({texts.sql}, {literal(used)})"
    has_time = re.search("%-?[HIMSTXc]", "".join(used))
    return f"--date-format {shlex.quote(used[0])}", value if has_time else f"CAST({value} AS DATE)"


def _orders(date: str) -> list[list[str]]:
    """For each order that day, month and year may have in such a date, the formats to try."""
    if not (parts := re.match(r"(\w+)(\W+)(\w+)(\W+)(\d+)", date)):
        return [["%Y-%m-%d"]]
    first, before, middle, after, last = parts.groups()
    orders = ["ymd"] if re.fullmatch(r"\d{4}", first) else ["dmy", "mdy"]
    orders += ["ymd"] if len(first) == len(last) == 2 and middle.isdigit() else []
    # %y comes first, since %Y would take 25 for the year 25.
    codes = {"d": "d", "m": "m" if (first + middle).isdigit() else "bB", "y": "yY"}
    return [
        [f"%{a}{before}%{b}{after}%{c}{time}" for time, a, b, c in product(_TIMES, *choices)]
        for choices in ([codes[part] for part in order] for order in orders)
    ]
