"""Files as sources. DuckDB reads them, and passes the rows on if the run is elsewhere."""

import glob
import os
import re
from dataclasses import replace
from pathlib import Path

from sqlmine.engines import Engine
from sqlmine.errors import InputError, StatementError
from sqlmine.options import Options
from sqlmine.source.column_types import typed_select
from sqlmine.source.relation import Contents, Source
from sqlmine.source.uses import Uses, layout_columns, matching

_FORMATS = {
    **dict.fromkeys((".csv", ".txt", ".basket"), "text"),
    **dict.fromkeys((".tsv", ".tab"), "tabs"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson"), "json lines"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "workbook"),
    ".json": "json",
    ".dat": "fimi",
}
_MAY_BE_TABLE = re.compile(r'(\w+\.)+(basket|tab)|(.*\.)?".*"', re.IGNORECASE | re.DOTALL)
_WILDCARDS = r"[*?]+|\[.*?\]"
# What DuckDB makes of JSON strings by guessing, and of values of mixed types.
_GUESSED = r"(DATE|TIME[A-Z ]*|UUID|JSON)(\[\])?"


def is_file_name(source: str, folder: Path = Path()) -> bool:
    """Whether a source that is no query names files. Only `folder` can tell for shop.basket."""
    if _MAY_BE_TABLE.fullmatch(source):
        return os.path.isfile(folder / source)  # noqa: PTH113
    return _format(Path(source)) is not None or "/" in source


def open_file(engine: Engine, path: Path, options: Options) -> Source:
    """A file, the files of a glob, or the Parquet files under a folder."""
    path = path.expanduser().absolute()
    paths = _expand(path)
    with engine.file_reader() as reader:
        try:
            contents = _read(reader, paths, options, path.name)
            if reader is not engine:
                sql = engine.load("file", reader.stream(contents.select)).name
            elif contents.staged:
                sql = engine.scratch("file", contents.select).name
                engine.discard(contents.staged)
            else:
                sql = f"({contents.select})"
        except StatementError as error:
            raise InputError(f"Cannot read {path.name}: {error}") from None
        is_table = reader is not engine or contents.staged is not None
    return replace(
        Source.describe(engine, sql, path.name, _result_name(path), str(path), is_table=is_table),
        basket_column=contents.basket_column,
        notes=contents.notes,
        all_names=contents.all_names,
    )


def _without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _format(path: Path) -> str | None:
    return _FORMATS.get(_without_gz(path).suffix.lower())


def _result_name(path: Path) -> str:
    names = [_without_gz(path).stem, *(folder.name for folder in path.parents)]
    if not path.exists():
        names = [re.sub(_WILDCARDS, "", name).strip("_-. ") for name in names]
    return next(filter(None, names), "files")


def _expand(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        found = list(path.rglob("*.parquet"))
    else:
        folder = next(parent for parent in path.parents if parent.is_dir())
        names = glob.glob(str(path.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
        found = [folder / name for name in names]
    if files := sorted(each for each in found if each.is_file()):
        return files
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name its files, as in '{path.name}/*.csv'.")
    raise InputError(f"There is no file {path}. Check the path.")


def _read(reader: Engine, paths: list[Path], options: Options, title: str) -> Contents:
    if len(paths) == 1 and not paths[0].stat().st_size:
        raise InputError(f"{paths[0].name} is empty. Check the file.")
    kind = _format(paths[0]) or ("text" if options.layout or options.separator else None)
    if kind is None:
        raise InputError(
            f"Cannot tell how to read {paths[0].name}. Give it one of the endings"
            f" {', '.join(sorted(_FORMATS))}, or for text, name its --separator."
        )
    if other := next((path for path in paths if _format(path) != _format(paths[0])), None):
        raise InputError(
            f"{paths[0].name} and {other.name} are of different types. Narrow the pattern."
        )
    # DuckDB would expand the names again.
    listed = ", ".join(reader.text.literal(glob.escape(str(path))) for path in paths)
    if kind == "parquet":
        return _read_parquet(reader, f"[{listed}]", options)
    if kind in ("json", "json lines"):
        return _read_json(reader, f"[{listed}]", kind, options, title)
    return _read_cells(reader, paths, kind, options, title)


def _read_parquet(reader: Engine, files: str, options: Options) -> Contents:
    scan = f"read_parquet({files}, union_by_name = true)"
    names = [column.name for column in reader.columns(f"SELECT * FROM {scan}")]
    # In a file that lacked one, a key or an item would silently be NULL.
    for wanted in layout_columns(options):
        for name in matching(wanted, names):
            for (file,) in reader.rows(
                reader.sql.parquet_file_without(files, reader.text.literal(name))
            ):
                raise InputError(f'{Path(file).name} has no column "{name}". Narrow the pattern.')
    needed = map(reader.text.identifier, Uses.of(options, names).needed)
    return Contents(f"SELECT {', '.join(needed)} FROM {scan}", all_names=names)


def _read_json(reader: Engine, files: str, kind: str, options: Options, title: str) -> Contents:
    literal = reader.text.literal
    scan = f"read_json({files}, format = '{'auto' if kind == 'json' else 'newline_delimited'}'"
    columns = reader.columns(
        f"SELECT * FROM {scan}, sample_size = -1, maximum_sample_files = -1,"
        " field_appearance_threshold = 0, map_inference_threshold = -1)"
    )
    names = [column.name for column in columns]
    uses = Uses.of(options, names)
    found = {column.name: column.type for column in columns if column.name in uses.needed}
    types = {
        name: re.sub(rf"^{_GUESSED}$", r"VARCHAR\2", type_name) for name, type_name in found.items()
    }
    # DuckDB's name for lines that are not objects.
    are_arrays = list(types) == ["json"] and columns[0].kind == "array"
    listed = ", ".join(f"{literal(name)}: {literal(each)}" for name, each in types.items())
    records = literal(str(not are_arrays).lower())
    table = reader.scratch("json", f"FROM {scan}, records = {records}, columns = {{{listed}}})")
    # JSON has types of its own, so a string stays one unless the run computes with it.
    computed = uses.compared | (uses.amounts - uses.items)
    texts = [
        name
        for name, each in types.items()
        if each == "VARCHAR" and (found[name] != each or name in computed)
    ]
    select = typed_select(reader, table, texts, uses, options, title)
    return Contents(select, table, "json" if are_arrays else None, all_names=names)


def _read_cells(
    reader: Engine, paths: list[Path], kind: str, options: Options, title: str
) -> Contents:
    # These import Arrow, which other sources need not wait for.
    from sqlmine.source.basket_files import read_baskets
    from sqlmine.source.grids import TextGrid, open_sheet
    from sqlmine.source.headed import read_tables

    is_fimi = kind == "fimi" and not (layout_columns(options) or options.columns)
    holds_baskets = is_fimi or bool(options.layout)
    separator = " " if is_fimi else "\t" if kind == "tabs" else None
    grids = [
        open_sheet(path, options)
        if kind == "workbook"
        else TextGrid(path, options, separator, ragged=holds_baskets)
        for path in paths
    ]
    if holds_baskets:
        return read_baskets(reader, grids, options, is_bare=is_fimi)
    return read_tables(reader, grids, options, title)
