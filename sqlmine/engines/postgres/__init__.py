"""Postgres, through psycopg 3."""

from functools import cached_property
from typing import Any

from sqlmine.engines.engine import Engine
from sqlmine.engines.objects import Access
from sqlmine.engines.postgres.catalog import PostgresCatalog
from sqlmine.engines.postgres.connection import PostgresConnection
from sqlmine.engines.postgres.publisher import PostgresPublisher
from sqlmine.engines.transfer import Transfer


class Postgres(PostgresConnection, Engine):
    def __init__(self, target: Any, access: Access) -> None:
        super().__init__(target, access)
        self.catalog = PostgresCatalog(self)
        self.publisher = PostgresPublisher(self, self.catalog)

    @cached_property
    def transfer(self) -> Transfer:  # type: ignore[override]
        # Arrow is slow to load, and many runs move no rows.
        from sqlmine.engines.postgres.transfer import PostgresTransfer

        return PostgresTransfer(self)
