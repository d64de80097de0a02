"""The clear differences of a comparison in words, with the forms of one change told once."""

from collections.abc import Collection, Hashable, Mapping
from itertools import product
from typing import Any

from sqlmine.queries import Query
from sqlmine.results.comparing.answer import Work
from sqlmine.results.comparing.method import METHOD
from sqlmine.results.readers.digest import MORE, Digest
from sqlmine.results.readers.display import counted
from sqlmine.results.readers.labels import Labels, value_key
from sqlmine.results.readers.rows import FetchedRows
from sqlmine.results.readers.wording import FindingText, also, in_segment, share

_MOST_READ = 2000  # of each kind, to choose the different changes from
_MOST_WEIGHED = 100  # different changes of each kind
_MOST_NAMED = 6


class _Change:
    """A row of clear_changes."""

    def __init__(self, row: Mapping[str, Any]) -> None:
        self.row = row
        self.antecedent = frozenset(map(value_key, row["antecedent"]))
        self.consequent = frozenset(map(value_key, row["consequent"]))
        self.items = self.antecedent | self.consequent
        self.is_own = row["changed"] == "rule"
        self.is_rise = row["difference"] > 0
        self.segment = value_key(row.get("segment"))
        self.also: dict[Hashable, Any] = {}  # the further items of the pairs that are forms of it

    def is_form_of(self, lead: "_Change", pairs: Collection[Hashable]) -> bool:
        """Whether this tells nothing new after `lead`. `pairs` has the keys of changed pairs."""
        if self.segment != lead.segment:
            return False
        if not self.is_own:
            if lead.is_own:
                return len(self.consequent & (lead.items | lead.also.keys())) > 1
            return bool(self.consequent & lead.consequent)
        if len(self.items & lead.items) > 1:
            return True
        # Rules that share only a consequent are different changes: many lead to a best seller.
        return self.is_rise == lead.is_rise and bool(
            self.antecedent & lead.items
            or self.items & lead.antecedent
            or any(self.key(*pair) in pairs for pair in product(self.antecedent, lead.antecedent))
        )

    def passes(self, tests: int, discoveries: int) -> bool:
        return bool(self.row["p_value"] * tests <= METHOD.error_rate * discoveries)

    def key(self, *items: Hashable) -> Hashable:
        return self.segment, self.is_rise, frozenset(items)


def changes_digest(work: Work, compared: Query, order: str, tests: int) -> Digest:
    reader, most = work.reader, work.request.on_screen
    select = reader.run.engine.sql.clear_changes(compared, reader.segmented, order, _MOST_READ)
    rows, labels = FetchedRows(work.request.result, reader.tables, select).records(None)
    changes = _different([*map(_Change, rows)], tests, max(most + 1, _MOST_WEIGHED))
    sure, doubtful = _by_sureness(changes, tests)
    own, others = ([each for each in sure if each.is_own == kind] for kind in (True, False))
    # The rules' own changes come first, but leave room for a few of the others.
    shown = own[: most - min(len(others), most // 3)]
    texts = [_text(change, labels) for change in shown + others]
    for change in doubtful:
        title, body = _text(change, labels)
        texts.append(FindingText(title, f"{body} This one may be chance."))
    return Digest.numbered(texts[:most], [MORE] * (most < len(changes)))


def _by_sureness(changes: list[_Change], tests: int) -> tuple[list[_Change], list[_Change]]:
    """A true change has many forms and a false one few, so the error rate is taken again here."""
    ranked = sorted(changes, key=lambda change: -change.row["z"])
    passing = [place for place, change in enumerate(ranked, 1) if change.passes(tests, place)]
    last = max(passing, default=0)
    return ranked[:last], ranked[last:]


def _different(changes: list[_Change], tests: int, most: int) -> list[_Change]:
    """The clearest form of each change: at most that many of each kind."""
    own_pairs = [each for each in changes if each.is_own and len(each.items) == 2]
    pairs = {each.key(*each.items) for each in own_pairs}
    leads: list[_Change] = []
    for is_own in (True, False):
        full = len(leads) + most
        for change in (each for each in changes if each.is_own == is_own):
            lead = next((each for each in leads if change.is_form_of(each, pairs)), None)
            if lead is None:
                leads.append(change)
                if len(leads) == full:
                    break
            elif is_own and len(change.items) == 2 and change.passes(tests, 1):
                items = change.row["antecedent"] + change.row["consequent"]
                lead.also |= {value_key(i): i for i in items if value_key(i) not in lead.items}
    return leads


def _text(change: _Change, labels: Labels) -> FindingText:
    row = change.row
    given, then = labels.joined(row["antecedent"]), labels.joined(row["consequent"])

    def both(measure: str) -> str:
        return f"{share(row[f'a_{measure}'])} in a and {share(row[f'b_{measure}'])} in b"

    if not change.is_own:
        title = f"{'Commoner' if change.is_rise else 'Rarer'} in b: {then}"
        body = (
            f"Of all baskets, {both('consequent_support')} have it."
            f" {given} → {then} moved with it: {both('confidence')}."
        )
        if row["rules"] > 1:
            body += f" So did {counted(row['rules'] - 1, 'other rule')}."
        return in_segment(row, title, body)
    others = also([labels.name(item).strip() for item in change.also.values()], _MOST_NAMED)
    title = f"{'Stronger' if change.is_rise else 'Weaker'} in b: {given} → {then}{others}"
    low, high = (_points(row[f"difference_{end}"]) for end in ("low", "high"))
    body = (
        f"Of baskets with {given}, {share(row['a_confidence'])} of {row['a_antecedent_count']:,}"
        f" in a and {share(row['b_confidence'])} of {row['b_antecedent_count']:,} in b have {then}"
        f" ({low} to {high} points)."
    )
    if row["a_elsewhere"] is not None and row["b_elsewhere"] is not None:
        body += f" Of other baskets, {both('elsewhere')} do."
    return in_segment(row, title, body)


def _points(difference: float) -> str:
    return f"{100 * difference:+.{0 if abs(difference) >= 0.1 else 1}f}"
