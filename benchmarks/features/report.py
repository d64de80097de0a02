"""One engine's results as Markdown: a table, and what stands out in it."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.features.cases import CASES, PLAIN, Case
from benchmarks.features.interfaces import INTERFACES
from benchmarks.results import Cell, Results

MOST_GROWTH = 13  # times the usual size's time, at ten times the size
MOST_PLAIN_RUNS = 3


@dataclass(frozen=True)
class Report:
    results: Results
    engine: str
    usual_lines: int

    def markdown(self) -> str:
        """A dash is a case that the interface does not have, and a blank one not yet run."""
        columns = [
            (name, lines)
            for name, interface in INTERFACES.items()
            for lines in self._sizes
            if interface.has(self.engine, PLAIN)
        ]
        titles = [
            INTERFACES[name].title + ("" if lines == self.usual_lines else " ×10")
            for name, lines in columns
        ]
        rows = [["Case", *titles, "Itemsets", "×10"], ["---", *["--:"] * (len(columns) + 2)]]
        for case in CASES:
            times = [self._time(name, lines, case) for name, lines in columns]
            counts = [self._counts(lines, case) for lines in self._sizes]
            rows.append([case.name, *times, *(f"{min(c)[0]:,}" if c else "" for c in counts)])
        parts = [
            f"## {self.engine}: seconds for {self._sizes[0]:,} and {self._sizes[1]:,} lines",
            "\n".join(f"| {' | '.join(row)} |" for row in rows),
        ]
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

    def _time(self, interface: str, lines: int, case: Case) -> str:
        if not INTERFACES[interface].has(self.engine, case):
            return "-"
        cell = self._cell(interface, lines, case)
        if cell.outcome == "done":
            return f"{cell.median('seconds'):.2f}"
        return cell.outcome or ""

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
