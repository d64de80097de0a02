"""One engine with the shop at one size: all that happens around a timed call."""

from dataclasses import dataclass, replace
from typing import Any

import duckdb

import sqlmine
from benchmarks.features import shop
from benchmarks.features.cases import FRAME, NAME, RESULTS, SITES, Call, Case
from benchmarks.features.engines import Target
from benchmarks.features.inputs import Inputs
from benchmarks.features.python_calls import perform
from sqlmine.engines import Database


@dataclass(frozen=True)
class Bench:
    target: Target
    inputs: Inputs

    def set_up(self, case: Case, finished: Case | None = None) -> Call:
        """Brings the database to where the case starts, and gives its call."""
        if case.after and case.after != finished:
            perform(self.target.db, self.set_up(case.after))
        if not case.after and self._has(f"{NAME}_runs"):
            sqlmine.drop(self.target.db, NAME)
        for statement in case.before:
            self.execute(statement)
        return self.provide(case.call)

    def provide(self, call: Call) -> Call:
        """Makes what a call reads, if it is missing, and gives the call with its real values."""
        name = call.options.get("name")
        if call.command != "mine" and name in RESULTS and not self._has(f"{name}_runs"):
            perform(self.target.db, self.provide(RESULTS[name]))
        options = {option: self._value(option, value) for option, value in call.options.items()}
        return replace(call, options=options)

    def execute(self, statement: str) -> None:
        with Database(self.target.db).connect("write") as engine, engine.transaction():
            engine.execute(statement)

    def count(self, table: str) -> int:
        with Database(self.target.db).connect() as engine, engine.transaction():
            return engine.row(f"SELECT count(*) FROM {table}")[0]

    def _value(self, option: str, value: Any) -> Any:
        if callable(value):
            return value(self.inputs.lines)
        if value == SITES:
            return [self.target.address, self.inputs.other_site()]
        if option in ("output", "file"):
            return str(self.inputs.folder / value)
        return self._source(value) if option in ("source", "hierarchy") else value

    def _source(self, source: str) -> Any:
        if source == FRAME:
            return duckdb.sql(self.inputs.select(shop.TABLES["sales"])).select("basket, item").df()
        if source.endswith(".xlsx"):
            return self.inputs.workbook()
        if source in shop.FILES:
            return self.inputs.file(source)
        table = source.rpartition("FROM ")[2]
        if not self._has(table):
            self.target.load(self.inputs.select(shop.TABLES[table]), table)
        return source

    def _has(self, table: str) -> bool:
        with Database(self.target.db).connect() as engine, engine.transaction():
            return any(
                each.name == table
                for each in engine.catalog.relations(engine.catalog.default_schema())
            )
