"""--hierarchy: each line also stands for its item's ancestors."""

from dataclasses import replace

from sqlmine.baskets.lines import Lines
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.run import Run
from sqlmine.source import open_source


def with_ancestors(run: Run, lines: Lines) -> Lines:
    engine, sql = run.engine, run.engine.sql
    hierarchy = open_source(engine, run.options.hierarchy, Options())
    item, *levels = hierarchy.columns
    if not levels:
        raise InputError(
            f"--hierarchy needs the item and at least one ancestor, a column each, but"
            f" {hierarchy.title} has one column."
        )
    quote, literal = engine.text.identifier, engine.text.literal
    texts = [sql.dialect.exact_text(quote(item.name))]
    texts += [sql.ancestor_item(literal(f"{level.name}="), quote(level.name)) for level in levels]
    run.ancestry = engine.scratch("ancestry", sql.ancestry(hierarchy.sql, texts))

    select = sql.lines_with_ancestors(lines, lines.column_names(engine), run.ancestry)
    lines = replace(lines, relation=engine.scratch("lines", select).name, is_table=True)
    outside, example, inside = engine.row(sql.items_outside_hierarchy(lines, run.ancestry))
    if outside and not inside:
        raise InputError(
            f'The first column of {hierarchy.title}, "{item.name}", holds none of the items, such'
            f' as "{example}". --hierarchy needs the item first, then its ancestors.'
        )
    if outside:
        run.note(f'Items with no ancestor in the hierarchy: {outside:,}, such as "{example}".')
    return lines
