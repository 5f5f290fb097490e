"""The sampled belief and the planners."""

import csv
import math
import random
import statistics

from common import CORES, SCRATCH, TOOL, each, peak_megabytes, scenario, seed_range, table, tool

SITE = "examples/scenarios/site.yaml"
TRUTH = "clearance: 8}"
YES_NO = "model: logistic, range: 2, steepness: 1, miss: 0.05, false_positive: 0.01"
SIGHTINGS = YES_NO + ", reports: sightings, error: {position: 0.5}"
STARTS = [(x + dx, 1 + dy) for x in (16, 48) for dx, dy in [(0, 0), (0.2, 0), (0.4, 0), (0.1, 0.3), (0.3, 0.3)]]


def runs(path, *flags, count=50, first=1001):
    return tool("simulate", path, "--runs", count, "--seed", first, *flags, threads=len(CORES))


def means(result, *keys):
    return [result[key]["mean"] for key in keys]


def steps_to(result: dict, recall: float) -> float | str:
    curve = [(0, 0), *map(tuple, result["recall_by_step"])]
    crossings = [a + (b - a) * (recall - low) / (high - low) for (a, low), (b, high) in zip(curve, curve[1:]) if low < recall <= high]
    return crossings[0] if crossings else f"over {curve[-1][0]}"


def moved_site(scale, east, north):
    path = SCRATCH / f"site-{scale}-{east}.yaml"
    path.write_text(f"""
area: {{min: [{east}, {north}], max: [{east + 64 * scale}, {north + 64 * scale}]}}
events: {{cells: [256, 256], prior: {{expected: 20}}}}
hazards: {{cells: [128, 128], prior: {{expected: 4}}}}
sensor: {{model: logistic, range: {2 * scale}, steepness: {1 / scale}, miss: 0.05, false_positive: 0.01}}
failure: {{model: gaussian, sigma: {1.25 * scale}, survive_near: 0.1}}
team: {{start: {[[east + x * scale, north + y * scale] for x, y in STARTS]}, step: {0.5 * scale}}}
truth: {{events: 20, hazards: 4, clearance: {8 * scale}}}
steps: 800""")
    return path


def site():
    chosen = seed_range(50)

    def row(name, path, planner="lookahead"):
        result = runs(path, "--planner", planner, count=len(chosen), first=chosen.start)
        return [name, *(dict(result["recall_by_step"])[step] for step in (200, 400, 800)), *means(result, "precision", "lost"), steps_to(result, 0.9)]

    cases = [(planner, SITE, planner) for planner in ("lookahead", "sweep", "gradient")]
    cases += [("lookahead, scaled by 1000", moved_site(1000, 0, 0)), ("lookahead, in UTM", moved_site(1, 500000, 5400000))]
    table(f"site.yaml, {len(chosen)} seeds",
          ["Planner", "Recall at 200", "At 400", "At 800", "Precision", "Lost", "Steps to 0.9"],
          (row(*case) for case in cases))


def judge(detections, events):
    """Each detection, likeliest first, with the distance to the nearest event that is still free."""
    free = list(events)
    for found in detections:
        nearest = min(free, key=lambda event: math.dist(event, found["position"]), default=None)
        gap = math.dist(nearest, found["position"]) if nearest else math.inf
        if gap <= 1:
            free.remove(nearest)
        yield found, gap


def calibration() -> None:
    def judged(path: str, seeds: int, stops: tuple) -> list:
        def mission(case: tuple) -> list:
            result = tool("simulate", path, "--seed", case[0], "--steps", case[1])
            return list(judge(result["events"]["detections"], result["truth"]["events"]))

        return sum(each(mission, [(1001 + seed, steps) for seed in range(seeds) for steps in stops]), [])

    def row(name: str, changes: list, seeds: int, stops: tuple) -> list:
        fixed = ("events: {cells: [256, 256], prior: {expected: 20}}", "events: {tolerance: 1, prior: {expected: 20}}")
        found = judged(scenario("site.yaml", fixed, *changes), seeds, stops)
        bins = [[(one, gap) for one, gap in found if low < one["probability"] <= low + 0.2] for low in (0.1, 0.3, 0.5, 0.7, 0.9)]
        return [name, *(f"{statistics.mean(one['probability'] for one, _ in inside):.2f} / {statistics.mean(gap <= 1 for _, gap in inside):.2f} ({len(inside)})" if inside else "" for inside in bins),
                statistics.mean(float(gap <= one["radius"]) for one, gap in found if one["probability"] > 0.5)]

    dense = [("expected: 20", "expected: 200"), ("events: 20,", "events: 200,")]
    counts = "reports: counts, model: logistic, range: 2, steepness: 1, rate: 3, background: 0.5"
    cases = [("Yes or no", [], 80, (100, 250)), ("Ten times as dense", dense, 12, (100, 250)), ("Sightings", [(YES_NO, SIGHTINGS)], 200, (50,)),
             ("Sightings, dense", [(YES_NO, SIGHTINGS), *dense], 30, (50,)), ("Counts", [(YES_NO, counts)], 80, (100,))]
    table("Stated / came true within 1 (detections), on site.yaml", ["", "0.1 to 0.3", "To 0.5", "To 0.7", "To 0.9", "To 1", "Within the radius"], (row(*case) for case in cases))


def wrong():
    def edits(rows, truth, sensor, draw):
        yield rows
        yield draw.sample(rows, len(rows))
        x, y = truth[0][0] + 1.5, truth[0][1]
        quiet = (1 - sensor[1]) * math.prod(1 - 0.95 / (1 + math.exp(math.dist((x, y), event) - sensor[0])) for event in truth)
        yield rows + [dict(robot=0, x=x, y=y, detected=int(draw.random() > quiet)) for _ in range(5000)]
        yield [dict(row, x=float(row["x"]) + draw.gauss(0, 0.03), y=float(row["y"]) + draw.gauss(0, 0.03), failed="") for row in rows for _ in range(10)]

    def mission(path, sensor, seed):
        log = SCRATCH / f"{seed}.csv"
        truth = tool("simulate", path, "--seed", seed, "--log", log)["truth"]["events"]
        with open(log) as file:
            rows = list(csv.DictReader(file))
        for edited in edits(rows, truth, sensor, random.Random(seed)):
            with open(log, "w") as file:
                writer = csv.DictWriter(file, rows[0].keys())
                writer.writeheader()
                writer.writerows(edited)
            likely = [found for found in tool("replay", path, log, "--seed", seed)["events"]["detections"] if found["probability"] > 0.5]
            judged = list(judge(likely, truth))
            yield sum(gap <= 1 for _, gap in judged), len(judged), sum(gap <= found["radius"] for found, gap in judged)

    def row(name, changes, sensor=(2, 0.01), seeds=4):
        path = scenario("site.yaml", *changes)
        totals = [list(map(sum, zip(*kind))) for kind in zip(*each(lambda seed: list(mission(path, sensor, seed)), range(1001, 1001 + seeds)))]
        return [name, *(f"{right / 20 / seeds:.2f} / {right / stated:.2f}" for right, stated, _ in totals), totals[0][2] / totals[0][1]]

    def truly(keys):
        return [(TRUTH, f"clearance: 8, sensor: {{{keys}}}}}")]

    cases = [("Right model", []), ("Range 15% longer", truly("range: 2.3"), (2.3, 0.01)), ("Range 15% shorter", truly("range: 1.7"), (1.7, 0.01)),
             ("3x false positives", truly("false_positive: 0.03"), (2, 0.03)), ("Prior 4x too high", [("expected: 20", "expected: 80")]),
             ("Prior 4x too low", [("expected: 20", "expected: 5")]), ("Position error 0.3", [("step: 0.5", "step: 0.5\n  position_error: 0.3")])]
    table("Wrong models on site.yaml, 4 seeds: recall / precision", ["", "The log", "Shuffled", "Then 5,000 from one spot", "Each 10 times", "Within radius"], (row(*case) for case in cases))


def district():
    def run(*changes, steps=800):
        path = scenario("district.yaml", *changes, ("steps: 800", f"steps: {steps}\nstop_early: false"))
        return peak_megabytes(TOOL, "simulate", path, "--json", "--timing", "--threads", 2)

    def row(name, result, megabytes):
        seconds = result["seconds"]
        return [name, 1e3 * seconds["step"], 1e3 * seconds["slowest_step"], 1e3 * seconds["recent_step"], megabytes]

    cases = [("As given", run()), ("200 robots", run(("robots: 100", "robots: 200"))), ("4x the area", run(("250, 250", "500, 500"))),
             ("1,000 steps", run(steps=1000)), ("10,000 steps", run(steps=10000))]
    table("district.yaml, two cores", ["", "Mean step, ms", "Slowest", "Last 100", "MB"], (row(name, *result) for name, result in cases))
    chosen = seed_range(50)
    result = runs("examples/scenarios/district.yaml", count=len(chosen), first=chosen.start)
    table(f"district.yaml, {len(chosen)} seeds", ["Recall", "Precision", "Error", "Lost"], [means(result, "recall", "precision", "error", "lost")])
