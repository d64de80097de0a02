"""The results as Markdown: a table, and what stands out in it."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.features.cases import CASES, PLAIN, Case
from benchmarks.features.interfaces import INTERFACES
from benchmarks.results import Cell, Results

MOST_GROWTH = 13  # times the usual size's time, at ten times the size
MOST_PLAIN_RUNS = 3
_ENGINES = {"duckdb": "DuckDB", "postgres": "Postgres", "spark": "Spark"}


def table(reports: list["Report"]) -> str:
    """Seconds at the usual size and at ten times that. A dash is a case that an interface lacks."""
    columns = [
        (report, name)
        for report in reports
        for name, interface in INTERFACES.items()
        if interface.has(report.engine, PLAIN)
    ]
    titles = [f"{_ENGINES[report.engine]}, {INTERFACES[name].title}" for report, name in columns]
    rows = [["Case", *titles], ["---", *["--:"] * len(columns)]]
    rows += [[case.name, *(each.times(name, case) for each, name in columns)] for case in CASES]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n"


@dataclass(frozen=True)
class Report:
    """One engine's results."""

    results: Results
    engine: str
    usual_lines: int

    def times(self, interface: str, case: Case) -> str:
        if not INTERFACES[interface].has(self.engine, case):
            return "-"
        times = [_time(self._cell(interface, lines, case)) for lines in self._sizes]
        return "refused" if set(times) == {"refused"} else " / ".join(times)

    def remarks(self) -> str:
        parts = [f"## {_ENGINES[self.engine]}: {self._sizes[0]:,} and {self._sizes[1]:,} lines"]
        for title, notes in [
            ("Outliers", self._outliers()),
            ("Refused or failed", self._errors()),
            ("The interfaces disagree", self.disagreements()),
        ]:
            if listed := "\n".join(f"- {note}" for note in dict.fromkeys(notes)):
                parts += [f"{title}:", listed]
        return "\n\n".join(parts) + "\n"

    def disagreements(self) -> list[str]:
        return [
            f"{case.name}, {lines:,} lines: itemsets and rules {sorted(counts)}"
            for case in CASES
            for lines in self._sizes
            if len(counts := self._counts(lines, case)) > 1
        ]

    @property
    def _sizes(self) -> tuple[int, int]:
        return self.usual_lines, self.usual_lines * 10

    def _cell(self, interface: str, lines: int, case: Case) -> Cell:
        return self.results.cell(self.engine, str(lines), interface, case.name)

    def _runs(self, lines: int, case: Case) -> list[dict]:
        return [run for name in INTERFACES for run in self._cell(name, lines, case).runs]

    def _counts(self, lines: int, case: Case) -> set[tuple[int, int]]:
        runs = self._runs(lines, case)
        return {(run["itemsets"], run["rules"]) for run in runs if "itemsets" in run}

    def _errors(self) -> Iterator[str]:
        for case in CASES:
            for lines in self._sizes:
                for run in self._runs(lines, case):
                    if "error" in run:
                        yield f"{case.name}: {' '.join(run['error'].split())}"

    def _outliers(self) -> Iterator[str]:
        for case in CASES:
            notes = [
                f"{interface.title} {', '.join(excesses)}"
                for name, interface in INTERFACES.items()
                if (excesses := list(self._excesses(name, case)))
            ]
            if notes:
                yield f"{case.name}: {'; '.join(notes)}"

    def _excesses(self, interface: str, case: Case) -> Iterator[str]:
        usual, large = (self._cell(interface, lines, case) for lines in self._sizes)
        plain, large_plain = (self._cell(interface, lines, PLAIN) for lines in self._sizes)
        for cell, base, most, words in [
            (usual, plain, MOST_PLAIN_RUNS, " plain runs"),
            (large, large_plain, MOST_PLAIN_RUNS, " plain runs at ×10"),
            (large, usual, MOST_GROWTH, " times as long at ×10"),
        ]:
            if cell.outcome in ("done", "capped") and base.outcome == "done":
                ratio = cell.median("seconds") / base.median("seconds")
                if ratio > most:
                    yield f"{'over ' * (cell.outcome == 'capped')}{ratio:.1f}{words}"
        if "capped" in (usual.outcome, large.outcome):
            yield "capped"


def _time(cell: Cell) -> str:
    if cell.outcome != "done":
        return cell.outcome or "not run"
    seconds = cell.median("seconds")
    return f"{seconds:.{2 if seconds < 1 else 1}f}"
