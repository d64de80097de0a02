"""The sequences to show first: different paths whose order matters, in plain words."""

from collections.abc import Mapping
from typing import Any

from sqlmine.queries import Query
from sqlmine.results.readers.display import counted, percent
from sqlmine.results.readers.handle import ResultHandle, ResultTables
from sqlmine.results.readers.labels import value_key
from sqlmine.results.readers.rows import Rows, table_query
from sqlmine.results.readers.wording import FindingText, in_segment

NO_ORDER_STANDS_OUT = (
    "No order stands out from chance. For that, clearly more customers must take two steps one way"
    " round than the other."
)
READING_NOTE = (
    "Clearly more customers take each step and the next in this order than in reverse."
    " That is no proof of cause: seasons and launches put things in order too."
)
_MOST_COMPARED = 5000


def leading_paths(result: ResultHandle, most: int) -> list[FindingText]:
    """The best paths, but for those of which half the items are in better ones."""

    def select(tables: ResultTables) -> Query:
        segmented = "segment" in tables.columns("sequences")
        return tables.engine.sql.ordered_paths(tables.table("sequences"), segmented)

    paths, _ = Rows(result, table_query(result, select)).records(_MOST_COMPARED)
    texts, shown = list[FindingText](), set[Any]()
    for path in paths:
        items = set(map(value_key, path["items"]))
        if len(items) == len(path["items"]) and 2 * len(items & shown) < len(items):
            texts.append(_in_words(path))
            shown |= items
    return texts[:most]


def _in_words(path: Mapping[str, Any]) -> FindingText:
    reverse = path["reverse_count"]
    body = f"{counted(path['customer_count'], 'customer')} ({percent(path['support'], 2)})"
    if reverse is not None:
        body += f", against {reverse:,} the other way round"
    before = "first step" if reverse is not None else "steps before it"
    body += (
        f". The last step follows for {percent(path['confidence'], 2)} of those with the {before}."
    )
    return in_segment(path, path["sequence"], body)
