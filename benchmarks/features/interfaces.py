"""The ways to use sqlmine, and the cases that each can express."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from benchmarks.features.bench import Bench
from benchmarks.features.cases import FRAME, Case
from benchmarks.features.dbt import is_in_dbt, through_dbt
from benchmarks.features.direct import Timings, through_cli, through_python


@dataclass(frozen=True)
class Interface:
    title: str
    time: Callable[[Bench, Iterable[Case], float], Timings]
    has: Callable[[str, Case], bool]  # takes the engine's name


INTERFACES = {
    "python": Interface("Python", through_python, lambda engine, case: True),
    "cli": Interface(
        "CLI", through_cli, lambda engine, case: case.call.options.get("source") != FRAME
    ),
    "dbt": Interface(
        "dbt", through_dbt, lambda engine, case: engine != "spark" and is_in_dbt(case)
    ),
}
