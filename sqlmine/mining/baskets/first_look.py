"""A look at the first lines of a run: one basket for the summary, and signs of a misreading."""

from functools import partial

from sqlmine.mining.baskets.lines import LineReader, Lines
from sqlmine.mining.baskets.odd_items import doubt_about_items, shown
from sqlmine.mining.run import Run
from sqlmine.mining.source import Source
from sqlmine.mining.source.doubts import MANY, SAMPLE_ROWS, counts_up
from sqlmine.mining.source.lists import doubt_about_objects

_SHOWN_ITEMS = 8
# A table's lines stay in its database, but for these few.
_TABLE_ROWS = 80
# By a basket's key: its items, each with its label.
_Baskets = dict[tuple[str, ...], dict[str, str]]


def look_at_lines(run: Run, reader: LineReader, lines: Lines) -> None:
    engine, source, options = run.engine, reader.source, lines.spec
    if options.time or options.near:
        return
    most = SAMPLE_ROWS if source.file else _TABLE_ROWS
    select = engine.sql.first_lines(lines, bool(options.label), most)
    sample = engine.rows(select)
    engine.scans.subtract(set(select.reads))  # so few rows are no scan of the source
    baskets: _Baskets = {}
    for *key, item, label in sample:
        if item is not None and None not in key:
            baskets.setdefault(tuple(key), {})[item] = label or item
    if not baskets:
        return
    items = [list(each) for each in baskets.values()]
    are_single = partial(_are_single, run, source, lines, len(sample) < most)
    doubt = doubt_about_items(source, options, items, are_single)
    if source.file:
        if doubt:
            reader.doubt(doubt)
        cells = [item for basket in items for item in basket]
        if options.item and len(cells) >= MANY and counts_up(cells):
            run.note(f'The column "{options.item}" counts up, as row numbers do: check --item.')
    else:
        # A table holds what its owner put there, so it is never refused.
        column = source.find(options.items or "")
        if doubt := doubt or (doubt_about_objects(engine, column) if column else None):
            run.private_notes.append(doubt)
    if reader.refuses_doubts:  # the logs of scheduled refreshes get no baskets
        run.private_notes.append(_one_basket(baskets))
    if options.value and (returns := engine.row(engine.sql.negative_baskets(lines))[0]):
        run.note(
            f"{returns:,} {'basket has' if returns == 1 else 'baskets have'} only negative amounts."
            " Returns count as purchases do, unless --where leaves them out."
        )


def _are_single(run: Run, source: Source, lines: Lines, is_all_seen: bool) -> bool:
    """Whether no basket has two items, given that none has in the first lines."""
    if is_all_seen or not source.file:
        return is_all_seen
    return not run.engine.rows(run.engine.sql.basket_that_varies(lines, "item"))


def _one_basket(baskets: _Baskets) -> str:
    key = next((key for key, items in baskets.items() if len(items) > 1), next(iter(baskets)))
    items = [shown(label) for label in baskets[key].values()]
    name = ", ".join(shown(part)[1:-1] for part in key)
    more = ", …" if len(items) > _SHOWN_ITEMS else "."
    return f"As read, basket {name} holds {', '.join(items[:_SHOWN_ITEMS])}{more}"
