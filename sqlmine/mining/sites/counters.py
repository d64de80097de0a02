"""The two ways of counting over sites. The level loop takes either as its counter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from sqlmine.mining import encode
from sqlmine.mining.algorithms.subset import some_baskets
from sqlmine.mining.run import Run
from sqlmine.mining.search import BasketCounter, count_itemsets, limits
from sqlmine.mining.sites.catalog import Encoded
from sqlmine.mining.sites.site import ArrowTable, Site, Sites, collect
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.search import SearchSpec


class SiteCounter(ABC):
    """Sends candidates to the sites, and adds up the counts that come back."""

    def __init__(self, run: Run, spec: SearchSpec, sites: Sites, encoded: list[Encoded]) -> None:
        self._run = run
        self._spec = spec
        self._sql = run.engine.sql
        self._sites = sites
        self._encoded = sites.each(_merged, encoded)
        self._counters = [
            BasketCounter(site.run, spec, own.baskets, own.coding)
            for site, own in zip(sites, self._encoded, strict=True)
        ]

    @abstractmethod
    def items(self) -> Query: ...

    @abstractmethod
    def pairs(self, floor: int) -> Iterator[Query]: ...

    @abstractmethod
    def _batches(self, candidates: ArrowTable) -> list[ArrowTable]:
        """The batch of candidates that each site counts."""

    @abstractmethod
    def _count(self, counter: BasketCounter, candidates: WorkTable, size: int, floor: int) -> Query:
        """A site's SELECT of the counts that can matter, for a `floor` on all sites' baskets."""

    def candidates(self, candidates: WorkTable, size: int, floor: int) -> Query:
        def count(site: Site, received: WorkTable, counter: BasketCounter) -> ArrowTable:
            sql = site.engine.sql
            own = site.engine.scratch(
                "candidates", sql.received_candidates(received, size), counts=True
            )
            counts = sql.counts_to_return(own, self._count(counter, own, size, floor))
            return site.send(counts, own, received)

        batches = self._hand_out(self._sql.candidates_to_send(candidates))
        sent = self._collect(count, batches, self._counters)
        return self._sql.reaching(self._sql.summed(sent, ["candidate_id"], ["basket_count"]), floor)

    def itemsets(self, itemsets: Query) -> WorkTable:
        """As `count_itemsets`, but without the itemsets that never occur."""

        def count(site: Site, received: WorkTable, own: Encoded) -> ArrowTable:
            sql, counted = site.engine.sql, count_itemsets(site.run, own.baskets, received)
            counts = sql.reaching(sql.stacked([counted], "codes, basket_count"), 1)
            return site.send(counts, counted, received)

        # In order, so that a batch keeps the itemsets of a first item together.
        batches = self._hand_out(self._sql.distinct_values(itemsets, "codes"))
        sent = self._collect(count, batches, self._encoded)
        counts = self._sql.summed(sent, ["codes"], ["basket_count"])
        return self._run.engine.scratch("counted", self._sql.sized_itemsets(counts), counts=True)

    def restarted(self) -> "SiteCounter":
        self._counters = [counter.restarted() for counter in self._counters]
        return self

    def _hand_out(self, candidates: Query) -> list[WorkTable]:
        def receive(site: Site, batch: ArrowTable) -> WorkTable:
            site.traffic.candidates += batch.num_rows
            return site.receive("received", batch)

        return self._sites.each(receive, self._batches(self._run.engine.transfer.fetch(candidates)))

    def _collect(self, task: Callable[..., ArrowTable], *lists: Iterable[Any]) -> WorkTable:
        return collect(self._run.engine, "counts", self._sites.each(task, *lists))


class CountDistribution(SiteCounter):
    """Every site counts every candidate in its own baskets."""

    def items(self) -> Query:
        sent = self._collect(lambda site, counter: site.send(counter.items()), self._counters)
        return self._sql.summed(sent, ["code"], ["basket_count"])

    def pairs(self, floor: int) -> Iterator[Query]:
        # Most pairs are rare, so a site names only those that reach its share of the floor.
        # The shares are such that a pair that misses them all misses the floor.
        baskets = max(sum(site.traffic.baskets for site in self._sites), 1)

        def likely_pairs(site: Site, counter: BasketCounter) -> ArrowTable:
            share = (floor - 1) * site.traffic.baskets // baskets + 1
            pairs = site.engine.scratch("likely", counter.pairs(share))
            return site.send(site.engine.sql.pairs_as_itemsets(pairs))

        counted = self.itemsets(self._collect(likely_pairs, self._counters))
        yield self._sql.reaching(self._sql.itemsets_as_pairs(counted), floor)

    def _batches(self, candidates: ArrowTable) -> list[ArrowTable]:
        return [candidates] * len(self._sites)

    def _count(self, counter: BasketCounter, candidates: WorkTable, size: int, floor: int) -> Query:
        return counter.candidates(candidates, size, 1)


class DataDistribution(SiteCounter):
    """Every site gets all baskets, and counts its own batch of the candidates in them."""

    def __init__(self, run: Run, spec: SearchSpec, sites: Sites, encoded: list[Encoded]) -> None:
        def send(site: Site, own: Encoded) -> ArrowTable:
            baskets = site.send(site.engine.sql.baskets_to_send(own.baskets))
            site.traffic.baskets_sent += baskets.num_rows
            return baskets

        def pool(site: Site, own: Encoded) -> Encoded:
            others = (rows for number, rows in enumerate(sent) if number != site.number)
            tables = [own.baskets.table, *(site.receive("received", rows) for rows in others)]
            parts = [replace(own.baskets, table=each) for each in tables]
            pooled = some_baskets(site.run, "baskets", own.coding, parts)
            site.engine.discard(*tables)
            return Encoded(own.coding, pooled)

        sent = sites.each(send, encoded)
        super().__init__(run, spec, sites, sites.each(pool, encoded))

    def items(self) -> Query:
        def own_items(site: Site, counter: BasketCounter) -> ArrowTable:
            return site.send(self._own_codes(site, counter.items().subquery))

        return self._sql.all_rows(self._collect(own_items, self._counters))

    def pairs(self, floor: int) -> Iterator[Query]:
        def own_pairs(site: Site, own: Encoded) -> ArrowTable:
            # A pair belongs to the site of its first item: to it, only those are anchors.
            engine = site.engine
            anchors = engine.scratch("anchors", self._own_codes(site, own.coding.items))
            if not own.coding.anchored:
                limits.check_pair_work(self._spec, own.baskets.lengths)
            coding = replace(own.coding, items=anchors, anchored=True)
            counter = BasketCounter(site.run, self._spec, own.baskets, coding)
            return site.send(engine.sql.all_rows(engine.scratch("pairs", counter.pairs(floor))))

        yield self._sql.all_rows(self._collect(own_pairs, self._encoded))

    def _batches(self, candidates: ArrowTable) -> list[ArrowTable]:
        sites = len(self._sites)
        edges = [candidates.num_rows * number // sites for number in range(sites + 1)]
        return [candidates[start:end] for start, end in pairwise(edges)]

    def _count(self, counter: BasketCounter, candidates: WorkTable, size: int, floor: int) -> Query:
        # The batches change from level to level, so the last level's bitmaps would not do.
        return counter.restarted().candidates(candidates, size, floor)

    def _own_codes(self, site: Site, relation: Query) -> Query:
        return site.engine.sql.own_codes(relation, site.number, len(self._sites))


def _merged(site: Site, own: Encoded) -> Encoded:
    return Encoded(own.coding, encode.merge_if_dense(site.run, own.baskets, own.coding))
