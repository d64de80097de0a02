"""What compare and substitutes have in common: how they start, and the rows that they give."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from typing import Any

from sqlmine.engines import Access
from sqlmine.errors import InputError
from sqlmine.queries import Query
from sqlmine.results.readers.choice import Choice
from sqlmine.results.readers.digest import Digest
from sqlmine.results.readers.display import plain_text
from sqlmine.results.readers.handle import ResultHandle
from sqlmine.results.readers.listings import RULES, conditions
from sqlmine.results.readers.reader_run import ReaderRun, start_reader
from sqlmine.results.readers.rows import FetchedRows
from sqlmine.results.readers.target import RecommendationsTable
from sqlmine.spec import values
from sqlmine.spec.options import parse_value

_ON_SCREEN = 10
# Stored rows gain and lose these with the options.
_OPTIONAL = ("segment", "shared_customers", "same_customers")


@dataclass(frozen=True)
class Request:
    result: ResultHandle
    source: Any  # None for the one that was mined
    options: Mapping[str, Any]  # for reading it
    choice: Choice  # of a segment and a limit
    into: Any

    @property
    def on_screen(self) -> int:
        return _ON_SCREEN if self.choice.limit is None else self.choice.limit


class Answer(FetchedRows):
    """Rows, with what to know of them. A terminal or notebook shows the first ones in words."""

    sentences: list[str]
    digest: Digest

    def summary(self) -> str:
        return "\n".join(self.sentences)

    def __repr__(self) -> str:
        return f"{self.summary()}\n\n{plain_text(self.digest)}".rstrip()

    def _repr_html_(self) -> str:
        return f"<p>{'<br>'.join(map(escape, self.sentences))}</p>{self.digest.html()}"


@dataclass(frozen=True)
class Work:
    """A request, in its transaction."""

    request: Request
    reader: ReaderRun
    source: Any
    tests: list[str]  # on the rows to give
    target: RecommendationsTable | None

    def chosen(self, rows: Query) -> Query:
        """A relation with those of the rows that were asked for."""
        return self.reader.run.engine.sql.rows_where(rows, self.tests)

    def answer(self, rows: Query, columns: list[str], order: str) -> Answer:
        """The first of a relation's rows, which also go to --into."""
        request, engine = self.request, self.reader.run.engine
        columns = ["segment"] * self.reader.segmented + columns
        select = engine.sql.ordered_rows(
            rows.named("ranked"), columns=columns, order=order, limit=request.choice.limit
        )
        answer = Answer(request.result, self.reader.tables, select)
        answer.read_from(request.source, request.options)
        if self.target:
            self.target.write(select, _OPTIONAL)
        return answer


@contextmanager
def start_work(request: Request, command: str, rows: str, also: list[str]) -> Iterator[Work]:
    """`rows` says what the command's rows are, and `also` names its options beyond a source's."""
    access: Access = "read" if request.into is None else "write"
    with start_reader(request.result, request.source, request.options, access, also) as reader:
        engine, target = reader.run.engine, None
        if reader.spec.near or "time" in reader.record.options:
            option = "--near" if reader.spec.near else "--time"
            raise InputError(
                f"{command} cannot use a result mined with {option}: its baskets overlap, so their"
                " counts are no independent evidence."
            )
        tests = conditions(reader.tables, RULES, request.choice)
        if request.into is not None:
            into = parse_value("into", values.text, request.into)
            target = RecommendationsTable(engine, reader.tables.stored, into, command, rows)
            engine.choose_work_schema(target.relation.schema)
        source = reader.mined_source() if request.source is None else request.source
        yield Work(request, reader, source, tests, target)
