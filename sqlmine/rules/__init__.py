"""The fifth stage: from frequent itemsets to the SELECTs of the result tables."""

from sqlmine.baskets import Lines
from sqlmine.engines import Table
from sqlmine.errors import SqlmineError
from sqlmine.option_values import exact
from sqlmine.rules.splits import confident_splits
from sqlmine.run import Run
from sqlmine.search import Found

__all__ = ["result_tables"]


def result_tables(run: Run, found: Found, lines: Lines | None) -> dict[str, str]:
    """The SELECT of each table, by suffix.

    `lines` serves --label, --value and --control-for, and may be None without them.
    """
    sql, options = run.engine.sql, run.options
    segments = found.coding.segments
    decoded = _decode(run, found)
    rules = sql.allowed_splits(
        confident_splits(run, found),
        decoded,
        segments.table,
        segments.segmented,
        options.min_lift and exact(options.min_lift),
        options.max_antecedent,
    )
    tables = {
        "itemsets": sql.itemsets_table(decoded, segments.table, segments.segmented),
        "rules": sql.rules_table(rules, segments.segmented),
    }
    if options.label:
        tables["labels"] = sql.labels_table(lines, found.coding.items)
    return tables


def _decode(run: Run, found: Found) -> Table:
    select = run.engine.sql.decoded_itemsets(found.itemsets, found.coding.items)
    decoded = run.engine.scratch("decoded", select)
    if decoded.rows != found.itemsets.rows:
        raise SqlmineError(
            "Two itemsets got the same 64-bit key, which is very rare. Nothing was published."
            " Run it again with a slightly different threshold."
        )
    return decoded
