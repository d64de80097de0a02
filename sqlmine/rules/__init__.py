"""The fifth stage: from frequent itemsets to the SELECTs of the result tables."""

from sqlmine.baskets import Lines
from sqlmine.encode.items import shown_item
from sqlmine.engines import Table
from sqlmine.errors import SqlmineError
from sqlmine.rules.filters import wanted_rules
from sqlmine.rules.members import list_members
from sqlmine.rules.strata import stratum_counts
from sqlmine.rules.values import itemset_values
from sqlmine.run import Run
from sqlmine.search import Found
from sqlmine.workplace import Workplace

__all__ = ["result_tables"]


def result_tables(workplace: Workplace, found: Found, lines: Lines | None) -> dict[str, str]:
    """The SELECT in --db of each table, by suffix.

    `lines` serves --label, --value and --control-for, and may be None without them.
    """
    run = workplace.run
    sql, options = run.engine.sql, run.options
    segments = found.coding.segments
    decoded = _decode(run, found)
    rules = wanted_rules(run, found, decoded)
    values, extra = None, []
    if lines and (options.value or options.control_for):
        members = list_members(run, found, lines)
        if options.value:
            values = itemset_values(run, found, members)
            rules = sql.valued_rules(rules, values)
            extra.append("value")
        if options.control_for:
            counts = stratum_counts(run, found, members)
            rules = sql.adjusted_rules(run.engine.scratch("rules", rules), counts, members.baskets)
            extra += [f"adjusted_odds_ratio{end}" for end in ("", "_low", "_high")]
    unkept = options.keep and sql.unkept_itemsets(options.keep, found.itemsets, segments.table)
    tables = {
        "itemsets": sql.itemsets_table(
            decoded, segments.table, segments.segmented, unkept, values, bool(options.time)
        ),
        "rules": sql.counted_rules(rules, segments.segmented, extra),
    }
    if options.label:
        tables["labels"] = sql.labels_table(lines, found.coding.items, shown_item(run))
    tables = workplace.deliver(tables)
    # Measures are quicker to work out than to move.
    measured = workplace.home.engine.sql.rules_table(tables["rules"], segments.segmented, extra)
    return tables | {"rules": measured}


def _decode(run: Run, found: Found) -> Table:
    sql, items = run.engine.sql, found.coding.items
    (item,) = run.engine.columns(f"SELECT {shown_item(run)} FROM {items}")
    # Collecting decimals in an array may forget their precision and scale.
    item_type = item.type if item.kind == "number" else None
    select = sql.decoded_itemsets(found.itemsets, items, shown_item(run), item_type)
    decoded = run.engine.scratch("decoded", select)
    if decoded.rows != found.itemsets.rows:
        raise SqlmineError(
            "Two itemsets got the same 64-bit key, which is very rare. Nothing was published."
            " Run it again with a slightly different threshold."
        )
    return decoded
