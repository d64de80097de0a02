"""--site: Apriori on baskets that lie in several databases, with the counting done there."""

from dataclasses import asdict
from typing import Any

from sqlmine.engines import Database
from sqlmine.errors import InputError
from sqlmine.mining.algorithms.apriori import code_frequent, search_with
from sqlmine.mining.baskets import LineReader, Lines
from sqlmine.mining.baskets.wide import Bins
from sqlmine.mining.run import Run
from sqlmine.mining.search import Found
from sqlmine.mining.sites.catalog import Catalog
from sqlmine.mining.sites.counters import CountDistribution, DataDistribution, SiteCounter
from sqlmine.mining.sites.site import Sites
from sqlmine.mining.source import files, is_query
from sqlmine.mining.workplace import Workplace
from sqlmine.spec.options import Options
from sqlmine.spec.search import SearchSpec

_COUNTERS: dict[str, type[SiteCounter]] = {
    "count-distribution": CountDistribution,
    "data-distribution": DataDistribution,
}


def check_request(database: Database, given: Any, options: Options) -> None:
    """Refuses what cannot be mined at sites."""
    if not isinstance(given, str) or (files.is_file_name(given) and not is_query(given)):
        raise InputError(
            "With --site, the source is a table, a view or a SELECT that each site has,"
            " not a file or a frame."
        )
    # A site's transaction runs in a thread of its own, and cannot share the run's connection.
    if not isinstance(database.target, str) and database.target in options.site:
        raise InputError("A site is the same connection as db. Open another one for the site.")
    sites = [Database(site) for site in options.site]
    addresses = [site.address for site in sites]
    for site in sites:
        if addresses.count(site.address) > 1:
            raise InputError(f"--site lists {site} twice, which would count its baskets twice.")


def _check_distinct(sites: Sites) -> None:
    """Two addresses may lead to one table, which only the databases can tell."""
    reads = sites.each(lambda site: (site.engine.catalog.identity(), site.engine.names.found))
    for site, read in zip(sites, reads, strict=True):
        if (first := sites[reads.index(read)]) is not site:
            raise InputError(
                f"--site lists one database twice, as {first.name} and {site.name}, which would"
                " count its baskets twice. Leave one out."
            )


def search_sites(
    workplace: Workplace, spec: SearchSpec, sites: Sites, readers: list[LineReader], bins: Bins
) -> tuple[Found, Lines]:
    """The frequent itemsets of all sites' baskets together, and lines that give --label."""
    run = workplace.run
    _check_distinct(sites)
    catalog = Catalog(workplace, spec, sites, readers, bins)
    coding = code_frequent(
        run,
        spec,
        catalog.lines,
        catalog.segments,
        catalog.item_lines,
        lambda probe: CountDistribution(run, spec, sites, catalog.encode(probe)),
    )
    coding, encoded = catalog.encode_with_sizes(coding)
    counter = _COUNTERS[spec.method.algorithm](run, spec, sites, encoded)
    found = search_with(run, spec, coding, counter, counter.itemsets)
    lines = catalog.labelled_lines()
    _record(workplace.home, sites, readers)
    return found, lines


def _record(run: Run, sites: Sites, readers: list[LineReader]) -> None:
    for site, reader in zip(sites, readers, strict=True):
        site.traffic.source_scans = site.engine.scans[reader.source.sql]
        for note in site.run.details.get("notes", []):
            run.note(f"Site {site.name}: {note}")
        for plan in site.run.details.get("plans", []):
            run.record_plan(plan)
        if not site.traffic.baskets:
            run.note(f"Site {site.name} has no baskets.")
    run.details["sites"] = [{"site": site.name, **asdict(site.traffic)} for site in sites]
    run.details["candidates"] = sum(level.candidates for level in run.levels)
    run.details["rows_moved"] = sum(
        site.traffic.rows_sent + site.traffic.rows_received for site in sites
    )
