"""The settings that a run gives a Spark session, and takes back."""

from pyspark.sql import SparkSession

# A statement that reads no table of more rows than this runs as one task.
SMALL_ROWS = 5_000
_ROWS_PER_PARTITION = 100_000
_FEWEST_PARTITIONS = 4
_PARTITIONS = "spark.sql.shuffle.partitions"

# Without these, a backslash or ${name} in an item would not stay text.
LITERALS = {
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
}
PLANNER = {
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.join.preferSortMergeJoin": "false",
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
    # Pairs make much work of few bytes.
    "spark.sql.adaptive.coalescePartitions.minPartitionSize": "64KB",
}
# Where few rows share a group, grouping before the shuffle is wasted. Older versions ignore this.
SPARSE_GROUPS = {"spark.sql.execution.bypassPartialAggregation": "true"}
# Compiling, broadcasting and planning again all cost more than a few thousand rows do.
_ONE_TASK = {
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    _PARTITIONS: "1",
}


class Settings:
    def __init__(self, session: SparkSession) -> None:
        self._conf = session.conf
        self._before: dict[str, str | None] = {}
        self._changed: dict[str, str] = {}
        self._most_partitions: int | None = None

    def set(self, settings: dict[str, str]) -> None:
        for name, value in settings.items():
            if name not in self._before:
                self._before[name] = self._conf.get(name, None)
            if self._changed.get(name) != value:
                self._conf.set(name, value)
                self._changed[name] = value

    def fit(self, rows: int | None) -> None:
        """Suits the next statement to the rows of its largest table, if they are known."""
        if self._most_partitions is None:
            # Some vendors' Spark has "auto" here.
            given = str(self._conf.get(_PARTITIONS))
            self._most_partitions = int(given) if given.isdigit() else 200
        if rows is None:
            self.restore(*_ONE_TASK)
        elif rows <= SMALL_ROWS:
            self.set(_ONE_TASK)
        else:
            self.restore(*_ONE_TASK.keys() - {_PARTITIONS})
            partitions = max(rows // _ROWS_PER_PARTITION, _FEWEST_PARTITIONS)
            self.set({_PARTITIONS: str(min(partitions, self._most_partitions))})

    def restore(self, *names: str) -> None:
        """Puts those settings, or all, back as they were."""
        for name in self._changed.keys() & (names or self._changed):
            before = self._before[name]
            if before is None:
                self._conf.unset(name)
            else:
                self._conf.set(name, before)
            del self._changed[name]
