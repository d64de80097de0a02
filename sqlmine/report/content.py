"""What a report says, read from one run of a stored result."""

from typing import Any

from sqlmine.errors import InputError
from sqlmine.mining.run import log
from sqlmine.report.cut import PAGE_SIZE
from sqlmine.report.encoding import encoded
from sqlmine.report.settings import notes, settings
from sqlmine.report.tables import PageTables
from sqlmine.results.publish import last_run
from sqlmine.results.readers.choice import Choice
from sqlmine.results.readers.handle import ResultHandle
from sqlmine.results.readers.listings import ITEMSETS, RULES, why_empty
from sqlmine.results.readers.names import unknown_names
from sqlmine.results.readers.rows import as_records
from sqlmine.results.readers.wording import finding_text, unit


def read_content(result: ResultHandle, choice: Choice) -> dict[str, Any]:
    """The page's variables. A result without rules is shown by its itemsets."""
    with result.snapshot() as tables:
        if unknown := unknown_names(tables, choice.with_):
            raise InputError("\n".join(unknown))
        run = last_run(tables.engine, tables.name)
        listing = RULES if run.rules else ITEMSETS
        page = PageTables(tables, listing, choice)
        if not page.total:
            log.warning(why_empty(tables, listing, choice))
        held, labels = page.read(), tables.read_labels()
    findings = as_records(held["findings"])
    held["findings"]["sentence"] = [finding_text(row, labels, run.options).body for row in findings]
    by = run.options.get("by", "")
    segment = by.replace("_", " ") if by.isidentifier() else "segment"
    return {
        "run": run,
        "notes": notes(run),
        "settings": settings(run),
        "data": encoded(held, labels)
        | {
            "name": tables.name.name,
            "kind": listing.suffix,
            "total": page.total,
            "baskets": run.baskets,
            "chosen": choice.with_,
            "hasFindings": page.has_findings,
            "inTime": "time" in run.options,
            "pageSize": PAGE_SIZE,
            "words": {"basket": unit(run.options), "segment": segment},
        },
    }
