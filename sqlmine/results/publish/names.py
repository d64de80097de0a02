"""What a result's tables are called, and how sqlmine knows that they are its own."""

import json
import re
from dataclasses import dataclass

from sqlmine.engines import Engine, Relation
from sqlmine.errors import InputError, suggestion
from sqlmine.queries import Query

FORMAT_VERSION = 1
VIEWS = ("measures", "rule_items")
SUFFIXES = ("itemsets", "rules", "runs", "levels", *VIEWS)
# A result holds one of these, and has a table of that name.
RULES, SEQUENCES = "rules", "sequences"
_LONGEST_SUFFIX = 16

# A renamed table keeps its comment, so the mark holds the name that it was made under.
_MARK = re.compile(r'sqlmine: (?P<suffix>\w+) of "(?P<name>.*)"( \w+)?', re.DOTALL)


@dataclass(frozen=True)
class ResultName:
    schema: str
    name: str

    @classmethod
    def parse(cls, engine: Engine, written: str) -> "ResultName":
        *schema, name = engine.text.name_parts(written)
        if len(schema) > 1:
            raise InputError(f'"{written}" is no name for a result. Use NAME or SCHEMA.NAME.')
        if not schema:
            return cls(engine.catalog.default_schema(), name)
        schemas = engine.catalog.schemas()
        for known in schemas:
            if engine.catalog.same_name(known, schema[0]):
                return cls(known, name)
        raise InputError(f'There is no schema "{schema[0]}". {suggestion(schema[0], schemas)}')

    def relation(self, suffix: str, *, is_view: bool = False, version: str = "") -> Relation:
        """One of the result's relations, with the comment that marks it as sqlmine's."""
        mark = f'sqlmine: {suffix} of "{self.name}" {version}'.strip()
        return Relation(self.schema, f"{self.name}_{suffix}", is_view, mark)

    def table(self, engine: Engine, suffix: str) -> Query:
        name = engine.catalog.qualified(self.relation(suffix))
        return Query.table(name, holds_baskets=suffix == "state_baskets")


@dataclass(frozen=True)
class Stored:
    """What a schema holds under a result's prefix, by suffix."""

    name: ResultName
    own: dict[str, Relation]
    foreign: dict[str, Relation]

    @classmethod
    def read(cls, engine: Engine, name: ResultName) -> "Stored":
        own, foreign = {}, {}
        prefix = f"{name.name}_"
        for relation in engine.catalog.relations(name.schema):
            if engine.catalog.same_name(relation.name[: len(prefix)], prefix):
                suffix = relation.name[len(prefix) :]
                owner = owner_of(engine, relation)
                if owner is not None and engine.catalog.same_name(owner, name.name):
                    own[suffix] = relation
                else:
                    foreign[suffix] = relation
        if "runs" not in own:
            own |= {suffix: foreign.pop(suffix) for suffix in _unmarked(engine, name, foreign)}
        return cls(name, own, foreign)

    @property
    def kind(self) -> str:
        return SEQUENCES if SEQUENCES in self.own else RULES

    def check_kind(self, engine: Engine, wanted: str) -> None:
        if self.kind != wanted and self.kind in self.own:
            raise InputError(
                f'The result "{self.name.name}" holds {self.kind}, which this run would replace'
                f" with {wanted}. Give it a --name of its own, or drop that result first."
            )
        self.check_free(engine, (wanted,))

    def lock(self, engine: Engine) -> None:
        counter = "format_version" if "runs" in self.own else None
        engine.publisher.lock(self.name.relation("runs"), counter)

    def check_free(self, engine: Engine, suffixes: tuple[str, ...]) -> None:
        for suffix, relation in self.foreign.items():
            if any(engine.catalog.same_name(suffix, wanted) for wanted in suffixes):
                raise InputError(
                    f'"{relation.name}" exists, and is no part of a result that sqlmine made.'
                    " It is left as it is: choose another --name."
                )

    def check_format(self, engine: Engine) -> None:
        (version,) = engine.row(engine.sql.newest_format(self.name.table(engine, "runs")))
        if version and version > FORMAT_VERSION:
            raise InputError(
                f'"{self.name.name}" was written in format {version}, by a newer sqlmine than this'
                f" one, which reads up to {FORMAT_VERSION}. Upgrade sqlmine."
            )


def owner_of(engine: Engine, relation: Relation) -> str | None:
    """The name of the result that a relation belongs to."""
    mark = _MARK.fullmatch(relation.comment or "")
    if mark and engine.catalog.same_name(relation.name, f"{mark['name']}_{mark['suffix']}"):
        return mark["name"]
    return None


def _unmarked(engine: Engine, name: ResultName, relations: dict[str, Relation]) -> list[str]:
    """The suffixes of a result that has lost its comments, as in EXPORT DATABASE.

    Copies that a user made of a result's tables do not come with both of its views. Sequences
    have no views, so their record says under which name it was made.
    """
    bare = {suffix: each for suffix, each in relations.items() if each.comment is None}
    usual = {suffix for suffix, each in bare.items() if each.is_view == (suffix in VIEWS)}
    has_rules = usual.issuperset(SUFFIXES)
    if not (has_rules or usual >= {SEQUENCES, "runs", "levels"}):
        return []
    runs = engine.catalog.qualified(bare["runs"])
    names = [column.name for column in engine.columns_of(runs)]
    if not {"run_id", "started_at", "options", "format_version", "details"} <= set(names):
        return []
    for row in engine.rows(engine.sql.last_run(runs)):
        options, details = (json.loads(row[names.index(each)]) for each in ("options", "details"))
        if not has_rules and not engine.catalog.same_name(details.get("name", ""), name.name):
            return []
        # Runs of 0.2.0 did not list what they published.
        listed = details.get("published") or [
            *["labels"] * ("label" in options),
            *["changes"] * ("refresh" in details),
            *(f"state_{part}" for part in details.get("state", {}).get("rows", ())),
        ]
        return [suffix for suffix in bare if suffix in (*SUFFIXES * has_rules, "runs", *listed)]
    return []


def claim(engine: Engine, name: ResultName) -> Stored:
    """Checks that a run may write under a name, and keeps other runs off it."""
    most = engine.catalog.max_name_bytes - _LONGEST_SUFFIX
    if len(name.name.encode()) > most:
        raise InputError(
            f'The name "{name.name}" leaves no room for the endings of its tables.'
            f" Give a --name of at most {most} bytes."
        )
    stored = Stored.read(engine, name)
    stored.check_free(engine, SUFFIXES)
    if "runs" in stored.own:
        stored.check_format(engine)
    stored.lock(engine)
    return stored


def all_results(engine: Engine) -> list[ResultName]:
    found = []
    for relation in engine.catalog.relations():
        if relation.name.endswith("_runs"):
            name = ResultName(relation.schema, relation.name.removesuffix("_runs"))
            is_bare = relation.comment is None
            if owner_of(engine, relation) or (is_bare and "runs" in Stored.read(engine, name).own):
                found.append(name)
    return sorted(found, key=lambda name: (name.schema, name.name))


def find_result(engine: Engine, written: str | ResultName) -> Stored:
    """A stored result that this version can read."""
    name = ResultName.parse(engine, written) if isinstance(written, str) else written
    stored = Stored.read(engine, name)
    if "runs" not in stored.own:
        # A name taken from a table called "Orders" keeps its capital.
        stored = Stored.read(engine, ResultName(name.schema, str(written)))
    if "runs" not in stored.own:
        known = [shown_name(engine, other) for other in all_results(engine)]
        hint = suggestion(name.name, known) if known else "Check --db, or make one with mine."
        raise InputError(f'There is no result "{name.name}". {hint}')
    stored.check_format(engine)
    return stored


def shown_name(engine: Engine, name: ResultName) -> str:
    """A name as a user would type it."""
    parts = (
        [name.name] if name.schema == engine.catalog.default_schema() else [name.schema, name.name]
    )
    return ".".join(
        part if engine.text.name_parts(part) == [part] else '"' + part.replace('"', '""') + '"'
        for part in parts
    )
