"""The options of `sqlmine sequences`: most are those of `mine`, and three are its own."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

from sqlmine.errors import InputError
from sqlmine.spec import values
from sqlmine.spec.about import BASKETS, FILES, GROUPS, LESS, THRESHOLDS, About, flag, option
from sqlmine.spec.options import ABOUT, Options, flag_name
from sqlmine.spec.source import SourceSpec

_EVENTS = "Events"
_SHARED = (
    *("item", "items", "split", "as_text", "where", "label", "exclude", "by"),
    *(name for name, about in ABOUT.items() if about.group == FILES and name != "skip_columns"),
    *("name", "memory_limit", "threads", "show_sql"),
)
# These mean the same as for `mine`, in other words.
_REWORDED = {
    "customer": "Whose event it is: a customer, a visitor, a device.",
    "time": "When it happened: a date, a timestamp or a number.",
    "items": "A column with a step's items, or a field of its objects.",
    "as_text": "Columns of a file whose cells are only names.",
    "fill_down": "An empty cell takes the value above it, within a customer or as its key.",
    "min_support": "The least share of customers, such as 0.005 or 0.5%.",
    "min_count": "The least number of customers.",
    "top": "Takes the highest count, never below 2, that gives N sequences of two or more items.",
    "max_size": "The most items in a sequence, over all its steps.",
    "max_itemsets": "Refuses to find more sequences.",
}


@dataclass(frozen=True)
class SequenceOptions(Options):
    """All that a user can ask of a run that finds sequences."""

    about: ClassVar[dict[str, About]]

    min_confidence: float = option(
        THRESHOLDS, "F", values.confidence, "The least confidence of a sequence's last step.", 0.0
    )
    max_steps: int | None = option(LESS, "N", values.count, "The most steps in a sequence.")
    max_gap: values.Interval | None = option(
        LESS, "INTERVAL", values.seconds, 'The most time from step to step, such as "30 minutes".'
    )
    no_repeats: bool = flag(LESS, "No item comes twice in a sequence.")

    @property
    def source(self) -> SourceSpec:
        """How the source is read: all of a customer's events are one basket."""
        given = {each.name: getattr(self, each.name) for each in fields(SourceSpec)}
        return SourceSpec(**given | {"basket": (self.customer,), "customer": None})

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Options:
        for name in given.keys() & ABOUT.keys() - cls.about.keys():
            if given[name] is not None:
                hint = _INSTEAD.get(name, "Leave it out.")
                raise InputError(f"{flag_name(name)} does not apply to sequences. {hint}")
        return super().parse({name: each for name, each in given.items() if each is not None})

    def _check_combination(self) -> None:
        needed = {"customer": self.customer, "time": self.time, "item": self.item or self.items}
        if missing := [flag_name(name) for name, column in needed.items() if not column]:
            raise InputError(
                "Sequences need the columns that say who, when and what."
                f" Add {' and '.join(missing)}."
            )
        self._check_pairs(but="time")


_INSTEAD = {
    "basket": "A step is what one --customer has at one --time.",
    "within": "--max-gap limits the time from one step to the next.",
}


def _about() -> dict[str, About]:
    declared = {each.name: each.metadata["about"] for each in fields(SequenceOptions)}
    own = [name for name, about in declared.items() if about is not ABOUT.get(name)]
    chosen = {}
    # A project file asks for --incremental by default. It has no effect here.
    for name in dict.fromkeys(("customer", "time", *_SHARED, *_REWORDED, *own, "incremental")):
        about = replace(declared[name], help=_REWORDED.get(name, declared[name].help))
        is_column = about.group == BASKETS or name in ("customer", "time")
        chosen[name] = replace(about, group=_EVENTS) if is_column else about
    groups = (_EVENTS, *GROUPS)
    return dict(sorted(chosen.items(), key=lambda each: groups.index(each[1].group)))


SequenceOptions.about = _about()


def kind_of_options(given: Mapping[str, Any]) -> type[Options]:
    """The options that a stored run or a model of a project file has.

    Rules over time need a basket and an interval, so a customer and a time alone mean sequences.
    """
    named = {name for name, value in given.items() if value is not None}
    is_path = {"customer", "time"} <= named and not named & {"basket", "within"}
    has_own = named & SequenceOptions.about.keys() - ABOUT.keys()
    return SequenceOptions if is_path or has_own else Options
