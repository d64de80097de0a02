"""The options of a run, defined once for the command line, Python and project files."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

from sqlmine.errors import InputError, suggestion
from sqlmine.passwords import masked, without_password
from sqlmine.spec import values
from sqlmine.spec.about import (
    ALGORITHM,
    GROUPS,
    LESS,
    RUN,
    THRESHOLDS,
    About,
    flag,
    option,
    repeatable,
)
from sqlmine.spec.algorithm import AlgorithmSpec
from sqlmine.spec.rules import RuleSpec
from sqlmine.spec.source import SourceSpec

DEFAULT_TOP = 1000


@dataclass(frozen=True)
class Options(AlgorithmSpec, RuleSpec, SourceSpec):
    """All that a user can ask of a run. A stage takes only the spec that is its own."""

    about: ClassVar[dict[str, About]]  # the options that it takes

    min_support: float | None = option(
        THRESHOLDS, "F", values.support, "The least share of baskets, such as 0.005 or 0.5%."
    )
    min_count: int | None = option(THRESHOLDS, "N", values.count, "The least number of baskets.")
    top: int | None = option(
        THRESHOLDS,
        "N",
        values.count,
        "Takes the highest count, never below 2, that gives N itemsets of two or more items."
        f" With no threshold: {DEFAULT_TOP}, or less if that gives over 100,000 rules.",
    )
    max_size: int | None = option(LESS, "N", values.count, "The most items in an itemset.")
    site: tuple[Any, ...] = repeatable(
        ALGORITHM, "DB", values.unparsed, "A database that holds part of the baskets."
    )
    work_in: Any = option(
        ALGORITHM,
        "DB",
        values.unparsed,
        "Streams the baskets to this database, such as :memory:, and mines there.",
    )
    name: str | None = option(
        RUN,
        "[SCHEMA.]NAME",
        values.text,
        "The prefix of the result tables. Default: the table's or file's name.",
    )
    incremental: bool = flag(RUN, "Keeps the state that makes refresh fast.")
    max_itemsets: int = option(RUN, "N", values.count, "Refuses to find more itemsets.", 10_000_000)
    max_rules: int = option(RUN, "N", values.count, "Refuses to make more rules.", 50_000_000)
    threads: int | None = option(RUN, "N", values.count, "The engine's threads for this run.")
    show_sql: bool = flag(RUN, "Prints each statement as it runs.")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Options":
        """Checked options from what a user gave. None stands for an option that was not given."""
        check_known(given, cls.about)
        given = {name: value for name, value in given.items() if value is not None}
        options = cls(**{k: parse_value(k, cls.about[k].parse, v) for k, v in given.items()})
        if options.layout == "matrix" and not (options.columns or options.item or options.items):
            options = replace(options, columns=("*",))
        options._check_combination()
        return options

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        current = {each.name: (getattr(self, each.name), each.default) for each in fields(self)}
        return {
            name: value
            for name, (value, default) in current.items()
            if not (isinstance(value, type(default)) and value == default)
        }

    def stored(self) -> dict[str, Any]:
        """The options as JSON values for the record of a run, without passwords or frames."""
        return {
            name: _storable(value, _HIDING.get(name, str))
            for name, value in self.given().items()
            if name != "show_sql"
        }

    def _check_pairs(self, but: str | None = None) -> None:
        """Refuses an option without one that it needs, or with one that it excludes."""
        given = self.given().keys() - {but}
        for name, needed in _NEEDS:
            if name in given and needed not in given:
                raise InputError(f"{flag_name(name)} needs {flag_name(needed)}.")
        for name, others in _EXCLUDES.items():
            for other in others:
                if name in given and other in given:
                    raise InputError(
                        f"{flag_name(name)} cannot be combined with {flag_name(other)}."
                    )

    def _check_combination(self) -> None:
        given = self.given()
        if self.time and self.customer and not self.within:
            raise InputError("--time needs --within. For paths of steps, use sqlmine sequences.")
        self._check_pairs()
        for other in _EXCLUDED_BY_LAYOUT.get(self.layout or "", ()):
            if other in given:
                raise InputError(
                    f"--layout {self.layout} cannot be combined with {flag_name(other)}."
                )
        for name, algorithms in _SETTINGS_OF.items():
            if name in given and self.algorithm not in algorithms:
                raise InputError(f"{flag_name(name)} needs --algorithm {' or '.join(algorithms)}.")
        if self.algorithm in _SETTINGS_OF["site"] and not self.site:
            raise InputError(f"--algorithm {self.algorithm} needs a --site for each database.")
        if self.near and len(self.near) != 2:
            raise InputError("--near takes two columns, such as x,y.")
        if wanted := set(self.exclude) & {*self.antecedent, *self.consequent}:
            raise InputError(
                f'--exclude lists "{min(wanted)}", which a side of the rules asks for.'
            )


ABOUT: dict[str, About] = {
    each.name: each.metadata["about"]
    for group in GROUPS
    for each in fields(Options)
    if each.metadata["about"].group == group
}
Options.about = ABOUT

# How passwords are taken out of the options that hold an address or SQL.
_HIDING: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("site", "work_in"), without_password),
    **dict.fromkeys(
        ("where", "by", "hierarchy", "weight", "value", "time", "partition_by"), masked
    ),
}
_SETTINGS_OF = {
    "sample": ("sampling",),
    "sample_support": ("sampling",),
    "seed": ("sampling",),
    "partitions": ("partition",),
    "partition_by": ("partition",),
    "site": ("count-distribution", "data-distribution"),
}
_NEEDS = [
    ("time", "within"),
    ("time", "basket"),
    ("within", "time"),
    ("near", "radius"),
    ("radius", "near"),
    ("lon_lat", "near"),
    ("bins", "columns"),
    ("min_customers", "customer"),
    ("split", "items"),
    ("fall_back", "by"),
]
_EXCLUDED_BY_LAYOUT = {"baskets": ("basket", "columns", "fill_down"), "matrix": ("bins",)}
_EXCLUDES = {
    "no_rules": ("min_lift", "non_redundant", "significant", "control_for", "max_antecedent"),
    "item": ("items", "columns", "layout"),
    "items": ("columns", "layout"),
    "label": ("items", "columns", "layout"),
    "value": ("items", "columns", "layout"),
    "decimal_comma": ("decimal_point",),
    "category": ("items", "columns", "layout"),
    "control_for_size": ("no_rules",),
    "fall_back": ("no_rules", "site", "time", "layout", "columns"),
    "time": (
        "partition_by",
        "items",
        "columns",
        "layout",
        "near",
        "hierarchy",
        "value",
        "weight",
        "keep",
    ),
    "near": ("basket", "items", "columns", "layout", "value"),
    # Each of these needs the lines of all sites in one place.
    "site": ("value", "control_for", "control_for_size", "customer", "near"),
}


def flag_name(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


def check_known(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f'There is no option "{name}". {suggestion(name, known)}')


def parse_value(name: str, parse: values.Parser, value: Any) -> Any:
    try:
        return parse(value)
    except ValueError as expected:
        raise InputError(f"{flag_name(name)} must be {expected}, not {value!r}.") from None


def _storable(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, tuple):
        return [_storable(each, hide) for each in value]
    if isinstance(value, str | os.PathLike):
        return hide(str(value))
    return value if isinstance(value, int | float) else {"object": type(value).__name__}
