"""Checks flown paths against a scenario's limits, without the library's help."""

import itertools
import json
import math
import pathlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from common import pgm

Point = Sequence[float]
Edge = tuple[Point, Point]

SLACK = 1e-6  # for rounding: a share of the length in question, or radians
FREE_GREY = 250  # and brighter, in a map's image


class Pose(NamedTuple):
    position: Point
    heading: float
    failed: bool


def read_yaml(path: pathlib.Path) -> dict:
    """JSON, or YAML in which each top-level key has its value in flow style."""
    text = re.sub(r"#.*", "", path.read_text()).strip()
    if not text.startswith("{"):
        text = re.sub(r"(?<![\w.])(?!true\b|false\b)[A-Za-z_][\w./-]*", r'"\g<0>"', text)
        text = "{" + re.sub(r"\n(?=\S)", ",", text) + "}"
    return json.loads(text)


def between(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


def distance_to(point: Point, a: Point, b: Point) -> float:
    """From a point to the segment ab."""
    dx, dy = b[0] - a[0], b[1] - a[1]
    share = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy or 1)
    return math.dist(point, between(a, b, min(max(share, 0), 1)))


def crossing(a: Point, b: Point, c: Point, d: Point) -> float:
    """The share of the way from a to b at which the line through c and d is met, or else 0."""
    start, end = ((d[0] - c[0]) * (p[1] - c[1]) - (d[1] - c[1]) * (p[0] - c[0]) for p in (a, b))
    return start / (start - end) if start * end < 0 else 0


def sides(polygon: Sequence[Point]) -> list[Edge]:
    return list(zip(polygon, [*polygon[1:], polygon[0]]))


def is_inside(x: float, y: float, edges: list[Edge]) -> bool:
    return sum(x < a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1])
               for a, b in edges if (a[1] > y) != (b[1] > y)) % 2 == 1


class Barrier(NamedTuple):
    """Ground that robots stay off. They may touch its border."""

    name: str
    covers: Callable[[float, float], bool]
    border_within: Callable[[Point, Point], list[Edge]]  # of a box's low and high corners
    clearance: float

    def fault(self, a: Point, b: Point, slack: float) -> str | None:
        """What is wrong with a move along the segment ab, if anything."""
        edges = self.border_within([min(pair) - self.clearance for pair in zip(a, b)],
                                   [max(pair) + self.clearance for pair in zip(a, b)])

        # between two crossings of the border, a segment is wholly on the barrier or off it
        cuts = sorted({0, 1, *(crossing(a, b, *edge) for edge in edges)})
        for x, y in (between(a, b, (low + high) / 2) for low, high in zip(cuts, cuts[1:])):
            if all(self.covers(x + i, y + j) for i in (-slack, slack) for j in (-slack, slack)):
                return self.name
        if self.clearance and any(
                min(distance_to(a, c, d), distance_to(b, c, d), distance_to(c, a, b),
                    distance_to(d, a, b)) < self.clearance - slack for c, d in edges):
            return "radius"
        return None


def polygon_barrier(name: str, polygon: Sequence[Point], clearance: float) -> Barrier:
    """The outside of a fence, or the inside of any other polygon."""
    edges = sides(polygon)
    boxes = [(*sorted((a[0], b[0])), *sorted((a[1], b[1]))) for a, b in edges]

    def border_within(low: Point, high: Point) -> list[Edge]:
        return [edge for edge, (west, east, south, north) in zip(edges, boxes)
                if west <= high[0] and east >= low[0] and south <= high[1] and north >= low[1]]

    return Barrier(name, lambda x, y: is_inside(x, y, edges) != (name == "fence"),
                   border_within, clearance)


def wall_barrier(path: pathlib.Path, clearance: float) -> Barrier:
    """All but the white pixels of a ROS map, which is a PGM with no yaw."""
    keys = read_yaml(path)
    size, (west, south, _) = keys["resolution"], keys["origin"]
    free = {(i, j) for j, row in enumerate(pgm(path.parent / keys["image"]))
            for i, grey in enumerate(row) if grey >= FREE_GREY}

    def pixel(x: float, y: float) -> tuple[int, int]:
        return math.floor((x - west) / size), math.floor((y - south) / size)

    def outline(i: int, j: int) -> list[Edge]:
        corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
        return sides([(west + x * size, south + y * size) for x, y in corners])

    def border_within(low: Point, high: Point) -> list[Edge]:
        spans = (range(first, last + 1) for first, last in zip(pixel(*low), pixel(*high)))
        return [edge for at in itertools.product(*spans) if at not in free for edge in outline(*at)]

    return Barrier("wall", lambda x, y: pixel(x, y) not in free, border_within, clearance)


def barriers(scenario: dict, folder: pathlib.Path, radius: float) -> list[Barrier]:
    found = [polygon_barrier("keep_out", polygon, 0) for polygon in scenario.get("keep_out", [])]
    if "fence" in scenario:
        found.append(polygon_barrier("fence", scenario["fence"], radius))
    if "map" in scenario:
        found.append(wall_barrier(folder / scenario["map"], radius))
    return found


def read_paths(rows: Iterable[dict]) -> dict[int, dict[int, Pose]]:
    """Each robot's pose by step. A verdict has no robot, and a lost robot has no `failed`."""
    paths: dict[int, dict[int, Pose]] = {}
    for row in rows:
        if row["robot"] and row["failed"]:
            position = [float(row[axis]) for axis in "xyz" if axis in row]
            pose = Pose(position, float(row.get("heading") or 0), row["failed"] == "1")
            paths.setdefault(int(row["robot"]), {})[int(row["step"])] = pose
    return paths


def limit(team: dict, key: str, robot: int, default: float = math.inf) -> float:
    value = team.get(key, default)
    return value[robot] if isinstance(value, list) else value


def angle_between(first: float, second: float) -> float:
    return abs(math.remainder(first - second, math.tau))


def path_faults(team: dict, robot: int, path: dict[int, Pose],
                ground: list[Barrier]) -> Iterator[tuple[str, int]]:
    """Each limit that one robot broke, with the step."""
    stride, endurance, turn = (limit(team, key, robot) for key in ("step", "endurance", "turn"))
    slack = SLACK * (stride if stride < math.inf else 1)
    last, travelled = path[min(path)], 0.0
    home = team.get("base", last.position)
    for step, pose in path.items():
        # a replacement has made its first move from home by the time that it is logged
        start, end = home if last.failed else last.position, pose.position
        length = math.dist(start, end)
        travelled = length if last.failed else travelled + length
        course = math.atan2(end[1] - start[1], end[0] - start[0])
        has_course = turn < math.inf and math.dist(start[:2], end[:2]) > slack
        faults = {
            "step": length > stride + slack,
            "endurance": travelled > endurance * (1 + SLACK),
            "turn": not last.failed and angle_between(pose.heading, last.heading) > turn + SLACK,
            "course": has_course and angle_between(course, pose.heading) * length > slack}
        yield from ((name, step) for name, is_broken in faults.items() if is_broken)
        for barrier in ground:
            if name := barrier.fault(start[:2], end[:2], slack):
                yield name, step
        if math.dist(end, home) <= slack:
            travelled = 0
        last = pose


def broken_limits(path: pathlib.Path, rows: Iterable[dict]) -> list[str]:
    """What the rows of a log broke: the first time, for each limit and robot.

    Positions must be exact, so the scenario has no `position_error`. A move's course must be the
    heading that is logged at its end. Of two robots' separations, the larger holds.
    """
    scenario, paths = read_yaml(path), read_paths(rows)
    team = scenario["team"]
    ground = barriers(scenario, path.parent, team.get("radius", 0))
    first: dict[str, int] = {}
    for robot, poses in paths.items():
        for name, step in path_faults(team, robot, poses, ground):
            first.setdefault(f"{name}: robot {robot}", step)
    for one, other in itertools.combinations(paths if "separation" in team else [], 2):
        least = max(limit(team, "separation", robot) for robot in (one, other)) * (1 - SLACK)
        for step, pose in paths[one].items():
            beside = paths[other].get(step)
            if beside and math.dist(pose.position, beside.position) < least:
                first.setdefault(f"separation: robots {one} and {other}", step)
    return [f"{fault} at step {step}" for fault, step in first.items()]
