"""A stored result, as Python users see it."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

from sqlmine.engines import Database, Engine
from sqlmine.publish import ResultName, RunRecord, Stored, find_result
from sqlmine.publish.names import shown_name
from sqlmine.readers.ranked import Ranked
from sqlmine.readers.rows import Rows


class Result:
    """The tables of a result. Nothing is fetched until it is asked for."""

    def __init__(self, database: Database, name: ResultName, run: RunRecord) -> None:
        self.database = database
        self.result_name = name
        self.run = run
        self.rules = Ranked(self, "rules")
        self.itemsets = Ranked(self, "itemsets")
        self.measures = Ranked(self, "measures")
        self.rule_items = self.table("rule_items")
        self.levels = self.table("levels", order="size")
        self.runs = self.table("runs", order="started_at")

    @property
    def name(self) -> str:
        """The name that opens this result again."""
        with self.database.connect() as engine, engine.transaction():
            return shown_name(engine, self.result_name)

    @contextmanager
    def reading(self) -> Iterator[tuple[Engine, Stored]]:
        """An engine that sees one run's tables, even while another run replaces them."""
        with self.database.connect() as engine, engine.transaction():
            yield engine, find_result(engine, self.result_name)

    def table(self, suffix: str, order: str | None = None) -> Rows:
        """The rows of NAME_suffix."""
        return Rows(
            self,
            lambda engine, stored: engine.sql.ordered_rows(
                stored.name.table(engine, suffix), order
            ),
        )

    def summary(self) -> str:
        run = self.run
        segments = run.details.get("segments")
        scope = f" in {_counted(segments, 'segment')}" if segments else ""
        share = f" ({run.min_count / run.baskets * 100:.3g}%)" if run.baskets and not scope else ""
        headline = (
            f"{_counted(run.itemsets, 'itemset')} and {_counted(run.rules, 'rule')} from"
            f" {_counted(run.baskets, 'basket')}{scope}, at a minimum count of"
            f" {run.min_count:,}{' or more' if scope else share}, in {run.seconds:.2f} s."
        )
        return "\n".join([headline, *run.details.get("notes", [])])

    def __repr__(self) -> str:
        return f"<sqlmine.Result {self.result_name.name}: {self.summary()}>"

    def _repr_html_(self) -> str:
        summary = escape(self.summary()).replace("\n", "<br>")
        strongest = (self.rules if self.run.rules else self.itemsets)._repr_html_()
        return f"<p><b>{escape(self.result_name.name)}</b>: {summary}</p>{strongest}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
