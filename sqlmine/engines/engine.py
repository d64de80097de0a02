"""A database in four parts: a connection, a catalog, a publisher and a transfer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from sqlmine.engines.catalog import Catalog
from sqlmine.engines.connection import Connection
from sqlmine.engines.names import Names
from sqlmine.engines.objects import Access
from sqlmine.engines.publisher import Publisher
from sqlmine.errors import DatabaseError

if TYPE_CHECKING:
    from sqlmine.engines.transfer import Transfer


class Engine(Connection):
    """A connection, with the three parts that are built on it."""

    def __init__(self, target: Any, access: Access) -> None:
        super().__init__(target, access)
        self.catalog: Catalog = self._part("catalog")(self)
        self.publisher: Publisher = self._part("publisher")(self, self.catalog)
        self.names = Names(self.catalog, self.text)

    @cached_property
    def transfer(self) -> "Transfer":
        """Made on first use: Arrow is slow to load, and many runs move no rows."""
        return cast("Transfer", self._part("transfer")(self))

    def _part(self, part: str) -> Any:
        """For Postgres, the catalog is PostgresCatalog in engines/postgres/catalog.py."""
        module = import_module(f"sqlmine.engines.{self.name}.{part}")
        return getattr(module, type(self).__name__ + part.title())

    @contextmanager
    def transaction(
        self, memory_limit: int | None = None, threads: int | None = None
    ) -> Iterator[None]:
        """A transaction, or a share in the caller's. Settings and work tables end with it."""
        with self._transaction(memory_limit, threads):
            try:
                yield
                self.publisher.commit()
            except BaseException:
                self.publisher.roll_back()
                raise

    def choose_work_schema(self, *schemas: str) -> None:
        """Puts work tables in the first schema that allows it. If none does, nothing changes."""
        for schema in filter(self.catalog.schemas().__contains__, schemas):
            with suppress(DatabaseError):
                self.catalog.check_can_create(schema)
                self.work_schema = schema
                return

    def context(self) -> dict[str, Any]:
        """What gave the user's names and SQL their meaning in this run, as JSON values."""
        return {"tables": self.names.found, "settings": self.users_settings}

    def recall(self, context: Mapping[str, Any]) -> None:
        """Gives the user's names and SQL the meaning that they had in an earlier run."""
        self.names.recall(context)
        earlier = context.get("settings", {})
        self.users_settings |= {
            name: earlier[name] for name in earlier.keys() & self.users_settings
        }
