"""Tables of recommendations that a run refills along with its rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlmine.engines import Engine
from sqlmine.errors import InputError, prefixed
from sqlmine.mining.run import Run, log
from sqlmine.results.publish import ResultName, RunRecord
from sqlmine.results.readers.handle import ResultTables
from sqlmine.results.readers.options import (
    RUN_OPTIONS,
    SOURCE_OPTIONS,
    given_options,
    source_options,
)
from sqlmine.results.readers.reader_run import ReaderRun
from sqlmine.results.readers.recommend import Asked, fill_table
from sqlmine.spec import values
from sqlmine.spec.options import Options, check_known, parse_value
from sqlmine.spec.rules import DEFAULT_ITEMS, DEFAULT_SCORE

# Memory and threads are those of the run.
KEYS = (
    *("source", "into", "limit", "score"),
    *(name for name in SOURCE_OPTIONS if name not in (*RUN_OPTIONS, "weight")),
)
FAILURE = "Cannot recommend"


@dataclass(frozen=True)
class Refill:
    into: str
    asked: Asked

    @classmethod
    def parse_all(cls, given: Any, source: Any, mined: Options) -> list["Refill"]:
        """`given` is a mapping or a list of them, and `source` is what is mined."""
        with prefixed(FAILURE):
            listed = given if isinstance(given, list | tuple) else [given]
            return [cls._parse(each, source, mined) for each in listed]

    @classmethod
    def _parse(cls, given: Any, source: Any, mined: Options) -> "Refill":
        if not isinstance(given, Mapping) or any(given.get(key) is None for key in KEYS[:2]):
            raise InputError('Give a "source" of baskets, and the table to write "into".')
        check_known(given, KEYS)
        if mined.time or mined.no_rules:
            raise InputError("A source needs the rules of a run without --time or --no-rules.")
        options = given_options({key: given.get(key) for key in KEYS[4:]})
        source_options(mined.stored(), source, given["source"], options)
        score = parse_value("score", values.text, given.get("score", DEFAULT_SCORE))
        limit = parse_value("limit", values.whole(1), given.get("limit", DEFAULT_ITEMS))
        asked = Asked(given["source"], score, limit, options, may_be_item=False)
        return cls(parse_value("into", values.text, given["into"]), asked)


def refill(
    refills: Sequence[Refill], engine: Engine, name: ResultName, record: RunRecord
) -> RunRecord:
    """Gives the record with a note on each table. Those are not stored."""
    rows = {}
    for each in refills:
        if not engine.publisher.reads_its_writes:
            engine.publisher.commit()
        log.info(f"Recommending into {each.into}")
        with prefixed(FAILURE):
            spec = source_options(
                record.options, record.source, each.asked.source, each.asked.options
            )
            reader = ReaderRun(Run(engine), ResultTables(engine, name), record, spec)
            _, rows[each.into] = fill_table(reader, each.into, each.asked)
    notes = [f"Recommendations in {into}: {count:,}." for into, count in rows.items()]
    told = {"recommendations": rows, "notes": [*record.details.get("notes", []), *notes]}
    return replace(record, details=record.details | told)
