"""The ways in which a source can hold baskets."""

from sqlmine.baskets.lines import Lines, SourceReader
from sqlmine.errors import InputError
from sqlmine.run import Run
from sqlmine.source import Source


def layout_lines(run: Run, source: Source) -> Lines:
    """The lines of a source in the layout that the options name."""
    options = run.options
    reader = SourceReader(run.engine, source, options)
    if not (options.basket and options.item):
        names = ", ".join(column.name for column in source.columns)
        raise InputError(
            f"Name the columns with --basket and --item. Those of {source.title}: {names}."
        )
    if source.column(options.item).kind == "array":
        raise InputError(f'The column "{options.item}" holds arrays. Give it as --items.')
    keys = reader.keys()
    relation = reader.select(keys | {"item": reader.column(options.item)})
    return reader.lines(relation, list(keys), is_table=source.is_table)
