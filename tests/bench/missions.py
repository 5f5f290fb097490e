"""Random search missions that are fair, feasible and small.

Lengths are drawn in radii of the sensor's footprint, and multiplied by the mission's `unit`.
"""

import json
import math
import pathlib
import random

from limits import barriers

EFFORT = (150, 400)  # robot-steps in which a lawnmower should find most events
LEAST_AREA = 40
ROOM_EACH = 15  # the least area for each robot
LARGE_TEAM = 8  # from here on sensors say yes or no, as a report on any others takes seconds
PATIENCE = 4  # a mission's steps, as a multiple of that lawnmower's
LOOKS = 4  # sensings of an event that confirm and place it
PIXEL = 0.125  # of a map
DOOR = 10  # pixels wide


def write_pgm(path: pathlib.Path, rows: list[list[int]]) -> None:
    """The rows are from the bottom up."""
    header = f"P5\n{len(rows[0])} {len(rows)}\n255\n".encode()
    path.write_bytes(header + b"".join(map(bytes, reversed(rows))))


class Mission:
    """Draws a scenario in stages. `kind` gathers a few words on what was drawn."""

    def __init__(self, seed: int, folder: pathlib.Path) -> None:
        self.draw = draw = random.Random(seed)
        self.path = folder / f"mission-{seed}.yaml"
        self.unit = draw.choice([0.02, 1, 1, 2, 30, 1000])
        self.robots = draw.choice([1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 10, 12])
        self.view = draw.choice(["all-round"] * 4 + ["ahead"] * 2 + ["down-far", "down-near"])
        self.is_flying = self.view.startswith("down")
        self.field_of_view = draw.uniform(50, 90 if self.is_flying else 120)
        self.hazards = draw.choice(["none", "none", "separate", "linked"])
        if self.is_flying or (self.hazards == "linked" and self.view == "ahead"):
            self.hazards = "none"  # out of reach of a drone, or out of sight beside a camera
        self.step = self.spread(0.2, 0.35 if self.hazards == "linked" else 1.5)
        self.kind = [f"{self.robots} x {self.view}", f"step {self.step:.2f}"]
        self.team: dict = {"step": self.step * self.unit}
        self.scenario: dict = {"events": {}, "team": self.team, "truth": {}}

        effort_per_area = self.add_sensors()
        area = max(draw.uniform(*EFFORT) / effort_per_area, LEAST_AREA, ROOM_EACH * self.robots)
        self.width = math.sqrt(area * self.spread(1, 3))
        self.depth = area / self.width
        self.add_events(area)
        detour = self.add_ground()
        self.add_starts()
        self.add_hazards()
        journey = detour * math.hypot(self.width, self.depth)
        if draw.random() < 1 / 3:
            detour *= self.add_limits(journey)
        steps = PATIENCE * detour * area * effort_per_area / self.robots + 2 * journey / self.step
        self.scenario["steps"] = 20 * math.ceil(steps / 20)

    def spread(self, low: float, high: float) -> float:
        """Even on a log scale."""
        return low * (high / low) ** self.draw.random()

    def scaled(self, *lengths: float) -> list[float]:
        return [length * self.unit for length in lengths]

    def shape(self, reports: str, reach: float) -> tuple[dict, float]:
        """A sensor's shape, and roughly its mean over the footprint."""
        if self.is_flying:
            slant = 1 / math.sin(math.radians(self.field_of_view / 2))
            is_far = self.view == "down-far"
            reach *= slant * (self.spread(3, 10) if is_far else self.spread(1.05, 1.3))
        steepness = self.spread(3, 15) / reach
        shapes = [({"model": "disk", "range": reach}, 1.0),
                  ({"model": "logistic", "range": reach, "steepness": steepness}, 0.7)]
        if not self.is_flying:
            shapes += [shapes[1], ({"model": "gaussian", "sigma": 0.55 * reach}, 0.5),
                       ({"model": "exponential", "scale": 0.45 * reach}, 0.35)]
        if reports == "counts" and self.view == "all-round":
            shapes += [({"model": "inverse_square", "core": 0.5 * reach}, 0.5)] * 2
        return self.draw.choice(shapes)

    def sensor(self, reach: float) -> tuple[dict, float]:
        """A sensor, and the area that it senses in a step, weighed by the chance of a response."""
        reports = self.draw.choice(["yes_no", "sightings", "sightings", "counts"])
        if self.robots >= LARGE_TEAM:
            reports = "yes_no"
        sensor, response = self.shape(reports, reach * self.unit)
        sensor["reports"] = reports
        miss = self.spread(0.02, 0.2 if self.hazards == "linked" else 0.5)
        if reports == "counts":
            sensor["rate"] = self.spread(2, 8) * sensor.get("core", 1) ** 2
            sensor["background"] = self.spread(0.1, 2)
        else:
            sensor.update(miss=miss, false_positive=self.spread(0.001, 0.05))
            response *= 1 - miss
        if reports == "sightings":
            error = self.spread(0.03, 0.2)
            polar = {"range": error * self.unit, "bearing": error}
            is_polar = not self.is_flying and self.draw.random() < 0.5
            sensor["error"] = polar if is_polar else {"position": error * self.unit}
        if self.view != "all-round":
            sensor["field_of_view"] = self.field_of_view
            sensor["looks"] = "down" if self.is_flying else "ahead"
        if self.view == "ahead":
            response *= self.field_of_view / 360
        return sensor, math.pi * response

    def add_sensors(self) -> float:
        """Returns the robot-steps that a lawnmower needs for a unit of area."""
        reaches = [1.0]
        if self.robots > 1 and self.draw.random() < 0.2:
            reaches.append(self.draw.uniform(1, 1.6))
        sensors, sensed = zip(*map(self.sensor, reaches))
        self.kind.append("+".join(f"{one['reports']}/{one['model']}" for one in sensors))
        if len(sensors) > 1:
            self.scenario["sensors"] = [sensors[robot % 2] for robot in range(self.robots)]
        else:
            self.scenario["sensor"] = sensors[0]
        if self.robots > 1 and self.draw.random() < 0.2:
            self.kind.append("mixed speeds")
            self.team["step"] = self.scaled(*(self.step * self.draw.uniform(0.6, 1.3)
                                              for _ in range(self.robots)))

        # the default tolerance follows the range, which here says little of the footprint
        if self.is_flying or any("range" not in sensor for sensor in sensors):
            self.scenario["events"]["tolerance"] = 0.75 * self.unit
        swath = 2 * math.sin(math.radians(self.field_of_view / 2)) if self.view == "ahead" else 2
        return 1 / (swath * self.step) + LOOKS / min(sensed)

    def add_events(self, area: float) -> None:
        count = round(self.spread(3, min(max(area / 8, 4), 30)))
        self.scenario["events"]["prior"] = prior = {"expected": count}
        self.scenario["truth"]["events"] = count
        self.kind.append(f"{count} in {self.width:.0f} x {self.depth:.0f}")
        if self.draw.random() < 0.35:
            self.kind.append("lumpy")
            self.add_lumps(prior)

    def add_lumps(self, prior: dict) -> None:
        """A few Gaussian hills on a low plain."""
        hills = [((self.draw.uniform(4, 28), self.draw.uniform(4, 28)), self.spread(2.5, 7))
                 for _ in range(self.draw.randint(1, 4))]
        plain = self.spread(2, 30)

        def brightness(*at: int) -> int:
            height = max(math.exp(-(math.dist(at, top) / width) ** 2 / 2) for top, width in hills)
            return round(plain + (255 - plain) * height)

        prior["image"] = f"{self.path.stem}-prior.pgm"
        write_pgm(self.path.with_name(prior["image"]),
                  [[brightness(x, y) for x in range(32)] for y in range(32)])

    def add_ground(self) -> float:
        """Returns about how much longer it makes a journey."""
        grounds = ["open", "open", "fence", "keep-out"] + ["rooms"] * (0 if self.is_flying else 2)
        ground = self.draw.choice(grounds)
        self.kind.append(ground)
        if ground in ("fence", "rooms") and self.draw.random() < 0.5:
            self.kind.append("radius")
            self.team["radius"] = self.draw.uniform(0.05, 0.3) * self.unit
        if ground == "rooms":
            self.add_rooms()
            return 1.5
        self.scenario["area"] = {"min": [0, 0], "max": self.scaled(self.width, self.depth)}
        if ground == "fence":
            self.add_fence()
        if ground == "keep-out":
            self.add_keep_out()
        return 1 if ground == "open" else 1.1

    def add_fence(self) -> None:
        """Cut corners and an inlet, which are narrow enough to see across."""
        width, depth, cut = self.width, self.depth, self.draw.uniform(0.3, 1)
        x, y = width * self.draw.uniform(0.3, 0.7), depth * self.draw.uniform(0.3, 0.7)
        corners = [(cut, 0), (width, 0), (width, depth - cut), (width - cut, depth),
                   (x + 0.4, depth), (x, y), (x - 0.4, depth), (0, depth), (0, cut)]
        self.scenario["fence"] = [self.scaled(*corner) for corner in corners]

    def add_keep_out(self) -> None:
        """Strips that are narrow enough to see across, and that close nothing off."""
        count = self.draw.randint(1, 3)
        longest = 0.35 * min(self.width / count, self.depth)
        self.scenario["keep_out"] = []
        for strip in range(count):
            centre = complex(self.width * (strip + 0.5) / count,
                             self.depth * self.draw.uniform(0.4, 0.6))
            along = 1j ** self.draw.uniform(0, 2)
            half = complex(longest * self.draw.uniform(0.5, 1), min(0.5, longest / 2))
            corners = [centre + along * corner
                       for corner in (half, -half.conjugate(), -half, half.conjugate())]
            self.scenario["keep_out"].append([self.scaled(at.real, at.imag) for at in corners])

    def add_rooms(self) -> None:
        """A grid of rooms. Each has a door to the west, the south or both, so all are joined."""
        room = self.spread(3.5, 8)
        xs, ys = ([round(side / PIXEL * i / count) for i in range(count + 1)]
                  for side, least in ((self.width, 2), (self.depth, 1))
                  for count in [max(round(side / room), least)])
        rows = [[0] * (xs[-1] + 2) for _ in range(ys[-1] + 2)]

        def clear(west: int, east: int, south: int, north: int) -> None:
            for row in rows[south:north]:
                row[west:east] = [254] * (east - west)

        for west, east in zip(xs, xs[1:]):
            for south, north in zip(ys, ys[1:]):
                clear(west + 2, east, south + 2, north)
                doors = self.draw.choice(["west", "south", "both"]) if west and south else "both"
                if west and doors != "south":
                    y = self.draw.randint(south + 2, north - DOOR)
                    clear(west, west + 2, y, y + DOOR)
                if south and doors != "west":
                    x = self.draw.randint(west + 2, east - DOOR)
                    clear(x, x + DOOR, south, south + 2)
        self.scenario["map"], image = (f"{self.path.stem}-map.{end}" for end in ("yaml", "pgm"))
        write_pgm(self.path.with_name(image), rows)
        self.path.with_name(self.scenario["map"]).write_text(json.dumps({
            "image": image, "resolution": PIXEL * self.unit, "origin": [0, 0, 0], "negate": 0,
            "free_thresh": 0.196, "occupied_thresh": 0.65}))

    def add_starts(self) -> None:
        """On clear ground, at least 0.7 apart: together at an edge or anywhere, or scattered."""
        ground = barriers(self.scenario, self.path.parent, 0.35 * self.unit)
        spots = [self.scaled(0.7 * i, 0.7 * j) for i in range(1, int(self.width / 0.7))
                 for j in range(1, int(self.depth / 0.7))]
        self.draw.shuffle(spots)
        depot = self.draw.choice([[0, 0], [spots[0][0], 0], spots[0], None])
        if depot:
            spots.sort(key=lambda spot: math.dist(spot, depot))
        clear = (spot for spot in spots if not any(one.fault(spot, spot, 0) for one in ground))
        height = 1 / math.tan(math.radians(self.field_of_view / 2))
        above = self.scaled(height) if self.is_flying else []
        self.team["start"] = [next(clear) + above for _ in range(self.robots)]
        self.team["headings"] = [self.draw.uniform(-math.pi, math.pi) for _ in range(self.robots)]
        if depot and self.draw.random() < 0.4:
            self.team["base"] = self.team["start"][0]

    def add_hazards(self) -> None:
        """They kill well within the sensor's reach, and a team with no spares outnumbers them."""
        if self.hazards == "none":
            return
        self.kind.append(f"{self.hazards} hazards")
        reach = self.draw.uniform(0.1, 0.3) * self.unit
        failure: dict = {"model": "disk", "range": reach}
        self.scenario["truth"]["clearance"] = 1.5 * self.unit
        if self.hazards == "linked":
            self.scenario["hazards"] = {"linked": True}
            count = self.scenario["truth"]["events"] / 4
        else:
            self.scenario["truth"]["hazards"] = count = self.draw.randint(1, 3)
            self.scenario["hazards"] = {"prior": {"expected": count}}
            failure = self.draw.choice([failure, {"model": "gaussian", "sigma": reach}])
        self.scenario["failure"] = {**failure, "survive_near": self.draw.uniform(0.1, 0.6)}
        if self.robots > 2 * count and self.draw.random() < 0.6:
            self.kind.append("no spares")
            self.team["replace"] = False

    def add_limits(self, journey: float) -> float:
        """Returns about how much they slow a search. The farthest spot stays within endurance."""
        limits = {"endurance": journey * self.draw.uniform(2.5, 5) * self.unit,
                  "turn": self.spread(0.3, 1.5)}
        if self.robots > 1:
            limits["separation"] = self.draw.uniform(0.2, 0.65) * self.unit
        chosen = self.draw.sample(list(limits), self.draw.randint(1, len(limits)))
        self.kind += chosen
        for key in chosen:
            self.team[key] = limits[key]
            if key != "separation" and self.draw.random() < 0.25:
                self.team[key] = [limits[key] * self.spread(1, 1.5) for _ in range(self.robots)]
        if "separation" in chosen and self.hazards != "none":
            self.team.pop("base", None)  # two replacements could not both appear there
        return 1.2 ** len(chosen)


def generate(seed: int, folder: pathlib.Path) -> pathlib.Path:
    """Writes a scenario and its images. Its first line is a comment that says what kind it is."""
    mission = Mission(seed, folder)
    mission.path.write_text(f"# {', '.join(mission.kind)}\n{json.dumps(mission.scenario)}\n")
    return mission.path


def kind_of(path: pathlib.Path) -> str:
    return path.read_text().splitlines()[0].removeprefix("# ")
