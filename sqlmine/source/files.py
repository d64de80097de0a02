"""Files as sources."""

from pathlib import Path

from sqlmine.engines import Engine
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.source.relation import Source

_READERS = {
    ".csv": "read_csv({path}, header = true, all_varchar = true)",
    ".parquet": "read_parquet({path})",
}


def is_file_name(source: str) -> bool:
    return Path(source).suffix.lower() in _READERS or "/" in source


def open_file(engine: Engine, path: Path, options: Options) -> Source:
    path = path.expanduser().absolute()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if path.suffix.lower() not in _READERS:
        raise InputError(f"Cannot tell how to read {path.name}. Use {' or '.join(_READERS)}.")
    with engine.file_reader() as reader:
        sql = _READERS[path.suffix.lower()].format(path=reader.text.literal(str(path)))
        source = Source.describe(reader, sql, path.name, path.stem, str(path))
        if reader is engine:
            return source
        table = engine.load("file", reader.stream(f"SELECT * FROM {sql}"))
    return Source.describe(engine, table.name, path.name, path.stem, str(path), is_table=True)
