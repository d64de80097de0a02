"""From a rule down to the baskets behind it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlmine.errors import InputError
from sqlmine.mining.baskets.layouts import layout_lines
from sqlmine.mining.source.relation import reading
from sqlmine.queries import Query
from sqlmine.results.readers.handle import ResultHandle, ResultTables
from sqlmine.results.readers.reader_run import ReaderRun, start_reader
from sqlmine.spec import values


def id_or_key(value: Any) -> int | str:
    if re.fullmatch(r"r[0-9a-f]{16}", str(value).strip()):
        return str(value).strip()
    try:
        return int(values.whole(0)(value))
    except ValueError:
        raise ValueError("a rule's id, which is a whole number, or its rule_key") from None


@contextmanager
def baskets_of_rule(
    result: ResultHandle,
    named: int | str,
    missing: bool,
    given: Any,
    limit: int | None,
    options: Mapping[str, Any],
) -> Iterator[tuple[ResultTables, str]]:
    with start_reader(result, given, options) as reader:
        run, engine = reader.run, reader.run.engine
        rule = _rule(reader, named)
        source = reader.open(reader.mined_source() if given is None else given, "baskets")
        with reading(engine, source.source):
            # Plain lines need no work table, so a role that may only read can use them.
            is_plain = not (reader.spec.hierarchy is not None or reader.spec.near)
            lines = layout_lines(run, source, reader.bins) if is_plain else reader.read(source)
            # Without this, Postgres expects one basket, and scans all lines again for each.
            engine.tune()
            select = engine.sql.baskets_of_rule(
                lines, rule, reader.join_conditions(lines), missing, reader.key_names(lines), limit
            )
            yield reader.tables, select


def _rule(reader: ReaderRun, named: int | str) -> Query:
    """A SELECT of the rule. It goes by the id, so that keys are worked out only once."""
    engine, rules = reader.run.engine, reader.tables.table("rules")
    key = engine.text.literal(named) if isinstance(named, str) else None
    found = engine.sql.named_rule(rules, reader.segmented, rule_id=named, key=key).subquery
    for (rule_id,) in engine.rows(engine.sql.distinct_values(found, "rule_id")):
        return engine.sql.named_rule(rules, reader.segmented, rule_id=rule_id)
    hint = "The last run may have dropped it." if key else "sqlmine rules shows each rule's id."
    raise InputError(f"There is no rule {named}. {hint}")
