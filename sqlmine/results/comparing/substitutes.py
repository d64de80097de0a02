"""Pairs of items that meet far less often than the sizes of their baskets would have it."""

from dataclasses import replace

from sqlmine.errors import LimitError
from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode import Baskets, Coding, measure_baskets, merge_if_dense
from sqlmine.mining.encode.sizes import encode_with_sizes
from sqlmine.mining.findings.method import Method as Findings
from sqlmine.mining.run import Run
from sqlmine.mining.search.limits import check_pair_work
from sqlmine.mining.search.pairs import pair_counts
from sqlmine.queries import Query, WorkTable
from sqlmine.results.comparing.answer import Answer, Request, start_work
from sqlmine.results.comparing.method import METHOD
from sqlmine.results.comparing.shortfalls import pairs_digest, pairs_sentences
from sqlmine.results.readers.reader_run import ReaderRun
from sqlmine.spec.options import Options
from sqlmine.spec.search import SearchSpec

_COLUMNS = ["item", "other_item", "basket_count", "expected_count", "q_value"]
_OF_CUSTOMERS = ["shared_customers", "same_customers"]


def substitutes(request: Request) -> Answer:
    with start_work(request, "substitutes", "substitutes", ["customer", "category"]) as work:
        reader, run, sql = work.reader, work.reader.run, work.reader.run.engine.sql
        by_category, has_customer = bool(reader.spec.category), bool(reader.spec.customer)
        # The result's own categories are stored with its labels. Excluded items add to no size.
        read = replace(
            reader.spec,
            category=request.options.get("category"),
            exclude=tuple(reader.record.options.get("exclude", ())),
        )
        source = replace(reader, spec=read).open(work.source, "substitutes")
        lines = reader.read(source)
        tables, joins = reader.tables, reader.join_conditions(lines)
        known = sql.known_items(tables.table("rules"), tables.table("itemsets"), reader.segmented)
        coding = reader.code_items(source.source, lines, joins, known)

        categories = _categories(reader, lines, coding) if by_category else None
        most_itemsets = reader.record.options.get("max_itemsets", Options.max_itemsets)
        spec = SearchSpec.of(Options(max_itemsets=most_itemsets))
        pairs, tests = _clear_shortfalls(run, spec, lines, coding, categories)
        chosen = work.chosen(sql.substitute_pairs(pairs, coding, has_customer, METHOD).subquery)
        order = sql.best_substitutes_first(reader.segmented, has_customer)
        answer = work.answer(chosen, _COLUMNS + _OF_CUSTOMERS * has_customer, order)
        found = run.engine.count(sql.all_rows(chosen.named("pairs")))
        answer.sentences = pairs_sentences(found, tests, coding.segments.baskets, reader.spec)
        answer.digest = pairs_digest(answer, request.on_screen, found)
        return answer


def _categories(reader: ReaderRun, lines: Lines, coding: Coding) -> Query:
    sql = reader.run.engine.sql
    if not lines.spec.category:
        return sql.item_categories(coding.items, reader.tables.table("labels"), "stored_item")
    labels = sql.labels_table(lines, ["category"], coding.items)
    return sql.item_categories(coding.items, reader.run.engine.scratch("items", labels), "item")


def _clear_shortfalls(
    run: Run, spec: SearchSpec, lines: Lines, coding: Coding, categories: Query | None
) -> tuple[WorkTable, int]:
    """The pairs, and how many were tested."""
    engine, sql, options = run.engine, run.engine.sql, lines.spec
    carry = ["customer", *["segment_id"] * lines.segmented] if options.customer else []
    coding, baskets = encode_with_sizes(run, spec, lines, coding, carry)
    items = engine.scratch("items", sql.supported_items(coding.profile, coding))
    rates = engine.scratch("counts", sql.band_rates(coding.profile, items))
    is_wide = bool(options.columns and not options.layout)
    select = sql.item_reaches(rates, coding.items, categories, is_wide, METHOD.least_expected)
    tested, counts = _count_pairs(run, spec, baskets, coding, engine.scratch("items", select))
    rare = engine.scratch("pairs", sql.rare_pairs(tested, counts, METHOD))
    items_compete = Findings.of(options, coding.segments, 1).items_compete
    select = sql.short_pairs(rare, rates, items, coding.profile, items_compete, METHOD)
    short = engine.scratch("pairs", select)
    if options.customer:
        return _among_customers(run, baskets, coding, short, tested.rows), tested.rows
    select = sql.clear_shortfalls(short, None, tested.rows, METHOD)
    return engine.scratch("pairs", select), tested.rows


def _count_pairs(
    run: Run, spec: SearchSpec, baskets: Baskets, coding: Coding, reaches: WorkTable
) -> tuple[WorkTable, WorkTable]:
    """The pairs that are common enough to test, and the counts of those that occur."""
    engine, sql = run.engine, run.engine.sql
    table = engine.scratch("baskets", sql.reachable_baskets(baskets, reaches))
    narrowed = merge_if_dense(run, measure_baskets(run, table, baskets.weighted, coding), coding)
    try:
        check_pair_work(spec, narrowed.lengths)
    except LimitError:
        raise LimitError(
            f"The baskets hold up to {narrowed.lengths[-1].length:,} common items, which make too"
            " many pairs. Leave the longest out with --where, or mine with a higher --min-count."
        ) from None
    pairs = engine.scratch("pairs", sql.reachable_pairs(reaches, METHOD.least_expected))
    firsts = engine.scratch("firsts", sql.first_items(pairs))
    work = sum(each.pairs for each in narrowed.lengths)
    counts = pair_counts(run, narrowed, coding, work, 1, firsts=firsts)
    return pairs, engine.scratch("counts", counts, counts=True)


def _among_customers(
    run: Run, baskets: Baskets, coding: Coding, short: WorkTable, tests: int
) -> WorkTable:
    engine, sql = run.engine, run.engine.sql
    held = engine.scratch("held", sql.customer_items(baskets, coding.segments.segmented))
    shares = engine.scratch("held", sql.customer_shares(held))
    tastes = engine.scratch("items", sql.item_tastes(shares, coding.items), counts=True)
    clear = engine.scratch("pairs", sql.clear_shortfalls(short, tastes, tests, METHOD))
    masks = engine.scratch("masks", sql.buyer_masks(shares, clear))
    most = max(METHOD.buyers_in_all // max(clear.rows, 1), METHOD.least_buyers)
    buyers = engine.scratch("held", sql.some_buyers(shares, clear, most))
    select = sql.shared_shortfalls(clear, masks, buyers, shares, tastes)
    return engine.scratch("pairs", select, counts=True)
