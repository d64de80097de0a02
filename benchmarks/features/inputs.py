"""The shop at one size. Its files are written when first asked for, and then kept."""

from collections.abc import Callable
from pathlib import Path

import duckdb
import yaml

from benchmarks.features import shop
from benchmarks.features.cases import PROJECT
from benchmarks.workloads import load_duckdb


class Inputs:
    def __init__(self, folder: Path, lines: int) -> None:
        self.lines = lines
        self.folder = folder / str(lines)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "sqlmine.yml").write_text(yaml.safe_dump(PROJECT))

    def select(self, query: str) -> str:
        """One of the shop's SELECTs, ready for any DuckDB."""
        sales = shop.SALES.format(lines=self.lines)
        file = self._kept("generated.parquet", duckdb.sql(sales).write_parquet)
        return query.format(lines=self.lines, sales=duckdb.ConstantExpression(file))

    def file(self, name: str) -> str:
        query, options = shop.FILES[name]
        copy = f"COPY ({self.select(query)}) TO ? ({options})"
        return self._kept(name, lambda path: duckdb.execute(copy, [path]))

    def workbook(self) -> str:
        rows = duckdb.sql(self.select(shop.WORKBOOK))
        return self._kept("sales.xlsx", lambda path: rows.df().to_excel(path, sheet_name="Sales"))

    def other_site(self) -> str:
        select = self.select(shop.OTHER_REGION)
        return self._kept("site.duckdb", lambda path: load_duckdb(select, path, "regional"))

    def _kept(self, name: str, write: Callable[[str], object]) -> str:
        path, unfinished = self.folder / name, self.folder / f"unfinished_{name}"
        if not path.exists():
            write(str(unfinished))
            unfinished.rename(path)
        return str(path)
