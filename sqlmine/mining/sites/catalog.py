"""Reads the source at every site, and gives the items of all sites one set of codes."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from sqlmine.engines import Column
from sqlmine.errors import InputError
from sqlmine.mining import encode
from sqlmine.mining.baskets import Lines, SourceReader, read_lines
from sqlmine.mining.baskets.lines import describing_columns
from sqlmine.mining.baskets.wide import Bins
from sqlmine.mining.encode import Baskets, Coding, Segments
from sqlmine.mining.encode.sizes import encode_with_sizes
from sqlmine.mining.search import limits
from sqlmine.mining.sites.site import ArrowTable, Site, Sites, collect
from sqlmine.mining.sites.values import SiteType, result_type, travels_as_text
from sqlmine.mining.source.relation import reading
from sqlmine.mining.workplace import Workplace, casts
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.search import SearchSpec, Thresholds

# What a site tells of its segments, its items and the sizes of its baskets.
_TOTALS = ["baskets", "lines", "left_out"]
_ITEMS = ["item_id", "item", "lines"]
_PROFILE = ["code", "band", "baskets", "lines"]


@dataclass(frozen=True)
class SiteContents:
    """What one site holds. The tables are at that site, with its own segment numbers."""

    lines: Lines
    segments: Segments
    items: WorkTable  # see numbered_items
    types: dict[str, SiteType]  # of `item` and `segment`


class Encoded(NamedTuple):
    """One site's baskets in the run's codes."""

    coding: Coding
    baskets: Baskets


class Catalog:
    """The segments and items of all sites together, in the workplace."""

    def __init__(
        self,
        workplace: Workplace,
        spec: SearchSpec,
        sites: Sites,
        readers: list[SourceReader],
        bins: Bins,
    ) -> None:
        self._run = run = workplace.run
        self._spec = spec
        self._sites = sites
        self._contents = sites.each(partial(_read, bins=bins), readers)
        for name in self._contents[0].types:
            types = [each.types[name] for each in self._contents]
            if wanted := result_type(workplace.home, name, types):
                workplace.types[name] = wanted

        # The lines stay at the sites. These only say how they were read.
        self.lines = replace(self._contents[0].lines, relation=Query())
        engine, sql, segmented = run.engine, run.engine.sql, self.lines.segmented
        tables = [held.segments.table for held in self._contents]
        totals = self._by_segment("totals", tables, _TOTALS)
        keys = ["segment"] if segmented else []
        summed = sql.summed(totals, keys, _TOTALS)
        self.segments = encode.set_thresholds(run, summed, segmented, spec.thresholds)
        items = self._by_segment("items", [held.items for held in self._contents], _ITEMS)
        select = sql.with_segment_id(items, ["site", *_ITEMS], self.segments.table, segmented)
        self._site_items = engine.scratch("site_items", select)
        select = sql.summed(self._site_items, ["segment_id", "item"], ["lines"])
        self.item_lines = engine.scratch("item_lines", select, counts=True)
        if self.lines.ancestry:
            sent = self._collect(
                "ancestry", [sql.all_rows(each.lines.ancestry) for each in self._contents]
            )
            pairs = sql.distinct_values(sent, "item, ancestor")
            ancestry = engine.scratch("ancestry", pairs, counts=True)
            self.lines = replace(self.lines, ancestry=ancestry)
        engine.discard(totals, items)

    def labelled_lines(self) -> Lines:
        """In place of the lines, which stay at the sites: each item once, with its description."""
        sql, described = self._run.engine.sql, describing_columns(self.lines.spec)
        if not described:
            return self.lines
        counts = [sql.description_counts(each.lines, described) for each in self._contents]
        select = sql.commonest_descriptions(
            sql.all_rows(self._collect("labels", counts)), described
        )
        return replace(self.lines, relation=select.subquery)

    def encode_with_sizes(self, coding: Coding) -> tuple[Coding, list[Encoded]]:
        """As `encode`, and the coding gains the profile of all sites' baskets."""
        if self._spec.no_rules:
            return coding, self.encode(coding)
        engine, sql, segmented = self._run.engine, self._run.engine.sql, self.segments.segmented
        encoded = self.encode(coding, with_sizes=True)
        sent = self._by_segment("profile", [each.coding.profile for each in encoded], _PROFILE)
        # Only the rows of code 0 are about a segment.
        rows = sql.with_segment_id(
            sent, _PROFILE, self.segments.table, segmented, has_segment="code = 0"
        ).subquery
        profile = sql.summed(rows, ["segment_id", "code", "band"], ["baskets", "lines"])
        return replace(coding, profile=engine.scratch("counts", profile, counts=True)), encoded

    def encode(self, coding: Coding, *, with_sizes: bool = False) -> list[Encoded]:
        engine = self._run.engine
        selects = (
            engine.sql.codes_for_site(coding.items, self._site_items, site.number)
            for site in self._sites
        )

        def encode_at(site: Site, held: SiteContents, codes: ArrowTable) -> Encoded:
            select = site.engine.sql.site_codes(site.receive("codes", codes), held.items)
            own = replace(
                coding,
                segments=held.segments,
                item_lines=held.items,
                items=site.engine.scratch("items", select, counts=True),
                barred=None,
            )
            if with_sizes:
                own, baskets = encode_with_sizes(site.run, self._spec, held.lines, own)
            else:
                baskets = encode.encode_baskets(site.run, held.lines, own)
            limits.check_baskets(self._spec, baskets, coding, are_all=False)
            return Encoded(own, baskets)

        return self._sites.each(
            encode_at, self._contents, list(map(engine.transfer.fetch, selects))
        )

    def _by_segment(self, label: str, tables: list[Any], columns: list[str]) -> WorkTable:
        """Collects those columns of a table at each site, with the segment of each row."""
        selects = [
            site.engine.sql.with_segment(table, columns, held.segments.table, self.lines.segmented)
            for site, table, held in zip(self._sites, tables, self._contents, strict=True)
        ]
        return self._collect(label, selects)

    def _collect(self, label: str, selects: list[Query]) -> WorkTable:
        return collect(self._run.engine, label, self._sites.each(_send_values, selects))


def _send_values(site: Site, select: Query) -> ArrowTable:
    def carried(column: Column) -> str:
        as_text = site.engine.sql.dialect.comparable_text(column.name, column.type)
        return as_text if travels_as_text(site.engine, column) else column.name

    return site.send(casts.converted(site.engine, select.subquery, carried))


def _read(site: Site, reader: SourceReader, bins: Bins) -> SiteContents:
    run, engine = site.run, site.engine
    with reading(engine, reader.source):
        lines = read_lines(run, reader, bins)
    for column, ranges in lines.bins.items():
        if isinstance(ranges, dict):
            raise InputError(
                f'--columns would cut the numbers of "{column}" into other ranges at each site.'
                " Cut them into the same ranges in a view or a SELECT, or leave the column out."
            )
    engine.tune()
    segments = encode.count_segments(run, lines, Thresholds())
    site.traffic.baskets = segments.baskets
    item_lines = encode.count_item_lines(run, lines, segments)
    types = {
        column.name: SiteType.read(site, column)
        for column in lines.columns(engine)
        if column.name in ("item", "segment")
    }
    items = engine.scratch("numbered", engine.sql.numbered_items(item_lines))
    return SiteContents(lines, segments, items, types)
