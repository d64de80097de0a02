"""The dialect layer: the one place that knows which database it talks to."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from typing import Any, cast

from sqlmine.engines.duckdb import DuckDB
from sqlmine.engines.duckdb.connection import NoDatabaseError
from sqlmine.engines.engine import Engine
from sqlmine.engines.objects import (
    Access,
    Column,
    Function,
    Kind,
    Output,
    Parameter,
    Relation,
    Scan,
)
from sqlmine.errors import InputError
from sqlmine.passwords import without_password
from sqlmine.spec.options import Options
from sqlmine.spec.servers import SERVERS

__all__ = [
    "Access",
    "Column",
    "Database",
    "Engine",
    "Function",
    "Kind",
    "Output",
    "Parameter",
    "Relation",
    "Scan",
    "file_reader",
]

DEFAULT_DATABASE = "sqlmine.duckdb"


class Database:
    """A database as a user names it. It holds a connection only while an engine is in use."""

    def __init__(self, db: Any = None, *, read_only: bool = False, flag: str = "--db") -> None:
        """`read_only` lets other processes read a database file at the same time.

        `flag` is the option that named the database, for errors to point at.
        """
        if db is None:
            db = os.environ.get("SQLMINE_DB") or DEFAULT_DATABASE
        self._engine_class = _engine_class(db)
        self._read_only = read_only
        self._flag = flag
        self.text = self._engine_class.text
        self.address = self._engine_class.absolute(db)

    @cached_property
    def target(self) -> Any:
        return self._engine_class.lasting(self.address)

    @contextmanager
    def connect(self, access: Access = "read") -> Iterator[Engine]:
        """An engine. A connection that the caller gave stays open afterwards."""
        try:
            engine = self._engine_class(self.target, "share" if self._read_only else access)
        except NoDatabaseError as error:
            raise InputError(f"{error} Check {self._flag}.") from None
        try:
            yield engine
        finally:
            engine.close()

    @contextmanager
    def transaction(self, access: Access = "read", run: Options = Options()) -> Iterator[Engine]:  # noqa: B008
        """An engine in a transaction, with the settings among the options of a `run`."""
        with self.connect(access) as engine:
            engine.show_sql = run.show_sql
            with engine.transaction(run.memory_limit, run.threads):
                yield engine

    def __str__(self) -> str:
        is_address = isinstance(self.target, str)
        return without_password(self.target) if is_address else "the connected database"


@contextmanager
def file_reader(engine: Engine) -> Iterator[Engine]:
    """An engine that reads local files: this one if it is DuckDB, or else one in memory."""
    if isinstance(engine, DuckDB):
        yield engine
        return
    with Database(":memory:").connect() as reader:
        reader.show_sql = engine.show_sql
        yield reader


def _engine_class(db: Any) -> type[Engine]:
    if isinstance(db, str | os.PathLike):
        url = re.match(r"([\w+]+):/", str(db)) if len(str(db).partition(":")[0]) > 1 else None
        has_password = without_password(str(db)) != str(db)
        if not (url or has_password or re.search(r"(^|\s)(host|dbname)\s*=|:.*@", str(db))):
            _check_is_path(db)
            return DuckDB
        kinds = {url[1].lower() if url else ""}
        shown = f'"{without_password(str(db))}"' if "://" in str(db) else "that address"
    else:
        kinds = {base.__module__.partition(".")[0].lstrip("_") for base in type(db).__mro__}
        if "duckdb" in kinds:
            return DuckDB
        shown = f"a {type(db).__name__}"
    for name, server in SERVERS.items():
        if kinds & {*server.schemes, server.driver}:
            return _load(name)
    urls = ", ".join(f"{each.schemes[0]}://{each.place}" for each in SERVERS.values())
    raise InputError(
        f"Cannot use {shown} as a database. Give a DuckDB file, {urls} or an open connection."
    )


def _load(name: str) -> type[Engine]:
    try:
        return cast(type[Engine], getattr(import_module(f"{__name__}.{name}"), name.title()))
    except ImportError as error:
        raise InputError(
            f'{name.title()} needs the package "{error.name}".'
            f' Install sqlmine with its extra: pip install ".[{name}]"'
        ) from None


def _check_is_path(db: str | os.PathLike[str]) -> None:
    """DuckDB takes md:shop or ducklake:shop for the address of an extension, and not for a file."""
    if isinstance(db, str) and (prefix := re.match(r"\w{2,}:", db)):
        raise InputError(
            f'An address that starts with "{prefix[0]}" belongs to an extension of DuckDB, which'
            " sqlmine does not open. In Python, pass duckdb.connect(…) as db. If it is a file,"
            " put ./ before its name."
        )
