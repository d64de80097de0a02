"""Times cases as dbt models, all in one build, by the times that dbt reports."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.features import shop
from benchmarks.features.bench import Bench
from benchmarks.features.cases import WARM_UP, Call, Case
from benchmarks.features.direct import Run, Timings
from tests.dbt_project import DbtProject

_OF_ITEMSETS = {"basket", "item", "min_support", "min_count", "top", "max_size", "max_itemsets"}
_OF_RULES = {"min_confidence", "min_lift", "max_antecedent", "max_consequent", "max_rules"}
_OF_PROJECT = {"source", "name", "where", "no_rules"}  # said by the models themselves


def is_in_dbt(case: Case) -> bool:
    options = case.call.options
    return (
        case.call.command == "mine"
        and not case.before
        and options["source"] in shop.TABLES
        and options.keys() <= _OF_ITEMSETS | _OF_RULES | _OF_PROJECT
    )


def through_dbt(bench: Bench, cases: Iterable[Case], cap: float) -> Timings:
    """A build is not stopped at the cap, since its other models would be lost."""
    cases = list(cases)
    with tempfile.TemporaryDirectory() as folder:
        project = DbtProject(Path(folder))
        # Models run in order of name, and the first pays for compiling the macros.
        calls = [WARM_UP, *(case.call for case in cases)]
        models = [
            _add_models(project, f"dbt_{number:02}", bench.provide(call))
            for number, call in enumerate(calls)
        ]
        names = [name for each in models for name in each.values()]
        nodes = project.build(bench.target.address, "--threads=1", "--select", *names)
    runs = [_run(bench, each, nodes, cap) for each in models[1:]]
    for name in names:
        bench.execute(f"DROP TABLE IF EXISTS {name}")
    yield from zip(cases, runs, strict=True)


def _add_models(project: DbtProject, prefix: str, call: Call) -> dict[str, str]:
    """Gives the name of the model of the itemsets, and of that of the rules if there is one."""
    options, models = call.options, {}

    def add(table: str, own_options: set[str], select: str) -> None:
        models[table] = f"{prefix}_{table}"
        given = {name: options[name] for name in own_options & options.keys()}
        project.model(models[table], f"sqlmine_{table}", given, select)

    lines = f"{{{{ target.schema }}}}.{options['source']} WHERE {options.get('where', 'TRUE')}"
    add("itemsets", _OF_ITEMSETS, f"SELECT {options['basket']}, {options['item']} FROM {lines}")
    if not options.get("no_rules"):
        add("rules", _OF_RULES, f"SELECT * FROM {{{{ ref('{models['itemsets']}') }}}}")
    return models


def _run(bench: Bench, models: dict[str, str], nodes: dict[str, Any], cap: float) -> Run:
    own = [nodes[name] for name in models.values()]
    for node in own:
        if node["status"] != "success":
            return {"outcome": "failed", "error": node["message"]}
    seconds = round(sum(node["execution_time"] for node in own), 3)
    if seconds > cap:
        return {"outcome": "capped", "seconds": seconds}
    counts = {table: bench.count(name) for table, name in models.items()}
    return {"outcome": "done", "seconds": seconds, "rules": 0} | counts
