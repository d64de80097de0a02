"""The time of whole processes, from launch to exit."""

import subprocess
import sys
import tempfile
import time
from typing import Any

from benchmarks.runs import ENVIRONMENT

# The others are compared with the first.
COMMANDS = {
    'python -c "import duckdb"': ["-c", "import duckdb"],
    "sqlmine --help": ["-m", "sqlmine", "--help"],
    "sqlmine example": ["-m", "sqlmine", "example"],
}


def timed_command(command: str) -> dict[str, Any]:
    # An empty SQLMINE_DB keeps the example out of the user's own database.
    environment = ENVIRONMENT | {"SQLMINE_DB": ""}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, *COMMANDS[command]],
            cwd=folder,
            env=environment,
            check=True,
            capture_output=True,
        )
        return {"outcome": "done", "seconds": time.perf_counter() - start}
