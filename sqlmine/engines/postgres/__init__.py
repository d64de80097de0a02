from sqlmine.engines.engine import Engine
from sqlmine.engines.postgres.connection import PostgresConnection


class Postgres(PostgresConnection, Engine):
    """Postgres, through psycopg 3."""
