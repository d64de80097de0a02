"""The last stage: the result tables replace the earlier ones, together."""

from sqlmine.results.publish.names import FORMAT_VERSION, ResultName, Stored, claim, find_result
from sqlmine.results.publish.records import RunRecord, earlier_run, last_run
from sqlmine.results.publish.tables import Kept, write_tables

__all__ = [
    "FORMAT_VERSION",
    "Kept",
    "ResultName",
    "RunRecord",
    "Stored",
    "claim",
    "earlier_run",
    "find_result",
    "last_run",
    "write_tables",
]
