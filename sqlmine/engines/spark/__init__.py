from sqlmine.engines.engine import Engine
from sqlmine.engines.spark.connection import SparkConnection


class Spark(SparkConnection, Engine):
    """Spark: for data past one machine."""
