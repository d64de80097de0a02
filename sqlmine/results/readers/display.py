"""Rows as people read them, in a terminal or a notebook."""

import io
import re
from dataclasses import dataclass
from html import escape
from numbers import Number
from typing import TYPE_CHECKING, Any

from sqlmine.results.readers.labels import ITEM_COLUMNS, Labels, as_text, measure_columns

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult

# These can be worked out from the rest, and would crowd a terminal. Exports have them.
_HIDDEN: tuple[str, ...] = ("antecedent_count", "consequent_count", "leverage", "conviction")
_HIDDEN += ("a_antecedent_count", "b_antecedent_count")
# Findings and related items have more of them, and labels that are shown in place of the items.
_HIDDEN_IN_FINDINGS = (
    *("lift", "expected_count", "evidence", "across_categories"),
    *("item_names", "label", "related_label"),
)
_TITLES = {
    "rule_id": "id",
    "basket_count": "baskets",
    "a_basket_count": "a_baskets",
    "b_basket_count": "b_baskets",
    "difference_low": "low",
    "difference_high": "high",
}
SHARES = (
    *("support", "confidence", "mined_confidence", "a_confidence", "b_confidence"),
    *("difference", "difference_low", "difference_high"),
)
_COUNTS = ("count", "baskets", "itemsets", "rules", "customers", "sequences")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Preview:
    titles: list[str]
    cells: list[list[str]]
    is_numeric: list[bool]
    has_more: bool = False

    @classmethod
    def read(cls, columns: dict[str, list[Any]], labels: Labels, limit: int | None) -> "Preview":
        for name in ITEM_COLUMNS.keys() & columns.keys() if labels else ():
            columns[name] = [
                list(map(labels.name, each)) if isinstance(each, list) else labels.name(each)
                for each in columns[name]
            ]
        is_finding = {"rank", "adjusted_lift", "evidence"} <= columns.keys()
        hidden = _HIDDEN + _HIDDEN_IN_FINDINGS * is_finding
        hidden += ("items", "steps") * ({"steps", "sequence"} <= columns.keys())
        if "rule_key" in columns and list(columns)[-1] == "label":  # stored recommendations
            hidden += ("label",)
        return cls.of({k: v for k, v in columns.items() if k not in hidden}, limit)

    @classmethod
    def of(cls, columns: dict[str, list[Any]], limit: int | None = None) -> "Preview":
        rows = list(zip(*columns.values(), strict=True))
        rounded = measure_columns(list(columns))
        measures = [name if name in rounded else None for name in columns]
        return cls(
            [visible(_TITLES.get(name, name)) for name in columns],
            [list(map(_cell, measures, row)) for row in rows[:limit]],
            [any(isinstance(value, Number) for value in values) for values in columns.values()],
            limit is not None and len(rows) > limit,
        )

    def __rich_console__(self, _: "Console", options: "ConsoleOptions") -> "RenderResult":
        from sqlmine.results.readers.fitting import Column, fitted_table

        columns = [
            Column(title, [row[place] for row in self.cells], self.is_numeric[place])
            for place, title in enumerate(self.titles)
        ]
        yield fitted_table(columns, options.max_width, has_more=self.has_more)

    def html(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            aligned = zip(cells, self.is_numeric, strict=False)
            return "<tr>{}</tr>".format(
                "".join(
                    f'<{tag} style="text-align:{"right" if is_numeric else "left"}">'
                    f"{escape(cell)}</{tag}>"
                    for cell, is_numeric in aligned
                )
            )

        body = "".join(row("td", cells) for cells in self.cells + [["…"]] * self.has_more)
        # The class keeps a notebook from reading the text between two dollar signs as mathematics.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><thead>{row("th", self.titles)}</thead>'
            f"<tbody>{body}</tbody></table>"
        )


def plain_text(shown: Any) -> str:
    """What a wide terminal would show of a table or a list of findings."""
    from rich.console import Console

    output = io.StringIO()
    Console(file=output, width=120, force_jupyter=False).print(shown)
    return output.getvalue().rstrip()


def percent(share: float, digits: int = 3, style: str = "g") -> str:
    """Takes more digits where rounding would turn nearly all into all, or a few into none."""
    text = f"{share * 100:.{digits}{style}}"
    if float(text) in (0, 100) and float(text) != share * 100:
        return percent(share, digits + 1, style)
    return f"{text}%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _cell(measure: str | None, value: Any) -> str:
    if value is None:
        return ""
    if measure and isinstance(value, float):
        if measure in SHARES:
            return percent(value)
        return f"{value:,.2f}" if abs(value) >= 1 else f"{value:.3g}"
    if measure and measure.endswith(_COUNTS):
        return f"{value:,}"
    return visible(", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value))


def visible(text: str) -> str:
    """Users' text must not be able to move the cursor or recolour the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
