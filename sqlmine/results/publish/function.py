"""NAME_recommend, the table function that gives one basket's recommendations."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from sqlmine.engines import Column, Engine, Function, Parameter, Relation
from sqlmine.results.publish.names import ResultName, Stored, owner_of
from sqlmine.spec.options import Options
from sqlmine.spec.rules import DEFAULT_ITEMS, DEFAULT_SCORE

_SUFFIX = "recommend"
# Fewer rules are scanned as quickly as they are looked up.
RULES_WORTH_AN_INDEX = 10_000


@dataclass(frozen=True)
class Call:
    """The SQL of a call's arguments, and of what it reads."""

    basket: str
    segment: str | None
    limit: str
    rules: str
    labels: str | None
    pooled: str | None
    item_type: str
    is_plain: bool
    repeats: bool  # whether an item that is held may be offered again
    wide_names: list[str] | None  # for a wide table: see wide_column
    withholds_pooled: bool = False
    score: str = DEFAULT_SCORE


def write_function(
    engine: Engine, stored: Stored, options: Options, suffixes: Collection[str], rules: int
) -> str | None:
    """Brings the function into line with the published tables. Gives a note if it cannot."""
    publisher = engine.publisher
    if not publisher.has_functions:
        return None
    if rules >= RULES_WORTH_AN_INDEX:
        publisher.index_antecedents(stored.name.relation("rules"))
    if options.fall_back:
        publisher.index_antecedents(stored.name.relation("pooled"))
    function = _function(engine, stored, options, "labels" in suffixes)
    earlier = _own_function(engine, stored) if "runs" in stored.own else None
    if not earlier and publisher.create_function(function):
        return None
    # It may be all that is left of a result whose tables were dropped by hand.
    if not (replaced := earlier or _own_function(engine, stored)):
        return (
            f'The function "{function.relation.name}" is not sqlmine\'s, and is left as it is.'
            " For one that recommends, rename it or choose another --name."
        )
    if replaced.comment != function.relation.comment:
        publisher.replace_function(function, replaced)
    return None


def drop_function(engine: Engine, stored: Stored) -> None:
    if function := _own_function(engine, stored):
        engine.publisher.drop_function(function)


def has_plain_keys(rule_columns: Iterable[Column]) -> bool:
    """What the macro rule_key calls `plain`."""
    keyed = (each for each in rule_columns if each.name in ("segment", "antecedent"))
    return all(each.value_kind in ("text", "integer") for each in keyed)


def names_with_equals(engine: Engine, columns: tuple[str, ...]) -> list[str]:
    """The literal "name=" of each wide column whose own name holds a =, longest first."""
    names = sorted((name for name in columns if "=" in name), key=len, reverse=True)
    return [engine.text.literal(f"{name}=") for name in names]


def _own_function(engine: Engine, stored: Stored) -> Relation | None:
    # A result that has lost its comments has lost the function's too.
    is_bare = "runs" in stored.own and stored.own["runs"].comment is None
    for function in engine.catalog.functions(stored.name.relation(_SUFFIX)):
        if owner_of(engine, function) or (is_bare and function.comment is None):
            return function
    return None


def _function(engine: Engine, stored: Stored, options: Options, is_labelled: bool) -> Function:
    sql, name = engine.sql, stored.name

    def table(suffix: str) -> str:
        return engine.catalog.name_in_functions(name.relation(suffix))

    stored_columns = engine.columns_of(name.table(engine, "rules"))
    columns = {column.name: column for column in stored_columns}
    side, segment = columns["antecedent"], columns.get("segment")
    item = Column("item", side.value_type, side.value_kind)

    def as_segment(value: str) -> str | None:
        if not segment:
            return None
        d = sql.dialect
        return str(d.cast_like(d, value, segment.type, False, "segment", table("rules")))

    call = Call(
        basket="items",
        segment=as_segment("in_segment"),
        limit="most",
        rules=table("rules"),
        labels=table("labels") if is_labelled else None,
        pooled=table("pooled") if options.fall_back else None,
        item_type=item.type,
        is_plain=has_plain_keys(stored_columns),
        repeats=bool(options.time),
        wide_names=names_with_equals(engine, options.columns) if options.columns else None,
    )
    takes_any = is_labelled and item.kind != "text"
    parameters = (
        Parameter(call.basket, None if takes_any else f"{_accepting(item)}[]"),
        *([Parameter("in_segment", _accepting(segment))] if segment else []),
        Parameter(call.limit, "bigint", str(DEFAULT_ITEMS)),
    )
    select = sql.recommend_function(call)
    sample = replace(call, basket="NULL", segment=as_segment("NULL"), limit="0")
    version = hashlib.sha256(repr((select, parameters, item)).encode()).hexdigest()[:8]
    relation = name.relation(_SUFFIX, version=version)
    function = Function(relation, parameters, select, sql.recommend_function(sample))
    if not call.pooled:
        return function
    own_only = sql.recommend_function(replace(call, pooled=None, withholds_pooled=True))
    return replace(function, restricted=(needed_to_fall_back(name), own_only))


def needed_to_fall_back(name: ResultName) -> tuple[Relation, ...]:
    """Pooled rules tell of every segment, so they are for those who may read all of these."""
    return name.relation("rules"), name.relation("pooled")


def _accepting(column: Column) -> str:
    """The type of a parameter for a column's values. A plain 7 would not pass for a smallint."""
    return "bigint" if column.kind == "integer" else column.type
