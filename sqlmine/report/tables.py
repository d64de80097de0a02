"""The tables that a page holds, read from a result."""

from collections.abc import Collection

from sqlmine.queries import Query
from sqlmine.report.cut import cut_rows
from sqlmine.report.encoding import Table
from sqlmine.results.readers.choice import Choice
from sqlmine.results.readers.handle import ResultTables
from sqlmine.results.readers.listings import ITEMSETS, RULES, Listing, conditions

_PARTNERS = 10
_SHARED = ("segment", "antecedent", "consequent", "basket_count", "confidence", "customer_count")
_OF_FINDINGS = (*_SHARED, "rank", "antecedent_count", "adjusted_lift", "opportunity")
_OF_LISTING = (
    *(*_SHARED, "rule_id", "items", "size", "support", "lift", "lift_lower_bound", "value"),
    *("adjusted_odds_ratio", "adjusted_odds_ratio_low", "adjusted_odds_ratio_high"),
)


class PageTables:
    """Reads the rows that have the chosen items. `listing` is the rules, or else the itemsets."""

    def __init__(self, tables: ResultTables, listing: Listing, choice: Choice) -> None:
        self._tables, self._listing, self._choice = tables, listing, choice
        self._engine, self._sql = tables.engine, tables.engine.sql
        self._own = tables.stored.own
        self._segmented = "segment" in tables.columns("itemsets")
        self._matching = self._chosen(tables.table(listing.suffix), listing)
        self.total = self._engine.count(self._sql.all_rows(self._matching.named("matching")))
        self.has_findings = "findings" in self._own

    def read(self) -> dict[str, Table]:
        sizes = self._sql.baskets_per_segment(self._tables.table("itemsets"))
        return {
            "listing": self._rows(),
            "findings": self._findings(),
            "partners": self._partners(),
            "singles": self._singles(),
            "sizes": self._tables.values(sizes) if self._segmented else {},
        } | self._totals()

    @property
    def _is_cut(self) -> bool:
        return self._choice.limit is not None and self.total > self._choice.limit

    def _rows(self) -> Table:
        table, limit = self._matching, self._choice.limit
        if has_rules := self._listing == RULES:
            table = self._sql.bounded_rules(table)
        if limit and self._is_cut:
            columns = self._present(table, _OF_LISTING)
            table = cut_rows(self._engine, table, self._listing, columns, limit).subquery
        return self._read(table, _OF_LISTING, "rule_id" if has_rules else "size, items")

    def _findings(self) -> Table:
        if not self.has_findings:
            return {}
        table = self._chosen(self._tables.table("findings"), ITEMSETS)
        return self._read(table, ("items", "expected_count", *_OF_FINDINGS), "rank, evidence DESC")

    def _partners(self) -> Table:
        if "related" in self._own:
            own = ["NOT pooled"] if "pooled" in self._tables.columns("related") else []
            related = self._sql.rows_where(self._tables.table("related"), own)
            table = self._sql.related_as_rules(related)
            wanted = (*_OF_FINDINGS, "evidence")
        else:
            rules = self._tables.table("rules")
            table = self._sql.strongest_pairs(rules, self._segmented, _PARTNERS)
            wanted = (*_OF_FINDINGS, "lift")
        return self._read(self._chosen(table, RULES), wanted, "rank, basket_count DESC")

    def _singles(self) -> Table:
        """How common each item is. With chosen items, only those."""
        table = self._sql.rows_where(self._tables.table("itemsets"), ["size = 1"])
        if self._choice.with_:
            others = Choice(exclude=self._choice.with_)
            (is_other,) = conditions(self._tables, ITEMSETS, others)
            table = self._sql.rows_where(table, [f"NOT ({is_other})"])
        return self._read(table, ("segment", "items", "basket_count", "support"), "items")

    def _totals(self) -> dict[str, Table]:
        """What the page would hold without the cut, so that each view can say what it lacks."""
        if not self._is_cut:
            return {}
        table, key, sides = self._matching, self._listing.key[0], self._listing.sides
        selects = {"item_totals": self._sql.rows_per_item(table, key, sides, self._segmented)}
        if self._segmented:
            selects["segment_totals"] = self._sql.rows_per_segment(table)
        return {name: self._tables.values(select) for name, select in selects.items()}

    def _chosen(self, table: Query, like: Listing) -> Query:
        return self._sql.rows_where(table, conditions(self._tables, like, self._choice))

    def _present(self, table: Query, wanted: Collection[str]) -> list[str]:
        return [column.name for column in self._engine.columns_of(table) if column.name in wanted]

    def _read(self, table: Query, wanted: Collection[str], order: str) -> Table:
        select = self._sql.ordered_rows(
            table.named("ranked"), columns=self._present(table, wanted), order=order
        )
        return self._tables.values(select)
