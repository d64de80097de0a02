"""The engines beside DuckDB. They are listed here so that --help need not load any of them."""

from typing import NamedTuple


class Server(NamedTuple):
    schemes: tuple[str, ...]  # of its URLs
    place: str  # what follows the scheme
    driver: str  # the package of its connections


# By the name of the engine's package, of its extra and of its dialect in sqlglot.
SERVERS = {
    "postgres": Server(("postgresql", "postgres"), "user@host/database", "psycopg"),
    "spark": Server(("sc",), "host:port", "pyspark"),
}
