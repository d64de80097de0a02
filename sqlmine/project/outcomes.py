"""What `sqlmine run --format json` tells an orchestrator."""

import json
from collections.abc import Mapping
from typing import Any

from sqlmine.errors import SqlmineError
from sqlmine.result import Result

Outcome = Result | SqlmineError | None  # None: the model was only checked, and is valid


def as_json(outcomes: Mapping[str, Outcome], exit_status: int, error: str | None) -> str:
    models = [{"name": name} | _described(outcome) for name, outcome in outcomes.items()]
    return json.dumps({"exit_status": exit_status, "error": error, "models": models}, indent=2)


def _described(outcome: Outcome) -> dict[str, Any]:
    if outcome is None:
        return {"status": "valid"}
    if isinstance(outcome, SqlmineError):
        return {"status": "failed", "error": str(outcome), "exit_status": outcome.exit_status}
    run = outcome.run
    counts = ("run_id", "seconds", "baskets", "min_count", "itemsets", "rules")
    return {
        "status": "built",
        "mode": run.details.get("refresh", {}).get("mode", "full"),
        **{name: getattr(run, name) for name in counts},
        "recommendations": run.details.get("recommendations", {}),
        "notes": run.details.get("notes", []),
    }
