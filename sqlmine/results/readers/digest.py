"""Findings as a numbered list, in a terminal or a notebook."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from sqlmine.results.readers import listings, paths, wording
from sqlmine.results.readers.choice import Choice
from sqlmine.results.readers.display import Preview
from sqlmine.results.readers.handle import ResultHandle
from sqlmine.results.readers.labels import value_key
from sqlmine.results.readers.listings import FINDINGS, ITEMSETS, RULES, ChosenRows
from sqlmine.results.readers.rows import Rows
from sqlmine.results.readers.wording import FindingText, finding_text, reading_notes

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult

MORE = "There are more: raise --limit."
_FIRST = 10
_WIDEST = 80
_MOST_COMPARED = 1000  # findings of all segments, to choose ten different ones from


@dataclass(frozen=True)
class Digest:
    findings: list[tuple[int, FindingText]]  # each with its number
    notes: list[str]

    @classmethod
    def numbered(cls, texts: Iterable[FindingText], notes: list[str]) -> "Digest":
        return cls(list(enumerate(texts, 1)), notes)

    @classmethod
    def of_rows(cls, rows: Rows, options: Mapping[str, Any], limit: int | None) -> "Digest":
        """Some rows of NAME_findings, each with its rank and its whole family."""
        found, labels = rows.records(None if limit is None else limit + 1)
        texts = [(row["rank"], finding_text(row, labels, options, None)) for row in found[:limit]]
        more = [MORE] * (len(found) > len(texts))
        return cls(texts, more + reading_notes(options))

    @classmethod
    def of_result(cls, result: ResultHandle) -> "Digest":
        """The first ten findings that differ. Segments often have the same ones."""
        options = result.run.options
        rows = ChosenRows(result, FINDINGS, Choice.parse(sort="rank, evidence"))
        found, labels = rows.records(_MOST_COMPARED if options.get("by") else _FIRST)
        if not found:
            return cls([], [wording.NOTHING_STANDS_OUT])
        notes = reading_notes(options)
        if options.get("by"):
            different = _different(found)
            if len(different) < len(found):
                notes.append("A family that several [segments] have is shown for one of them.")
            found = different[:_FIRST]
        return cls.numbered((finding_text(row, labels, options) for row in found), notes)

    def __rich_console__(self, console: "Console", options: "ConsoleOptions") -> "RenderResult":
        from rich.text import Text

        width = min(options.max_width, _WIDEST)

        def lines(text: str, style: str, margin: str = "") -> "RenderResult":
            for line in Text(text, style).wrap(console, max(width - len(margin), 1)):
                line.rstrip()
                yield Text.assemble(margin, line)
                margin = " " * len(margin)

        for number, (title, body) in self.findings:
            margin = f"{number:2}. "
            yield from lines(title, "bold", margin)
            yield from lines(body, "", " " * len(margin))
        for note in self.notes:
            yield from lines(note, "dim" if self.findings else "")

    def html(self) -> str:
        entries = "".join(
            f'<li value="{number}"><b>{escape(title)}</b><br>{escape(body)}</li>'
            for number, (title, body) in self.findings
        )
        notes = escape(" ".join(self.notes))
        return f'<div class="tex2jax_ignore mathjax_ignore"><ol>{entries}</ol><p>{notes}</p></div>'


def first_answer(result: ResultHandle) -> tuple[str, Digest | Preview]:
    """What to show of a result first, and the suffix of the table in which to read on."""
    if result.holds_sequences:
        leading = paths.leading_paths(result, _FIRST)
        note = paths.READING_NOTE if leading else paths.NO_ORDER_STANDS_OUT
        return "sequences", Digest.numbered(leading, [note])
    listing = RULES if result.run.rules else ITEMSETS
    with result.snapshot() as tables:
        has_findings = listing is RULES and not listings.why_missing(result, tables, FINDINGS)
    if not has_findings:
        return listing.suffix, ChosenRows(result, listing, Choice(limit=_FIRST)).preview()
    digest = Digest.of_result(result)
    return (FINDINGS if digest.findings else RULES).suffix, digest


def _different(findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Leaves out those whose leading rule lies within the family of an earlier one."""
    kept, families = [], list[set[Any]]()
    for finding in findings:
        rule = set(map(value_key, finding["antecedent"] + finding["consequent"]))
        if not any(rule <= family for family in families):
            kept.append(finding)
            families.append(set(map(value_key, finding["items"])))
    return kept
