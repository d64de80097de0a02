"""--near and --radius: a basket for each point, of the items around it."""

import re
import shlex
from dataclasses import dataclass, replace
from math import hypot, pi, sin

from sqlmine.errors import InputError
from sqlmine.mining.baskets.lines import LineReader, Lines, describing_columns
from sqlmine.mining.run import Run
from sqlmine.queries import Query, WorkTable

_EARTH_RADIUS = 6_371_008.8  # the mean, in metres
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONGITUDE = re.compile(r"lon|lng|long|.*longitud.*")
_LATITUDE = re.compile(r"lat|.*latitud.*")
# Nobody means a radius this small in metres.
_LEAST_METRES = 0.1
# Cells are numbered exactly as long as coordinates are within this many radii of the origin.
_MOST_RADII = 1e11
# Boxes are split this many times a side in each round, until going point by point is as cheap.
_SPLITS = 4
_MOST_ROUNDS = 6
DISTANCES_PER_BOX = 8


@dataclass(frozen=True)
class Grid:
    """See sql/macros/mining/baskets/spatial.sql."""

    axes: list[str]
    radius: float
    segmented: bool

    @property
    def width(self) -> float:
        # A little over half, so that rounding cannot put a neighbour three cells away.
        return self.radius * 0.5001


def spatial_lines(run: Run, reader: LineReader) -> Lines:
    engine, sql, options = run.engine, run.engine.sql, reader.options
    assert options.radius
    on_globe = _is_on_globe(run, reader)
    east, north = (sql.dialect.real(reader.number("near", name)) for name in options.near)
    select = reader.select({"east": east, "north": north, "item": reader.item()})
    rows = engine.scratch("rows", sql.ordered_rows(select.named("points")))
    lines = reader.lines(rows, ["east", "north", "copy"])
    engine.tune()  # the source has been read

    limits = (360, 90) if on_globe else (_MOST_RADII * options.radius,) * 2
    for point in engine.rows(sql.misplaced_point(lines, *limits)):
        place = "a longitude and a latitude" if on_globe else "in range for this --radius"
        raise InputError(f"The point {point} is not {place}. Check --near, or use --where.")

    if not on_globe:
        _check_radius(reader, lines, options.radius)

    described = describing_columns(options)
    attributes = [name for name in reader.attributes() if name not in described]
    located = engine.scratch(
        "points", sql.spatial_points(lines, attributes, on_globe, _EARTH_RADIUS)
    )
    engine.discard(rows)
    grid = Grid(["x", "y"], options.radius, lines.segmented)
    if on_globe:
        angle = min(options.radius / _EARTH_RADIUS, pi)
        grid = Grid(["x", "y", "z"], 2 * _EARTH_RADIUS * sin(angle / 2), lines.segmented)

    cells = engine.scratch("cells", sql.spatial_cells(grid, located))
    points = engine.scratch("points", sql.points_in_cells(grid, located, cells))
    engine.discard(located)
    boxes = engine.scratch("boxes", sql.spatial_boxes(grid, points))
    by_cell, unsettled = _settle(run, sql.boxes_near_cells(grid, cells, boxes))
    engine.discard(cells)
    by_point = _settle_by_point(run, grid, points, boxes, unsettled)
    # The lines are not stored: in a crowd, they far outnumber the rows that they are joined from.
    kept = [*lines.key_columns, *attributes]
    select = sql.spatial_lines(points, by_cell, by_point, kept, described)
    return replace(lines, relation=select.subquery, is_table=True)


def _is_on_globe(run: Run, reader: LineReader) -> bool:
    options = reader.options
    first, second = options.near
    # An expression may mention a longitude and yet project it onto a plane.
    if not (reader.source.find(first) and reader.source.find(second)):
        return options.lon_lat
    if _name_degrees(second, first):
        swapped = shlex.quote(f"{second},{first}")
        raise InputError(f"--near takes the longitude first: --near {swapped}")
    if options.lon_lat or not _name_degrees(first, second):
        return options.lon_lat
    if options.radius and options.radius < _LEAST_METRES:
        run.note(f"--radius {options.radius:g} was read as degrees. For metres, add --lon-lat.")
        return False
    return True


def _name_degrees(east: str, north: str) -> bool:
    """Whether two names say longitude and latitude, as decimalLongitude, lon1 or startlng do."""

    def says(name: str, word: re.Pattern[str]) -> bool:
        return any(word.fullmatch(each.lower()) for each in _WORD.findall(name))

    east_as_north, changes = re.subn("long?|lng", "lat", east.lower())
    is_pair = changes > 0 and east_as_north == north.lower()
    return is_pair or (says(east, _LONGITUDE) and says(north, _LATITUDE))


def _check_radius(reader: LineReader, lines: Lines, radius: float) -> None:
    width, height = reader.engine.row(reader.engine.sql.map_size(lines))
    if 0 < hypot(width or 0, height or 0) <= radius:
        reader.doubt(
            f"--radius {radius:g} spans the whole map, which is {width:.4g} by {height:.4g}, so"
            " every point would be near every other. If --near gives longitude and latitude, add"
            " --lon-lat, and the radius is in metres. Otherwise give a smaller --radius."
        )


def _settle(run: Run, near_boxes: Query) -> tuple[WorkTable, WorkTable]:
    """The items that the seekers are sure to reach, and the boxes that may hold further ones."""
    engine, sql = run.engine, run.engine.sql
    near = engine.scratch("near", near_boxes)
    settled = engine.scratch("settled", sql.settled_items(near))
    unsettled = engine.scratch("cut", sql.unsettled_boxes(near, settled))
    engine.discard(near)
    return settled, unsettled


def _settle_by_point(
    run: Run, grid: Grid, points: WorkTable, boxes: WorkTable, of_cells: WorkTable
) -> list[WorkTable]:
    """For each round, the items that it settles. A round opens the boxes that the last one left."""
    engine, sql = run.engine, run.engine.sql
    settled, unsettled = _settle(
        run, sql.boxes_near_points(grid, of_cells, points, "cell_id", boxes, "rowid")
    )
    rounds = [settled]
    splits: int | None = 1
    while splits and unsettled.rows:
        (distances,) = engine.row(sql.unsettled_work(unsettled))
        is_last = distances <= DISTANCES_PER_BOX * unsettled.rows or len(rounds) == _MOST_ROUNDS
        finer = None if is_last else splits * _SPLITS
        opened = sql.boxes_to_open(grid, boxes, unsettled)
        boxes = engine.scratch(
            "boxes",
            sql.spatial_boxes(grid, points, splits=finer, opened=opened, opened_splits=splits),
        )
        settled, unsettled = _settle(
            run, sql.boxes_near_points(grid, unsettled, points, "rowid", boxes, "parent_id")
        )
        rounds.append(settled)
        splits = finer
    return rounds
