"""A finding in plain words and numbers."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlmine.results.readers.display import counted, percent, visible
from sqlmine.results.readers.labels import Labels, as_text, value_key

NOTHING_STANDS_OUT = "Nothing stands out: no rule is clearly stronger than chance."
_MOST_NAMED = 6  # beyond the items of the leading rule


class FindingText(NamedTuple):
    """Plain text, which a page must still escape."""

    title: str  # the family
    body: str  # its leading rule


def finding_text(
    finding: Mapping[str, Any],
    labels: Labels,
    options: Mapping[str, Any],
    most_named: int | None = _MOST_NAMED,
) -> FindingText:
    """`finding` is a row of NAME_findings, and `options` are those of the run's record."""
    antecedent, (consequent,) = finding["antecedent"], finding["consequent"]
    given, then = labels.joined(antecedent), labels.joined([consequent])
    rule = set(map(value_key, [*antecedent, consequent]))
    others = [item for item in finding["items"] if value_key(item) not in rule]
    if options.get("consequent"):
        title = f"{_family(antecedent, others, labels, most_named)} → {then}"
    elif options.get("time"):
        title = f"{given} → {then}{also(_names(others, labels), most_named)}"
    else:
        title = _family([*antecedent, consequent], others, labels, most_named)
    return in_segment(finding, title, _rule(finding, given, then, options))


def in_segment(row: Mapping[str, Any], title: str, body: str) -> FindingText:
    """The words for a row, after its segment if it has one."""
    if "segment" in row:
        title = f"[{'NULL' if row['segment'] is None else as_text(row['segment'])}] {title}"
    return FindingText(visible(title), visible(body))


def reading_notes(options: Mapping[str, Any]) -> list[str]:
    """What a reader must know of the words that `finding_text` uses."""
    notes = []
    if unit(options) == "basket":
        notes.append("Chance allows for basket size: big baskets hold more of everything.")
    if options.get("value"):
        notes.append("Opportunity is the added value if 100% had it: a ceiling, not a forecast.")
    return notes


def _family(lead: list[Any], others: list[Any], labels: Labels, most: int | None) -> str:
    """Only the items of the leading rule are known to meet all at once. The rest are linked."""
    names, leading = _names(lead + others, labels), len(_names(lead, labels))
    return " + ".join(names[:leading]) + also(names[leading:], most)


def _names(items: list[Any], labels: Labels) -> list[str]:
    """Items that share a label, such as the flavours of a drink, are named once."""
    groups = defaultdict(list)
    for item in items:
        groups[labels.label(item)].append(item)
    return [
        f"{len(group)} kinds of {label.strip()}" if group[1:] else labels.name(group[0]).strip()
        for label, group in groups.items()
    ]


def also(names: list[str], most: int | None) -> str:
    shown = names[:most]
    rest = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return f" (also {', '.join(shown)}{rest})" if names else ""


def _rule(finding: Mapping[str, Any], given: str, then: str, options: Mapping[str, Any]) -> str:
    baskets = finding["antecedent_count"]
    held, chance = share(finding["confidence"]), share(finding["expected_count"] / baskets)
    verb = "are followed by" if options.get("time") else "have"
    sentences = [
        f"Of {counted(round(baskets), unit(options))} with {given}, {held} {verb} {then},"
        f" against {chance} by chance."
    ]
    if unit(options) == "row" and finding["confidence"] == 1:
        sentences.append("One column may just restate another.")
    if customers := finding.get("customer_count"):
        sentences.append(f"That is {counted(customers, 'customer')}.")
    if (opportunity := finding.get("opportunity") or 0) > 0:
        amount = f"{opportunity:,.0f}" if opportunity >= 10 else f"{opportunity:.2g}"
        sentences.append(f"Opportunity: at most {amount}.")
    return " ".join(sentences)


def unit(options: Mapping[str, Any]) -> str:
    """What a basket is in this kind of run."""
    units = {"time": "moment", "near": "neighbourhood", "layout": "basket", "columns": "row"}
    return next((units[name] for name in units if options.get(name)), "basket")


def share(part: float) -> str:
    return percent(part, 0, "f") if part >= 0.1 else percent(part, 1, "f")
