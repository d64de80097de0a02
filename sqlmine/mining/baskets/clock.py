"""The times of --time as integers, and an interval in the same unit."""

from dataclasses import dataclass
from math import floor

from sqlmine.errors import InputError
from sqlmine.mining.baskets.lines import LineReader
from sqlmine.mining.run import Run
from sqlmine.passwords import masked
from sqlmine.queries import Query
from sqlmine.spec.values import Interval, exact

_MICROSECONDS = 10**6
_LONGEST_INTERVAL = 2**61
# Numbers in this range are taken for Unix times in seconds: the years 1973 to 5138.
_UNIX_SECONDS = (10**8, 10**11)


@dataclass(frozen=True)
class Clock:
    moment: str  # the SQL of an event's time as an integer
    scale: int  # what makes it one
    has_numbers: bool  # or else dates or timestamps
    flag: str  # the option that gives the interval
    given: Interval | None

    @classmethod
    def read(cls, reader: LineReader, flag: str, given: Interval | None) -> "Clock":
        dialect, written = reader.engine.sql.dialect, str(reader.options.time)
        time, column = reader.expression("time", written)
        scale = 1 if column.kind == "integer" else _MICROSECONDS
        if column.kind in ("date", "timestamp"):
            # A run's record keeps only the seconds.
            if given is not None and not given.has_unit and reader.refuses_doubts:
                other = "weeks" if column.kind == "date" else "minutes"
                raise InputError(
                    f"{flag} needs a unit, because {masked(written)} holds {column.kind}s. Write"
                    f' {flag} "{given:.12g} days" or "{given:.12g} {other}", for example.'
                )
            time = dialect.microseconds(time)
        elif column.kind in ("integer", "number"):
            time = f"CAST({time if scale == 1 else f'round({time} * {scale})'} AS BIGINT)"
        else:
            raise InputError(
                f"--time needs dates, timestamps or numbers, but {masked(written)} is of type"
                f' {column.type}. Convert it, as in --time "CAST(… AS TIMESTAMP)".'
            )
        return cls(time, scale, column.kind in ("integer", "number"), flag, given)

    @property
    def interval(self) -> int | None:
        if self.given is None:
            return None
        return min(floor(exact(self.given.amount) * self.scale), _LONGEST_INTERVAL)

    def check_unit(self, run: Run, events: Query) -> None:
        """A unit makes sense on numbers only if they count seconds, not days or milliseconds."""
        if not (self.has_numbers and self.given is not None and self.given.has_unit):
            return
        span = run.engine.row(run.engine.sql.time_span(events))
        first, last = (moment / self.scale for moment in span)
        if first == last or _UNIX_SECONDS[0] <= first <= last < _UNIX_SECONDS[1]:
            return
        if last >= _UNIX_SECONDS[1] or last - first <= self.given:
            raise InputError(
                f"--time holds numbers from {first:.15g} to {last:.15g}, which do not look like"
                f" seconds, but {self.flag} with a unit means {self.given:.15g} seconds. Give"
                f" {self.flag} as a bare number, in the unit of those numbers."
            )
        run.note(
            f"--time holds numbers, which were read as seconds because {self.flag} has a unit."
        )
