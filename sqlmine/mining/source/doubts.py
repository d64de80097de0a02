"""Signs that a file or frame is misread. A doubt refuses a first run, and later is a warning."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, compress, pairwise
from typing import NamedTuple

from sqlmine.engines import Column
from sqlmine.mining.source.relation import Reading, as_option

SAMPLE_ROWS = 1000
_FEW, MANY = 4, 20  # fewer rows than these may show a sign by chance
_FLAG = re.compile(r"-?\d+(\.0+)?|t|f|true|false|y|n|yes|no|x|\?|nan?|n/a|", re.IGNORECASE)


class _Seen(NamedTuple):
    """What was read, and its first rows as text where each cell is an item."""

    rows: str
    lines: list[list[str]]  # of --layout baskets
    records: Mapping[Column, Sequence[str]]  # of --columns '*', by column
    key: Column | None  # one of those that tells the rows apart


def doubts_about(reading: Reading, rows: str) -> list[str]:
    engine, options, uses = reading.engine, reading.options, reading.uses
    columns = engine.columns(f"FROM {rows}")
    wide = [each for each in columns if each.name in uses.items - uses.computed]
    lines, records = [], {}
    if reading.skipped_cells is not None:
        found = engine.rows(f"SELECT CAST(items AS TEXT[]) FROM {rows} LIMIT {SAMPLE_ROWS}")
        lines = [items for (items,) in found if items]
    elif options.columns == ("*",) and wide[1:] and all(each.kind != "array" for each in wide):
        found = engine.rows(engine.sql.first_records(rows, reading.quoted(c.name for c in wide)))
        records = dict(zip(wide, zip(*found, strict=True), strict=False))
    key = next((each for each in records if _is_key(each, records[each], each == wide[0])), None)
    basket = f" --basket {as_option(key.name)}" if key and not options.basket else ""
    # These options say how the cells of records are to be read.
    is_settled = options.layout or options.bins or options.as_text
    seen = _Seen(rows, lines, {} if is_settled else records, key)
    return [
        doubt.format(title=reading.title, found=sign, basket=basket, skipped=reading.skipped_cells)
        for find, doubt in _DOUBTS.items()
        if (sign := find(reading, seen))
    ]


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells number their rows: 1, 2, 3 or T100, T200, T300."""
    if len(cells) < _FEW or len({*map(_pattern, cells)}) > 1 or _pattern(cells[0]).count("0") != 1:
        return False
    steps = {b - a for a, b in pairwise(int(re.sub(r"\D", "", cell)[:99]) for cell in cells)}
    return min(steps) > 0 and (len(steps) == 1 or len(cells) >= MANY)


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _is_key(column: Column, cells: Sequence[str], is_first: bool) -> bool:
    is_unique = len({*cells} - {""}) == len(cells) >= (_FEW if is_first else MANY)
    is_name = is_first and column.kind in ("text", "date", "timestamp", "uuid")
    return is_unique and (is_name or (column.kind == "integer" and counts_up(cells)))


def _lost_digits(reading: Reading, seen: _Seen) -> str | None:
    engine, uses = reading.engine, reading.uses
    for column in engine.columns(f"FROM {seen.rows}"):
        is_exact = column.name in {*uses.identities, *uses.listed, reading.basket_column}
        if is_exact and not (column.kind == "text" and column.name in uses.as_text):
            name = engine.text.identifier(column.name)
            if engine.rows(engine.sql.rounded_number(seen.rows, name, column, SAMPLE_ROWS)):
                return as_option(column.name)
    return None


def _filled_once(reading: Reading, seen: _Seen) -> tuple[str, str, str] | None:
    """A column that is filled once a basket, all those to fill down, and any other remedy."""
    engine, options, uses = reading.engine, reading.options, reading.uses
    keys, fields = sorted(uses.keys), sorted(uses.of_basket - uses.keys - uses.filled_down)
    tests_keys = options.item and uses.keys - uses.filled_down and not uses.keys & uses.compared
    about = reading.quoted(keys), reading.quoted(fields), bool(tests_keys)

    def found_in(rows: str, enough: int) -> list[str]:
        return [*compress(keys + fields, engine.row(engine.sql.filled_once(rows, *about, enough)))]

    # The first rows clear most files, and the others are then searched in full.
    sample = f"(FROM {seen.rows} LIMIT {SAMPLE_ROWS})"
    is_suspect = keys and (options.item or options.items) and found_in(sample, 0)
    if not (is_suspect and (found := found_in(seen.rows, _FEW + 1))):
        return None
    has_key = shlex.quote(f"{reading.users_sql.identifier(found[0])} IS NOT NULL")
    other = f" If they belong to no basket, use --where {has_key}." if found[0] in keys else ""
    return found[0], as_option(*sorted(uses.filled_down - {*found}), *found), other


def _matrix_of_records(reading: Reading, seen: _Seen) -> bool:
    kinds = {column.name: column.kind for column in seen.records if column != seen.key}
    cells = {cell for column in seen.records.keys() - {seen.key} for cell in seen.records[column]}
    if len(kinds) < 2 or {*kinds.values()} == {"boolean"} or not all(map(_FLAG.fullmatch, cells)):
        return False
    select = reading.engine.sql.is_matrix(seen.rows, reading.quoted(kinds), [*kinds.values()])
    return bool(reading.engine.row(select)[0])


def _padded_lists(reading: Reading, seen: _Seen) -> bool:
    """Whether rows of several lengths, none with a value twice, share values among columns."""
    rows = [*zip(*seen.records.values(), strict=True)]
    lists = [row[: len({*row} - {""})] for row in rows]
    first, later = {row[0] for row in rows if row[0]}, {cell for row in lists for cell in row[1:]}
    return (
        len({*map(len, lists)}) > 1
        and lists == [tuple(filter(None, row)) for row in rows]
        and 3 * len(first & later) >= len(first)
        and not all(map(str.isdigit, first & later))
    )


def _key_among_records(reading: Reading, seen: _Seen) -> str | None:
    """A key would be in every basket of a matrix, and one of numbers would be cut into ranges."""
    is_ranged = seen.key and seen.key.kind == "integer" and seen.records
    return as_option(seen.key.name) if seen.key and (reading.options.layout or is_ranged) else None


def _matrix_of_lines(reading: Reading, seen: _Seen) -> bool:
    """Whether the cells are flags, or numbers that come twice in a line, as items hardly do."""
    header, *rows = seen.lines or [[]]
    if len(rows) < 2 or not all(_FLAG.fullmatch(cell) for row in rows for cell in row[1:]):
        return False
    repeating, cells = sum(len({*row}) < len(row) for row in rows), {*chain(*rows)}
    if header[1:] and not any(map(_FLAG.fullmatch, header[1:])):  # these name the columns
        return bool(repeating) or "0" in cells or all(map(_FLAG.fullmatch, cells))
    return 2 * repeating > len(rows) and (len({*map(len, seen.lines)}) == 1 or len(cells) <= 2)


def _keys_before_items(reading: Reading, seen: _Seen) -> tuple[str, int] | None:
    """Cells that start each line and number it, count its items or look unlike items."""
    lines, count = seen.lines, 0
    last = Counter(_pattern(line[-1]) for line in lines if line[1:])
    columns = zip(*lines, strict=False) if last and len(lines) >= _FEW else ()
    for place, cells in enumerate(columns, 1):
        pattern, *others = {*map(_pattern, cells[1:])}  # the first line may be a header
        is_number = not others and "0" in pattern and "=" not in pattern
        is_unlike = is_number and place == count + 1 and 10 * last[pattern] <= len(lines)
        is_count = len({*cells}) > 2 and cells == tuple(str(len(line) - place) for line in lines)
        count = place if is_unlike or is_count or (place == 1 and counts_up(cells)) else count
    return (" ".join(lines[-1][:count]), count + (reading.skipped_cells or 0)) if count else None


def _unsplit_lines(reading: Reading, seen: _Seen) -> str | None:
    """A line that may hold several items, where no line was split."""
    is_guessed = reading.cut_column and not (reading.options.separator or reading.skipped_cells)
    if not (is_guessed and reading.options.layout) or any(line[1:] for line in seen.lines):
        return None
    return next((item[:40] for (item,) in seen.lines if re.search("[ ,;]", item)), None)


# Each sign, with the cause and the remedy. {found} is what the sign gives.
_DOUBTS: dict[Callable[[Reading, _Seen], object], str] = {
    _lost_digits: (
        "The column {found} of {title} holds numbers that are too long for a float, or that a"
        " spreadsheet cut short, so several would become one. Save them in full, as integers or"
        " text, in every file. In JSON or text, --as-text {found} takes them as they are written."
    ),
    _filled_once: (
        'In {title}, "{found[0]}" is filled only on the first line of a basket, so the other lines'
        " would be lost. Use --fill-down {found[1]} to give them the value above.{found[2]}"
    ),
    _matrix_of_records: (
        "Every column of {title} holds flags or quantities, so rules would be about what is absent"
        " too. If each column is an item, use --layout matrix{basket}. For an item of each value,"
        " use --as-text '*', or for ranges of numbers, --bins 4."
    ),
    _padded_lists: (
        "The columns of {title} hold the same items in any order. Use --layout baskets in place of"
        " --columns, with --skip-rows 1 if there is a header. For column=value, use --as-text '*'."
    ),
    _key_among_records: (
        "The column {found} of {title} has another value in each row, so it is a key and no item."
        " Use --basket {found}, or list the items' columns in --columns."
    ),
    _matrix_of_lines: (
        "The lines of {title} hold flags or quantities, not items. If each column is an item, use"
        " --layout matrix, with --no-header if the first line does not name them. If the cells are"
        " items, use --skip-columns {skipped}."
    ),
    _unsplit_lines: (
        'No line of {title} has two items, and one is "{found}". Say what stands between items,'
        " such as --separator space. If each line is one quoted list, use --no-header"
        " --items column1 --split ',' in place of --layout."
    ),
    _keys_before_items: (
        'The lines of {title} start with keys or counts, such as "{found[0]}". Use --skip-columns'
        " {found[1]} to leave them out, or --skip-columns {skipped} if they are items. If a basket"
        " has several lines, use --basket and --item in place of --layout."
    ),
}
