"""A stored result, as Python users see it."""

import os
from collections.abc import Iterable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

from sqlmine.engines import Database
from sqlmine.errors import InputError
from sqlmine.queries import Query
from sqlmine.results.comparing.answer import Answer, Request
from sqlmine.results.comparing.compare import compare
from sqlmine.results.comparing.substitutes import substitutes
from sqlmine.results.pipeline import retried
from sqlmine.results.publish import ResultName, RunRecord
from sqlmine.results.publish.names import shown_name
from sqlmine.results.readers import listings, recommend
from sqlmine.results.readers.choice import Choice
from sqlmine.results.readers.digest import first_answer
from sqlmine.results.readers.display import counted, percent
from sqlmine.results.readers.drill import baskets_of_rule, id_or_key
from sqlmine.results.readers.evaluate import Evaluation, evaluate
from sqlmine.results.readers.handle import ResultHandle, ResultTables
from sqlmine.results.readers.listings import ChosenRows, RelatedRows
from sqlmine.results.readers.next_items import after_steps
from sqlmine.results.readers.rows import Rows, table_query
from sqlmine.spec import values
from sqlmine.spec.options import parse_value
from sqlmine.spec.rules import DEFAULT_ITEMS, DEFAULT_SCORE


class Result(ResultHandle):
    """The tables of a result. Nothing is fetched until it is asked for."""

    def __init__(self, database: Database, name: ResultName, run: RunRecord) -> None:
        super().__init__(database, name, run)
        self.findings = ChosenRows(self, listings.FINDINGS)
        self.related = RelatedRows(self, listings.RELATED)
        self.rules = ChosenRows(self, listings.RULES)
        self.itemsets = ChosenRows(self, listings.ITEMSETS)
        self.sequences = ChosenRows(self, listings.SEQUENCES)
        self.measures = ChosenRows(self, listings.MEASURES)
        self.rule_items = self.table("rule_items")
        self.levels = self.table("levels", order="size")
        self.runs = self.table("runs", order="started_at")

    @property
    def name(self) -> str:
        """The name that opens this result again."""
        with self.database.transaction() as engine:
            return shown_name(engine, self.result_name)

    def table(self, suffix: str, order: str | None = None) -> Rows:
        """The rows of NAME_suffix."""

        def select(tables: ResultTables) -> Query:
            return tables.engine.sql.ordered_rows(tables.table(suffix).named("listed"), order=order)

        return Rows(self, table_query(self, select))

    def recommend(
        self,
        source: Any = None,
        *,
        has: Any = None,
        segment: Any = None,
        into: str | None = None,
        limit: int = DEFAULT_ITEMS,
        score: str = DEFAULT_SCORE,
        **options: Any,
    ) -> Rows:
        """The best items for the basket that `has` some items or labels, or for each of `source`.

        `into` stores those of a source as a table. `options` change how the source is read.
        For one basket, the rows' `unknown` lists what was ignored.
        For a result of sequences, `has` are steps in order, and the items are what comes next.
        """
        limit = parse_value("limit", values.whole(1), limit)
        lists_items = isinstance(source, list | tuple | set) and not all(
            isinstance(basket, Iterable) and not isinstance(basket, str | bytes)
            for basket in source
        )
        if (source is None) == (has is None) or lists_items:
            raise InputError("Give either one basket's items with --has, or a SOURCE of baskets.")
        if has is not None:
            if into is not None:
                raise InputError("--into needs a SOURCE of baskets, not --has.")
            segment = None if segment is None else parse_value("segment", values.item, segment)
            if self.holds_sequences:
                return after_steps(self, has, segment, score, limit, options)
            has = parse_value("has", values.several(values.item), has)
            rows = recommend.for_basket(self, has, segment, score, limit, options)
            return rows.read_from(None, options)
        if segment is not None:
            raise InputError("--segment goes with --has. A SOURCE gives each basket's own segment.")
        if into is None:
            offers = recommend.for_source(self, source, score, limit, options)
        else:
            into = parse_value("into", values.text, into)
            store = partial(recommend.into_table, self, source, into, score, limit, options)
            offers = retried(store, source, options)
        return offers.read_from(source, options)

    def baskets(
        self,
        rule: int | str,
        *,
        missing: bool = False,
        source: Any = None,
        limit: int | None = None,
        **options: Any,
    ) -> Rows:
        """The baskets that hold a rule, or with `missing` its antecedent but not its consequent.

        `rule` is a rule_id or a rule_key.
        The baskets come from the source that was mined, as it is now, unless another is given.
        """
        rule = parse_value("rule", id_or_key, rule)
        limit = None if limit is None else parse_value("limit", values.whole(0), limit)
        query = partial(baskets_of_rule, self, rule, missing, source, limit, options)
        return Rows(self, query).read_from(source, options)

    def evaluate(
        self, source: Any, *, limit: int = DEFAULT_ITEMS, score: str = DEFAULT_SCORE, **options: Any
    ) -> Evaluation:
        """Each rule's measures on the baskets of `source`, and the hit rate of `recommend`."""
        limit = parse_value("limit", values.whole(1), limit)
        return retried(partial(evaluate, self, source, score, limit, options), source, options)

    def compare(
        self,
        source: Any = None,
        *,
        a: str,
        b: str,
        segment: Any = None,
        limit: int | None = None,
        into: str | None = None,
        **options: Any,
    ) -> Answer:
        """Every rule in the baskets of the SQL conditions `a` and `b`, clearest difference first.

        The baskets come from the source that was mined, without its --where, unless another is
        given. `into` also stores the rows as a table.
        """
        request = Request(self, source, options, Choice.parse(segment=segment, limit=limit), into)
        a, b = parse_value("a", values.text, a), parse_value("b", values.text, b)
        return retried(partial(compare, request, a, b), source, options)

    def substitutes(
        self,
        source: Any = None,
        *,
        segment: Any = None,
        limit: int | None = None,
        into: str | None = None,
        **options: Any,
    ) -> Answer:
        """The pairs of frequent items that meet far less often than expected, best first."""
        request = Request(self, source, options, Choice.parse(segment=segment, limit=limit), into)
        return retried(partial(substitutes, request), source, options)

    def report(self, path: str | os.PathLike[str], *, with_: Any = (), limit: Any = None) -> Path:
        """Writes one HTML page that needs no network, and returns its path."""
        from sqlmine.report import write_report

        return write_report(self, path, with_=with_, limit=limit)

    def summary(self) -> str:
        run = self.run
        segments = run.details.get("segments")
        scope = f" in {counted(segments, 'segment')}" if segments else ""
        share = f" ({percent(run.min_count / run.baskets)})" if run.baskets and not scope else ""
        found = f"{counted(run.itemsets, 'itemset')} and {counted(run.rules, 'rule')}"
        unit = "basket"
        if self.holds_sequences:
            found, unit = counted(run.itemsets, "sequence"), "customer"
        headline = (
            f"{found} from {counted(run.baskets, unit)}{scope}, at a minimum count of"
            f" {run.min_count:,}{' or more' if scope else share}, in {run.seconds:.2f} s."
        )
        return "\n".join([headline, *run.details.get("notes", [])])

    def __repr__(self) -> str:
        return f"<sqlmine.Result {self.result_name.name}: {self.summary()}>"

    def _repr_html_(self) -> str:
        summary = escape(self.summary()).replace("\n", "<br>")
        _, answer = first_answer(self)
        hint = "<p>The rules are in <code>.rules</code>.</p>" if self.run.rules else ""
        if self.holds_sequences:
            hint = "<p>The sequences are in <code>.sequences</code>.</p>"
        return f"<p><b>{escape(self.result_name.name)}</b>: {summary}</p>{answer.html()}{hint}"
