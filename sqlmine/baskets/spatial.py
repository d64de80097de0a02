"""--near and --radius: a basket for each point, of the items around it."""

import re
from dataclasses import dataclass, replace
from math import pi, sin

from sqlmine.baskets.lines import Lines, SourceReader
from sqlmine.engines import Table
from sqlmine.errors import InputError
from sqlmine.run import Run

_EARTH_RADIUS = 6_371_008.8  # the mean, in metres
_LONGITUDE = re.compile(r"(.*_)?(lon|lng|long|longitude)(_.*)?", re.IGNORECASE)
_LATITUDE = re.compile(r"(.*_)?(lat|latitude)(_.*)?", re.IGNORECASE)
# Cells are numbered exactly as long as coordinates are within this many radii of the origin.
_MOST_RADII = 1e11
# Boxes are split this many times a side in each round, until going point by point is as cheap.
_SPLITS = 4
_MOST_ROUNDS = 6
DISTANCES_PER_BOX = 8


@dataclass(frozen=True)
class Grid:
    """See sql/macros/baskets/spatial.sql."""

    axes: list[str]
    radius: float
    segmented: bool

    @property
    def width(self) -> float:
        # A little over half, so that rounding cannot put a neighbour three cells away.
        return self.radius * 0.5001


def spatial_lines(run: Run, reader: SourceReader) -> Lines:
    engine, sql, options = run.engine, run.engine.sql, run.options
    assert options.radius
    on_globe = _is_on_globe(run)
    east, north = (sql.dialect.real(reader.number("near", name)) for name in options.near)
    select = reader.select({"east": east, "north": north, "item": reader.item()})
    rows = engine.scratch("rows", sql.ordered_rows(f"{select} AS points"))
    lines = reader.lines(rows.name, ["east", "north", "copy"])

    limits = (360, 90) if on_globe else (_MOST_RADII * options.radius,) * 2
    for point in engine.rows(sql.misplaced_point(lines, *limits)):
        place = "a longitude and a latitude" if on_globe else "in range for this --radius"
        raise InputError(f"The point {point} is not {place}. Check --near, or use --where.")

    attributes = [name for name in reader.attributes() if name != "label"]
    points = engine.scratch(
        "points", sql.spatial_points(lines, attributes, on_globe, _EARTH_RADIUS)
    )
    engine.discard(rows)
    grid = Grid(["x", "y"], options.radius, lines.segmented)
    if on_globe:
        angle = min(options.radius / _EARTH_RADIUS, pi)
        grid = Grid(["x", "y", "z"], 2 * _EARTH_RADIUS * sin(angle / 2), lines.segmented)

    boxes = engine.scratch("boxes", sql.spatial_boxes(grid, points))
    reached = _reached_boxes(run, grid, points, boxes)
    kept = [*lines.key_columns, *attributes]
    table = engine.scratch(
        "lines", sql.spatial_lines(grid, points, boxes, reached, kept, bool(options.label))
    )
    engine.discard(points, boxes, *reached)
    return replace(lines, relation=table.name, is_table=True)


def _is_on_globe(run: Run) -> bool:
    first, second = run.options.near
    if _LATITUDE.fullmatch(first) and _LONGITUDE.fullmatch(second):
        raise InputError(f"--near takes the longitude first: --near {second},{first}")
    return run.options.lon_lat or bool(_LONGITUDE.fullmatch(first) and _LATITUDE.fullmatch(second))


def _reached_boxes(run: Run, grid: Grid, points: Table, boxes: Table) -> list[Table]:
    """For each round, the boxes that each point reaches. A round opens those left unsettled."""
    engine, sql = run.engine, run.engine.sql
    pairs = sql.boxes_in_reach(grid, points, boxes)
    rounds = [engine.scratch("reached", sql.reached_boxes(grid, pairs, boxes, "rowid"))]
    splits: int | None = 1
    while splits and (unsettled := engine.scratch("cut", sql.unsettled_boxes(rounds[-1]))).rows:
        (distances,) = engine.row(sql.unsettled_work(unsettled))
        is_last = distances <= DISTANCES_PER_BOX * unsettled.rows or len(rounds) == _MOST_ROUNDS
        finer = None if is_last else splits * _SPLITS
        opened = sql.boxes_to_open(grid, boxes, unsettled)
        boxes = engine.scratch("boxes", sql.spatial_boxes(grid, points, finer, opened, splits))
        select = sql.reached_boxes(grid, sql.all_rows(unsettled), boxes, "parent_id")
        rounds.append(engine.scratch("reached", select))
        splits = finer
    return rounds
