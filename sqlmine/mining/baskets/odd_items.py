"""Signs in the items themselves that a text was cut in the wrong places, whatever its format."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlmine.mining.source import Source
from sqlmine.mining.source.relation import as_option
from sqlmine.spec.source import SourceSpec

_SHOWN_CHARACTERS = 40
_SEPARATED = {each: f".+{re.escape(each)}.+" for each in ",;|\t:"} | {" ": r"\d+( +\d+)+"}
_PIECE_OF_LIST = "|".join(
    (
        r"""[\[{(]\s*['"].*|.*['"]\s*[\]}]|'.*'""",  # in quotes
        r"[\[{(][^\]})]*|[^\[{(]*[\]})]",  # with a bracket that lacks its other half
        r"\{.*,.*\}|\[[^\]]*,[^\[]*\]",  # a whole list
    )
)


def shown(text: str) -> str:
    """A text in quotes, short and on one line."""
    short = text if len(text) <= _SHOWN_CHARACTERS else f"{text[: _SHOWN_CHARACTERS - 1]}…"
    return json.dumps(short, ensure_ascii=False)


class _Sign(NamedTuple):
    pattern: str  # of an item
    share: float  # of the baskets, and at least two, must hold such an item
    doubt: str  # the cause and the remedy
    needs_single: bool = False  # whether it counts only where no basket has two items


def doubt_about_items(
    source: Source,
    options: SourceSpec,
    baskets: list[list[str]],
    are_all_single: Callable[[], bool],
) -> str | None:
    """`baskets` are the first ones. Items that came in an array are taken as they are."""
    cut = source.file and source.file.cut_column
    name = cut or options.item or (options.split and options.items) or (options.columns and "*")
    if not name or source.find(name) in map(source.find, options.as_text):
        return None
    are_single = max(map(len, baskets)) == 1
    for sign in _signs(source, options, len(baskets)):
        fits = re.compile(sign.pattern, re.DOTALL).fullmatch
        found = [item for basket in baskets if (item := next(filter(fits, basket), None))]
        is_common = len(found) >= max(sign.share * len(baskets), 2)
        if is_common and (not sign.needs_single or (are_single and are_all_single())):
            return (
                f"The items of {source.title}, such as {shown(found[0])}, {sign.doubt} If they are"
                f" right, use --as-text {as_option(name)}."
            )
    return None


def _signs(source: Source, options: SourceSpec, baskets: int) -> Iterator[_Sign]:
    if options.columns and not (source.file and source.file.cut_column):
        doubt = "are lists. Name their column in --items, in place of --columns."
        yield _Sign(r"""[^=]*=[\[{(]\s*['"].*""", 0.6, doubt)
        return
    yield _Sign(_PIECE_OF_LIST, 0.6, f"are lists or pieces of lists. {_as_lists(source, options)}")
    for separator, pattern in _SEPARATED.items():
        doubt = (
            f"hold {shown(separator)}. If it stands between items, use"
            f" {_splitting(options, separator)}. If it sets off a quantity, take those out."
        )
        if not options.item and baskets > 2:
            yield _Sign(pattern, 0.9, doubt)
        yield _Sign(pattern, 0.5, doubt, needs_single=True)
    if not (options.item or {"-1", "-2"} & set(options.exclude)):
        yield _Sign("-[12]", 1, "end the steps of sequences. To mine baskets, take those out.")


def _as_lists(source: Source, options: SourceSpec) -> str:
    if not source.file:
        return "Make an array of each list in a SELECT, and give it as --items."
    if options.item:
        return f"Use --items {shlex.quote(options.item)} in place of --item."
    if options.items:
        return "Write every cell as one flat list, such as ['fig', 'oat']."
    return (
        "If each line is one list, use --no-header --items column1 --separator tab in place of"
        " --layout."
    )


def _splitting(options: SourceSpec, separator: str) -> str:
    written = shlex.quote({"\t": "tab", " ": "space"}.get(separator, separator))
    if options.item:
        return f"--items {shlex.quote(options.item)} --split {written} in place of --item"
    if options.items:
        return f"--split {written}"
    # The sign that was found lies either within the list or between the key and the list.
    listed = "--separator : --split ','" if separator == ":" else f"--split {written}"
    return (
        f"--separator {written}. If each line is a key and then a list, use --no-header"
        f" --items column2 {listed} in place of --layout"
    )
