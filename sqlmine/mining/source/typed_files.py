"""Parquet and JSON, whose values have types of their own."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from sqlmine.errors import InputError
from sqlmine.mining.source.column_types import typed_rows
from sqlmine.mining.source.relation import Reading
from sqlmine.mining.source.uses import layout_columns, matching
from sqlmine.queries import Query

# What DuckDB makes of JSON strings by guessing, and of values of mixed types.
_GUESSED = r"(DATE|TIME[A-Z ]*|UUID|JSON)(\[\])?"
# What a table format keeps beside its files.
_TABLE_FORMATS = {"_delta_log": "Delta", "metadata/*.metadata.json": "Iceberg", ".hoodie": "Hudi"}


def read_parquet(reading: Reading, paths: list[Path], folders: Sequence[Path]) -> Query:
    """`folders` are those around the files, unless the user named a single file."""
    reading.doubts += [
        f"{folder} is a table in the format {name}, whose files also hold rows that were"
        " deleted. Export it to Parquet, or let the database read it in a SELECT."
        for folder in folders
        for sign, name in _TABLE_FORMATS.items()
        if any(folder.glob(sign))
    ]
    engine = reading.engine
    literal, quoted = engine.text.literal, engine.text.identifier
    files = literal([glob.escape(str(path)) for path in paths])
    scan = f"read_parquet({files}, union_by_name = true"
    types = {column.name: column.type for column in engine.columns(f"FROM {scan})")}
    # In a file that lacked one, a key or an item would silently be NULL.
    for wanted in layout_columns(reading.options):
        for name in matching(wanted, list(types)):
            for (file,) in engine.rows(engine.sql.parquet_file_without(files, literal(name))):
                raise InputError(f'{Path(file).name} has no column "{name}". Narrow the pattern.')
    needed = reading.choose(list(types)).needed
    columns = {name: name for name in map(quoted, needed)}
    # DuckDB lets a folder such as product=all replace the file's own column.
    in_folders = {part.partition("=")[0].lower() for part in paths[0].parent.parts if "=" in part}
    bare = f"{scan}, hive_partitioning = false, filename = 'sqlmine_file'"
    own = {each.name.lower() for each in engine.columns(f"FROM {bare})")} if in_folders else set()
    if own & in_folders:
        scan = bare
        for name in (name for name in needed if name.lower() not in own):
            columns[quoted(name)] = engine.sql.folder_value(literal(re.escape(name)), types[name])
    return engine.sql.select_columns(Query.table(f"{scan})"), columns).subquery


def read_json(reading: Reading, paths: list[Path], form: str) -> Query:
    engine, literal = reading.engine, reading.engine.text.literal
    scan = f"read_json({literal([glob.escape(str(path)) for path in paths])}, format = '{form}'"
    columns = engine.columns(
        f"SELECT * FROM {scan}, sample_size = -1, maximum_sample_files = -1,"
        " field_appearance_threshold = 0, map_inference_threshold = -1)"
    )
    uses = reading.choose([column.name for column in columns])
    found = {column.name: column.type for column in columns if column.name in uses.needed}
    types = {name: re.sub(rf"^{_GUESSED}$", r"VARCHAR\2", each) for name, each in found.items()}
    for name in types.keys() & uses.as_text:
        types[name] = re.sub("^DOUBLE", "VARCHAR", types[name])
    if list(types) == ["json"] and columns[0].kind == "array":  # lines that are not objects
        reading.basket_column = "json"
    listed = ", ".join(f"{literal(name)}: {literal(each)}" for name, each in types.items())
    records = literal("false" if reading.basket_column else "true")
    select = f"FROM {scan}, records = {records}, columns = {{{listed}}})"
    rows = engine.scratch("json", Query.table(select))
    # A string stays one unless the run computes with it.
    computed = uses.compared | (uses.amounts - uses.items)
    texts = [name for name in types if name in computed or found[name] != "VARCHAR"]
    return typed_rows(reading, rows, [name for name in texts if types[name] == "VARCHAR"], False)
