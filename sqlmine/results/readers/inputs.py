"""Keeps what a reader writes off the files that a result is made from."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from sqlmine.errors import InputError
from sqlmine.mining.source import is_query
from sqlmine.mining.source.files import is_file_name
from sqlmine.queries.sqltext import SqlText
from sqlmine.results.readers.handle import ResultHandle


def check_not_input(path: Path, result: ResultHandle, others: Iterable[Any] = ()) -> None:
    """Refuses the result's database, source and hierarchy, and the sources `others`."""
    if path.resolve() == Path(str(result.database)).resolve():
        raise InputError(f"{path} is the database. Export to another file.")
    for source in (result.run.source, result.run.options.get("hierarchy"), *others):
        for read in _paths(source, result.database.text):
            if _is_among(path, read):
                what = "a source" if read.name == path.name else f"part of the source {read}"
                raise InputError(f"{path} is read as {what}. Write to another file or folder.")


def _paths(source: Any, text: SqlText) -> Iterator[Path]:
    """The files, folders and globs that a source may mean."""
    if isinstance(source, os.PathLike):
        yield Path(source).expanduser().absolute()
    elif isinstance(source, str):
        quoted = text.quoted_in(source) if is_query(source) else []
        for name in filter(is_file_name, (source, *quoted)):
            yield Path(os.path.expanduser(name)).absolute()  # noqa: PTH111


def _is_among(path: Path, read: Path) -> bool:
    """Whether `path` is or would be one of the files that a path or glob stands for."""
    # Unlike Path's, these tests do not fail on a query that is too long for a name.
    if os.path.isfile(read):  # noqa: PTH113
        return os.path.isfile(path) and path.samefile(read)  # noqa: PTH113
    if os.path.isdir(read):  # noqa: PTH112
        read /= "**/*.parquet"
    folder = next(filter(os.path.isdir, read.parents))
    pattern = read.relative_to(folder)
    for each in (path.resolve(), path.parent.resolve() / path.name):
        if each.is_relative_to(folder.resolve()):
            inner = each.relative_to(folder.resolve())
            is_deep_enough = "**" in pattern.parts or len(inner.parts) == len(pattern.parts)
            if is_deep_enough and fnmatch(inner.as_posix(), pattern.as_posix().replace("**/", "*")):
                return True
    return False
