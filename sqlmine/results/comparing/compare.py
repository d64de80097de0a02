"""How each rule differs between the baskets of two conditions."""

from collections.abc import Iterator

from sqlmine.errors import InputError
from sqlmine.queries import Query
from sqlmine.results.comparing.answer import Answer, Request, Work, start_work
from sqlmine.results.comparing.changes import changes_digest
from sqlmine.results.comparing.counting import count_by_customer, count_by_side
from sqlmine.results.comparing.method import AT_ERROR_RATE, METHOD
from sqlmine.results.comparing.sides import Side, count_sides, open_sides
from sqlmine.results.readers.display import counted

_COLUMNS = [
    *("antecedent", "consequent"),
    *(f"{side}_{name}" for side in "ab" for name in ("basket_count", "confidence", "lift")),
    *("difference", "difference_low", "difference_high", "q_value"),
    *("changed", "a_antecedent_count", "b_antecedent_count"),
]


def compare(request: Request, a: str, b: str) -> Answer:
    with start_work(request, "compare", "compared rules", ["customer"]) as work:
        reader, engine, sql = work.reader, work.reader.run.engine, work.reader.run.engine.sql
        if not reader.record.rules:
            raise InputError("The result has no rules to compare. Mine it with lower thresholds.")
        compared, sides = _compared_rules(work, a, b)
        chosen, order = work.chosen(compared), sql.clearest_first(reader.segmented)
        answer = work.answer(chosen, _COLUMNS, order)
        rules, tested, _, _, *as_mined = engine.row(sql.comparison_totals(compared))
        answer.sentences = [
            *_found(sides, *engine.row(sql.comparison_totals(chosen))[:4]),
            _assumption(reader.spec.customer),
            *_bias(sides, [count == rules for count in as_mined]),
        ]
        answer.digest = changes_digest(work, chosen, order, tested)
        return answer


def _compared_rules(work: Work, a: str, b: str) -> tuple[Query, list[Side]]:
    reader, run, engine = work.reader, work.reader.run, work.reader.run.engine
    sql, stored = engine.sql, reader.tables.table("rules")
    source = open_sides(reader, work.source, a, b, work.request.options.get("where"))
    lines = reader.read(source)
    joins = reader.join_conditions(lines)
    known = sql.known_items(stored, None, reader.segmented)
    coding = reader.code_items(source.source, lines, joins, known)
    baskets, sides = count_sides(engine, lines, coding)

    rules = sql.in_segments(sql.all_rows(stored), coding.segments.table, joins).subquery
    has_customer = bool(lines.spec.customer)
    if has_customer:
        select = count_by_customer(run, lines, coding, rules, baskets, reader.record.baskets)
    else:
        select = count_by_side(run, lines, coding, rules)
    counts = engine.scratch("counts", select, counts=True)
    select = sql.recounted_rules(stored, rules, counts, sql.segment_sides(baskets), has_customer)
    recounted = engine.scratch("counts", select, counts=True)
    tested = engine.scratch("counts", sql.tested_differences(recounted, has_customer, METHOD))
    return sql.compared_rules(stored, tested, reader.segmented).subquery, sides


def _found(sides: list[Side], rules: int, tested: int, clear: int, own: int) -> list[str]:
    a, b = sides
    if not tested:
        return [
            f"None of {counted(rules, 'rule')} could be tested: no antecedent is on both sides."
            " A rule of a result mined --by counts only in its own segment."
        ]
    found = f"{clear:,} differ{'s' * (clear == 1)}" if clear else "none differs"
    sentences = [
        f"Of {counted(rules, 'rule')}, {found} clearly between {counted(a.baskets, 'basket')} in a"
        f" and {b.baskets:,} in b, {AT_ERROR_RATE}."
    ]
    if own < clear:
        sentences.append(f"For {clear - own:,}, the consequent just became commoner or rarer.")
    if untested := rules - tested:
        sentences.append(f"Not tested, as a side has no basket with the antecedent: {untested:,}.")
    return sentences


def _assumption(customer: str | None) -> str:
    if customer:
        return f"The tests allow for the habits of each {customer}."
    return (
        "The tests assume that baskets are independent. If customers come back, they find too much:"
        " name their column with --customer."
    )


def _bias(sides: list[Side], has_mined_counts: list[bool]) -> Iterator[str]:
    for side, other, is_same in zip(sides, sides[::-1], has_mined_counts, strict=True):
        if is_same or side.mined / side.baskets > 2 * other.mined / other.baskets:
            where = "on side {} alone" if is_same or not other.mined else "mostly on side {}"
            yield (
                f"The rules were mined {where.format(side.name)}, which favours false changes:"
                " those that were lucky there seem weaker on the other. Mine both sides together,"
                " and compare again."
            )
