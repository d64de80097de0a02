"""The last stage: the result tables replace the earlier ones, together."""

from sqlmine.publish.names import FORMAT_VERSION, ResultName, Stored, claim, find_result
from sqlmine.publish.records import RunRecord, last_run, record_run
from sqlmine.publish.tables import Kept, drop_result, replace_table, write_tables

__all__ = [
    "FORMAT_VERSION",
    "Kept",
    "ResultName",
    "RunRecord",
    "Stored",
    "claim",
    "drop_result",
    "find_result",
    "last_run",
    "record_run",
    "replace_table",
    "write_tables",
]
