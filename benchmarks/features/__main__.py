"""python -m benchmarks.features --help"""

import signal
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import click

from benchmarks.features.bench import Bench
from benchmarks.features.cases import CASES, PLAIN, WARM_UP, Case
from benchmarks.features.engines import ENGINES, USUAL_LINES
from benchmarks.features.inputs import Inputs
from benchmarks.features.interfaces import INTERFACES
from benchmarks.features.report import Report, table
from benchmarks.results import Results

_QUICK_SECONDS = 2  # a slower run is not repeated


@dataclass(frozen=True)
class Job:
    """The cases to time through one interface, on one engine, at one size."""

    results: Results
    engine: str
    lines: int
    interface: str
    cases: list[Case]
    repeats: int

    def key(self, case: Case) -> tuple[str, ...]:
        return self.engine, str(self.lines), self.interface, case.name

    def pending(self) -> list[Case]:
        return [
            case
            for case in self.cases
            if INTERFACES[self.interface].has(self.engine, case)
            and self.results.cell(*self.key(case)).wants_more(self.repeats, _QUICK_SECONDS)
        ]

    def work(self, bench: Bench, cap: float, deadline: float) -> None:
        while time.monotonic() < deadline and (cases := self.pending()):
            in_time = takewhile(lambda _: time.monotonic() < deadline, cases)
            for case, run in INTERFACES[self.interface].time(bench, in_time, cap):
                self.results.add(run, *self.key(case))
                click.echo(f"{' '.join(self.key(case))}: {run}", err=True)


@click.command(context_settings={"show_default": True})
@click.option("-e", "--engine", "engines", multiple=True, type=click.Choice(ENGINES))
@click.option("-i", "--interface", "interfaces", multiple=True, type=click.Choice(INTERFACES))
@click.option("-c", "--case", "words", multiple=True, help="Cases whose names hold this text.")
@click.option("--size", "sizes", multiple=True, type=click.Choice([1, 10]), help="Times the usual.")
@click.option("--lines", type=int, help=f"The usual size, in place of {USUAL_LINES}.")
@click.option("--cap", default=60.0, help="Seconds after which a run is stopped.")
@click.option("--repeats", default=1, help=f"Runs of a case that takes under {_QUICK_SECONDS} s.")
@click.option("--again", is_flag=True, help="Forgets the earlier runs of the chosen cases.")
@click.option("--stop-after", default=float("inf"), help="Seconds after which no case starts.")
@click.option("--work-folder", type=Path, help="Keeps the data here, for the next time.")
@click.option("--results", "file", type=Path, default=Path(__file__).parents[1] / "features.json")
@click.option("--prepare-only", is_flag=True, help="Fills the work folder, and times nothing.")
@click.option("--report-only", is_flag=True, help="Prints the saved results.")
def main(
    engines: tuple[str, ...],
    interfaces: tuple[str, ...],
    words: tuple[str, ...],
    sizes: tuple[int, ...],
    lines: int | None,
    cap: float,
    repeats: int,
    again: bool,
    stop_after: float,
    work_folder: Path | None,
    file: Path,
    prepare_only: bool,
    report_only: bool,
) -> None:
    """Times the chosen cases that have no result yet, and prints all results as Markdown.

    Python is timed after a warm-up, the command line as a whole process, and dbt without its start.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that servers are stopped
    deadline = time.monotonic() + stop_after
    results = Results(file)
    usual = {engine: lines or USUAL_LINES[engine] for engine in engines or ENGINES}
    cases = [case for case in CASES if not words or any(word in case.name for word in words)]
    if not cases:
        raise click.UsageError("No case has such a name. --report-only lists them.")
    groups = [
        [
            Job(results, engine, usual[engine] * size, interface, cases, repeats)
            for interface in interfaces or INTERFACES
        ]
        for engine in usual
        for size in sizes or (1, 10)
        if not report_only
    ]
    for job in (job for jobs in groups for job in jobs if again):
        for case in cases:
            results.forget(*job.key(case))
    for jobs in groups:
        if time.monotonic() > deadline or not any(job.pending() for job in jobs):
            continue
        with ExitStack() as stack:
            bench = _open_bench(stack, jobs[0], work_folder)
            if prepare_only:
                for call in (WARM_UP, *(case.call for case in cases)):
                    bench.provide(call)
                continue
            for job in jobs:
                job.work(bench, cap, deadline)
    if not prepare_only:
        _print([Report(results, engine, usual[engine]) for engine in usual])


def _open_bench(stack: ExitStack, job: Job, folder: Path | None) -> Bench:
    if folder is None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o711)  # Postgres may run as another user
    inputs = Inputs(folder.resolve(), job.lines)
    bench = Bench(stack.enter_context(ENGINES[job.engine](inputs.folder)), inputs)
    bench.provide(PLAIN.call)  # for the cases that name its table only in SQL
    return bench


def _print(reports: list[Report]) -> None:
    click.echo(table(reports))
    for report in reports:
        click.echo(report.remarks())
    if any(report.disagreements() for report in reports):
        raise click.ClickException("The interfaces found different numbers of itemsets or rules.")


if __name__ == "__main__":
    main()
