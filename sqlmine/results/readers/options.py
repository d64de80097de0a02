"""The options with which a reader opens baskets: those of the run, unless others are given."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from sqlmine.errors import InputError
from sqlmine.spec.options import ABOUT, Options, check_known

RUN_OPTIONS = ("memory_limit", "threads", "show_sql")
_OF_FILES = [name for name, about in ABOUT.items() if about.group == "Reading a file"]
_KEYED = ("item", "items", "columns")
_LAYOUTS = (*_KEYED, "layout")
_OF_BASKETS = [
    *(name for name, about in ABOUT.items() if about.group == ABOUT["basket"].group),
    *("by", "weight", "hierarchy", "near", "radius", "lon_lat"),
]
# Labels and the edges of ranges are the result's own.
SOURCE_OPTIONS = [
    *(name for name in _OF_BASKETS if name not in ("label", "bins", "radius", "lon_lat")),
    *_OF_FILES,
    *RUN_OPTIONS,
]


def given_options(options: Mapping[str, Any], also: Collection[str] = ()) -> dict[str, Any]:
    """The options that were given. The command line passes the others as None or False."""
    check_known(options, [*SOURCE_OPTIONS, *also])
    return {name: each for name, each in options.items() if each is not None and each is not False}


def source_options(
    mined: Mapping[str, Any],
    origin: str | None,
    source: Any,
    given: Mapping[str, Any],
    also: Collection[str] = (),
) -> Options:
    """The options with which to read `source`. If that is None, the mined source `origin`.

    `also` names further options of the run that this reader needs.
    """
    names = {*_OF_BASKETS, *also} - {"label"}
    if source is not None:
        names.remove("where")
    if source is None or _ending(source) == _ending(origin):
        names.update(_OF_FILES)
    if isinstance(source, list | tuple) or any(name in given for name in _LAYOUTS):
        names -= {*_LAYOUTS, "bins", "split", "skip_columns"}
        if not any(name in given and (name == "item" or name in mined) for name in _KEYED):
            names.remove("basket")
    elif mined.get("columns") == ["*"]:
        names |= {"control_for", "customer"}  # or these columns would become items
    options = {name: mined[name] for name in names & mined.keys()} | dict(given)
    for name in ("by", "hierarchy", "near"):
        if name in given and name not in mined:
            raise InputError(f"The result was mined without --{name}. Leave it out.")
    if isinstance(options.get("hierarchy"), dict):
        raise InputError("The result's hierarchy was a data frame. Give it again as --hierarchy.")
    return Options.parse(options)


def _ending(source: Any) -> str | None:
    return Path(source).suffix.lower() if isinstance(source, str | Path) else None
