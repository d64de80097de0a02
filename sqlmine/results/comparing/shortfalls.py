"""Substitutes in words."""

from collections.abc import Mapping
from typing import Any

from sqlmine.results.comparing.method import AT_ERROR_RATE, METHOD
from sqlmine.results.readers.digest import MORE, Digest
from sqlmine.results.readers.display import counted
from sqlmine.results.readers.labels import Labels
from sqlmine.results.readers.rows import Rows
from sqlmine.results.readers.wording import FindingText, in_segment
from sqlmine.spec.source import SourceSpec


def pairs_sentences(found: int, tested: int, baskets: int, spec: SourceSpec) -> list[str]:
    within = f" within one {spec.category}" if spec.category else ""
    if not tested:
        return [
            f"No pair of frequent items{within} is expected in {METHOD.least_expected:g} of the"
            f" {counted(baskets, 'basket')}, so none can fall clearly short."
        ]
    meet = f"{found:,} meet{'s' * (found == 1)}" if found else "none meets"
    sentences = [
        f"Of {counted(tested, 'pair')}{within} common enough to tell, {meet} far less than expected"
        f" in {counted(baskets, 'basket')}, {AT_ERROR_RATE}."
    ]
    if found:
        sentences.append("Items of different seasons or stores also rarely meet.")
    if found and not spec.customer:
        sentences.append(
            "So do those of different customers, and the tests assume that baskets are independent."
            " Name the customers' column with --customer."
        )
    return sentences


def pairs_digest(rows: Rows, most: int, found: int) -> Digest:
    first, labels = rows.records(most)
    return Digest.numbered((_text(row, labels) for row in first), [MORE] * (found > len(first)))


def _text(row: Mapping[str, Any], labels: Labels) -> FindingText:
    title = labels.joined([row["item"], row["other_item"]], "or")
    together = f"Together in {counted(row['basket_count'], 'basket')}"
    body = (
        f"{together if row['basket_count'] else 'Never together'}, against"
        f" {row['expected_count']:,.0f} by chance."
    )
    if "shared_customers" in row:
        shared = row["shared_customers"]
        body += f" {counted(shared, 'customer') if shared else 'Nobody'} bought both."
        if shared and not row["same_customers"]:
            body += " Different people tend to buy them."
    return in_segment(row, title, body)
