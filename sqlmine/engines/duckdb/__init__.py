from sqlmine.engines.duckdb.connection import DuckDBConnection
from sqlmine.engines.engine import Engine


class DuckDB(DuckDBConnection, Engine):
    """DuckDB: embedded, and the default."""
