"""The databases of --site, at work side by side."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from sqlmine.engines import Database, Engine
from sqlmine.errors import prefixed
from sqlmine.mining.run import Run
from sqlmine.mining.workplace import casts, working_in
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.options import Options

if TYPE_CHECKING:
    import pyarrow

T = TypeVar("T")
ArrowTable: TypeAlias = "pyarrow.Table"

# A site that is between two statements misses a cancellation, so it is repeated.
_CANCEL_EVERY_SECONDS = 0.05


@dataclass
class Traffic:
    """What a site did, for the record of the run."""

    baskets: int = 0
    source_scans: int = 0
    candidates: int = 0  # those sent to it
    rows_sent: int = 0
    rows_received: int = 0
    baskets_sent: int = 0


class Site:
    run: Run  # on this site's engine

    def __init__(self, number: int, given: object) -> None:
        self.number = number
        self.database = Database(given, flag="--site")
        is_address = isinstance(self.database.target, str)
        self.name = str(self.database) if is_address else f"number {number + 1}"
        self.traffic = Traffic()
        # An engine's transaction may be tied to the thread that began it.
        self.thread = ThreadPoolExecutor(1, "sqlmine-site")
        self._transaction = ExitStack()

    def connect(self, options: Options) -> None:
        opened = working_in(self.database, "read", options)
        self.run = Run(self._transaction.enter_context(opened))

    def leave(self, *failure: Any) -> None:
        """Ends the transaction as a `with` block would, given the error that ends it, if any."""
        with prefixed(f"Site {self.name}"), self.thread:
            self.thread.submit(self._transaction.__exit__, *failure).result()

    @property
    def engine(self) -> Engine:
        return self.run.engine

    def send(self, select: Query, *spent: WorkTable) -> ArrowTable:
        """The only way by which rows leave the site. The `spent` tables are discarded after."""
        table = self.engine.scratch("outgoing", select)
        rows = self.engine.transfer.fetch(self.engine.sql.all_rows(table))
        self.engine.discard(table, *spent)
        self.traffic.rows_sent += rows.num_rows
        return rows

    def receive(self, label: str, rows: ArrowTable) -> WorkTable:
        self.traffic.rows_received += rows.num_rows
        return self.engine.transfer.load(label, rows.to_reader())


class Sites(list[Site]):
    def each(self, task: Callable[..., T], *lists: Iterable[Any]) -> list[T]:
        """Runs a task at all sites at once, with each one's own element of the `lists`.

        A failure or Ctrl-C stops it everywhere.
        """

        def named_task(site: Site, *arguments: Any) -> T:
            with prefixed(f"Site {site.name}"):
                return task(site, *arguments)

        working: dict[Future[T], Site] = {}
        try:
            for site, *arguments in zip(self, *lists, strict=True):
                working[site.thread.submit(named_task, site, *arguments)] = site
            pending = set(working)
            # A signal that another thread receives would not end a wait without a time limit.
            while pending:
                done, pending = wait(pending, _CANCEL_EVERY_SECONDS, FIRST_EXCEPTION)
                for finished in done:
                    finished.result()
        except BaseException:
            _cancel(working)
            raise
        return [finished.result() for finished in working]


def collect(into: Engine, label: str, sent: list[ArrowTable]) -> WorkTable:
    """A table of the rows that each site has sent, with the number of the `site`."""
    loaded = [into.transfer.load(label, rows.to_reader()) for rows in sent]
    selects = [casts.exact(into, table) for table in loaded]
    together = into.scratch(label, into.sql.from_sites(selects))
    into.discard(*loaded)
    return together


def _cancel(working: dict[Future[T], Site]) -> None:
    while busy := [task for task in working if not task.done()]:
        for task in busy:
            if hasattr(working[task], "run"):  # else it is still connecting
                working[task].engine.cancel()
        wait(busy, _CANCEL_EVERY_SECONDS)


@contextmanager
def connected(options: Options) -> Iterator[Sites]:
    """The sites, each in a transaction that takes its work tables with it."""
    sites = Sites(Site(number, given) for number, given in enumerate(options.site))
    with ExitStack() as stack:
        for site in sites:
            stack.push(site.leave)
        sites.each(lambda site: site.connect(options))
        yield sites
