"""What a project file asks for: a database, and the models to build in it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlmine.engines import DEFAULT_DATABASE, Database
from sqlmine.errors import SqlmineError, suggestion
from sqlmine.mining.source import files, is_query
from sqlmine.project import variables
from sqlmine.project.document import Entry, Place, read_document
from sqlmine.results.readers import refills
from sqlmine.spec.options import ABOUT, flag_name
from sqlmine.spec.sequences import SequenceOptions

_OPTIONS = SequenceOptions.about | ABOUT
_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z]")
_KEY_OF_FLAG = {flag_name(key): key for key in (*_OPTIONS, *refills.KEYS, "db")}
_NOT_A_PATH = re.compile(r"[\w+]*:|(host|dbname|password)\s*=")


@dataclass(frozen=True)
class Model:
    name: str
    place: Place
    entries: dict[str, Entry]

    def arguments(self) -> dict[str, Any]:
        """The source and the options, as `api.build` takes them."""
        _check_keys(self.entries, ("source", "recommend", *_OPTIONS))
        if "source" not in self.entries:
            raise self.place.error('It needs a "source": a table, a view, a SELECT or a file.')
        given = {key: _argument(key, entry) for key, entry in self.entries.items()}
        return {"incremental": True} | given

    def explain(self, message: str, arguments: dict[str, Any]) -> str:
        """A run's error in the file's terms, at the key whose value or flag it names first."""
        if message.startswith(start := f"{refills.FAILURE}: "):
            entry, reason = self.entries["recommend"], message.removeprefix(start)
            if len(entry.members()) > 1:
                return entry.place.tell(_in_keys(reason))
            step = Model(self.name, entry.place, entry.members()[0].mapping())
            return step.explain(reason, arguments["recommend"][0])
        cause = message.partition(". ")[0]
        by_value = [
            key
            for key, given in arguments.items()
            for value in (given if isinstance(given, list) else [given])
            if key != "name" and (f'"{value}"' in cause or f"file {value}" in cause)
        ]
        by_flag = [_KEY_OF_FLAG.get(flag, "") for flag in _FLAG.findall(message)]
        named = by_flag + by_value if message.startswith("--") else by_value + by_flag
        places = (self.entries[key].place for key in named if key in self.entries)
        return next(places, self.place).tell(_in_keys(message))

    def tables_filled(self) -> list[Entry]:
        """The `into` of each of its recommendations. Any that is malformed fails in its turn."""
        with suppress(SqlmineError, KeyError):
            found = [each.mapping()["into"] for each in self.entries["recommend"].members()]
            return [entry for entry in found if entry.text()]
        return []


@dataclass(frozen=True)
class Project:
    file: Path
    db: Entry | None
    models: list[Model]

    @classmethod
    def read(cls, file: Path) -> "Project":
        """Checks the file's outline. A model's options are checked when its turn comes."""
        entries = read_document(file).mapping()
        _check_keys(entries, ("db", "models"))
        listed = entries.get("models")
        if not (listed and listed.is_list and listed.members()):
            place = listed.place if listed else Place(file)
            raise place.error('"models" must be a list. Start each model with "- name:".')
        return cls(file, entries.get("db"), list(map(_model, listed.members())))

    def check_names(self, database: Database | None) -> None:
        """Refuses two models of one result, such as shop and main.shop, or of one `into`."""
        filled: dict[str, Model] = {}
        for model in self.models:
            for entry in model.tables_filled():
                if earlier := filled.get(table := entry.text().replace('"', "").lower()):
                    raise entry.place.error(
                        f'The model "{earlier.name}" fills this table too. Give each its own.'
                    )
                filled[table] = model
        names = [model.name.replace('"', "").lower() for model in self.models]
        if database and any(other.endswith(f".{name}") for name in names for other in names):
            # If the database cannot be opened, each model will say so.
            with suppress(SqlmineError), database.transaction("create") as engine:
                default = engine.catalog.default_schema().lower()
                names = [name.removeprefix(f"{default}.") for name in names]
        for name, model in zip(names, self.models, strict=True):
            if (earlier := self.models[names.index(name)]) is not model:
                raise model.entries["name"].place.error(
                    f"The model on line {earlier.place.line} has this name too. Rename one."
                )

    def database(self) -> str:
        if self.db:
            return _database(self.db)
        return os.environ.get("SQLMINE_DB") or _beside(self.file, DEFAULT_DATABASE)

    def selected(self, names: tuple[str, ...]) -> list[Model]:
        """The models of those names, or all of them, in the file's order."""
        known = [model.name for model in self.models]
        for name in names:
            if name not in known:
                raise Place(self.file).error(f'No model "{name}". {suggestion(name, known)}')
        return [model for model in self.models if not names or model.name in names]


def _model(entry: Entry) -> Model:
    name = dict(entry.pairs()).get("name")
    if name is None:
        raise replace(entry.place, key=None).error('This model needs a "name".')
    place = replace(entry.place, model=variables.literal(name), key=None)
    return Model(variables.literal(name), place, Entry(entry.node, place).mapping())


def _check_keys(entries: dict[str, Entry], known: tuple[str, ...]) -> None:
    for key, entry in entries.items():
        if key not in known:
            raise entry.place.error(f"There is no such key here. {suggestion(key, known)}")


def _in_keys(message: str) -> str:
    return _FLAG.sub(lambda flag: _KEY_OF_FLAG.get(flag[0], flag[0]), message)


def _argument(key: str, entry: Entry) -> Any:
    if key == "recommend":
        steps = [member.mapping() for member in entry.members()]
        for step in steps:
            _check_keys(step, refills.KEYS)
        return [{key: _argument(key, each) for key, each in step.items()} for step in steps]
    if key in ("source", "hierarchy"):
        return _source(entry)
    if key == "work_in":
        return _database(entry)
    if key == "site":
        return [_database(member) for member in entry.members()]
    if key in _OPTIONS and not _OPTIONS[key].metavar:
        return entry.flag()
    if entry.is_list:
        return [variables.literal(member) for member in entry.members()]
    return variables.literal(entry)


def _source(entry: Entry) -> str:
    source = variables.literal(entry)
    path = _beside(entry.place.file, source)
    if not os.path.isfile(path) and (is_query(source) or files.is_address(source)):  # noqa: PTH113
        return source
    # A file in the current folder must not be read for one that is missing beside the project.
    folders = (entry.place.file.parent, Path())
    return path if any(files.is_file_name(source, folder) for folder in folders) else source


def _database(entry: Entry) -> str:
    address = variables.address(entry)
    return address if _NOT_A_PATH.match(address) else _beside(entry.place.file, address)


def _beside(file: Path, path: str) -> str:
    return str(file.absolute().parent / os.path.expanduser(path))  # noqa: PTH111
