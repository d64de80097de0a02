"""One run that finds sequences: source → events → encode → search → publish."""

from sqlmine.mining.run import Run
from sqlmine.mining.sequences import find_sequences, read_events, sequence_tables
from sqlmine.mining.sequences.limits import Limits
from sqlmine.mining.source.relation import reading
from sqlmine.results import pipeline
from sqlmine.results.pipeline import Job, Published, Read
from sqlmine.spec.sequences import SequenceOptions


def mine_sequences(run: Run, job: Job) -> Published:
    """The whole run, within its transaction. Its record counts customers and sequences."""
    assert isinstance(job.options, SequenceOptions)
    reader = job.open(run.engine)
    stored = pipeline.claim_result(run, job, reader.source)
    with reading(run.engine, reader.source):
        events = read_events(run, reader, job.options.max_gap)
    run.engine.tune()

    limits = Limits.of(job.options, events.gap)
    found = find_sequences(run, events.lines, limits)
    limits.check_sequences(found.sequences.rows, 1)
    tables, segments = sequence_tables(run, events.lines, limits, found), found.coding.segments
    rows = pipeline.write_result(run, stored, tables, segments, "for want of a customer or a time")
    if found.stopped_at:
        run.details["default_choice"] = {"max_size": found.stopped_at}
        run.note(
            f"No threshold was given, so this run stopped at sequences of {found.stopped_at} items."
            " To choose for yourself, give --min-count, --min-support or --top."
        )
    run.details["name"] = stored.name.name  # tells the result from a copy, if it loses its comments
    counts = {"baskets": segments.baskets, "min_count": segments.min_count, "rules": 0}
    read = Read(stored, reader.source, events.lines)
    return pipeline.record(run, job, read, **counts, itemsets=rows["sequences"])
