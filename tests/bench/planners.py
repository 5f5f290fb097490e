"""The look-ahead against the sweep, on generated missions and on the corpus's.

SEED is the first seed, and RUNS the runs of each mission. For `generated`, MISSIONS is their
number, DETAIL=1 lists them, and KEEP names a folder in which to leave their files.
"""

import bisect
import math
import os
import pathlib
import statistics
from typing import NamedTuple

from common import SCRATCH, ToolError, each, fly, geometric_mean, seed_range, simulate, table
from field import means, runs, steps_to
from limits import broken_limits, read_yaml
from missions import generate, kind_of
from places import corpus_scenario

PLANNERS = ("lookahead", "sweep")
DONE_BELOW = 0.05
RECALL = 0.9 - 1e-9  # so that rounding does not put a mean of 0.9 short of it
NEVER = 2  # a planner that never gets there is charged this many times the mission's steps


class Run(NamedTuple):
    curve: list[tuple[int, float]]  # recall by step
    recall: float
    lost: int
    stopped: str
    unfound: float  # the stated chance of any
    broken: list[str]

    def recall_at(self, step: int) -> float:
        after = bisect.bisect_right(self.curve, (step, math.inf))
        if after == len(self.curve):
            return self.curve[-1][1]
        (start, low), (end, high) = self.curve[after - 1:after + 1]
        return low + (high - low) * (step - start) / (end - start)


def run_once(path: pathlib.Path, planner: str, seed: int) -> Run:
    """Flies twice, since only --runs gives a curve, whose points then span the steps taken."""
    flags = ("--planner", planner, "--seed", seed)
    result, rows = fly(path, *flags)
    curve = simulate(path, *flags, "--runs", 1, "--steps", result["steps"])["recall_by_step"]
    return Run([(0, 0), *map(tuple, curve)], result["recall"], result["lost"], result["stopped"],
               result["events"]["unfound"]["probability"], broken_limits(path, rows))


def steps_needed(flown: list[Run]) -> float:
    """For the mean recall to reach RECALL; infinite if it never does."""
    curve = [(step, statistics.fmean(run.recall_at(step) for run in flown))
             for step in sorted({step for run in flown for step, _ in run.curve})]
    steps = steps_to({"recall_by_step": curve}, RECALL)
    return math.inf if isinstance(steps, str) else steps


class Comparison(NamedTuple):
    """One mission under both planners."""

    seed: int
    path: pathlib.Path
    seeds: range  # of its runs
    flown: dict[str, list[Run]]
    error: str

    def arrivals(self) -> int:
        return sum(steps_needed(flown) < math.inf for flown in self.flown.values())

    def ratio(self, left_out: int | None = None) -> float:
        most = NEVER * read_yaml(self.path)["steps"]
        lookahead, sweep = (steps_needed([run for i, run in enumerate(flown) if i != left_out])
                            for flown in self.flown.values())
        return min(lookahead, most) / min(sweep, most)

    def trails(self) -> bool:
        """Whether the log of the ratio is two standard errors above 0, by the jackknife."""
        count = len(self.seeds)
        if count < 2:
            return False
        variance = (count - 1) * statistics.pvariance(map(math.log, map(self.ratio, range(count))))
        return math.log(self.ratio()) > 2 * math.sqrt(variance)

    def faults(self) -> list[str]:
        found = [self.error] if self.error else []
        for planner, flown in self.flown.items():
            for seed, run in zip(self.seeds, flown):
                faults = run.broken + ["done, though unsure"] * is_unsure(run)
                if faults:
                    found.append(f"{planner}, --seed {seed}: {'; '.join(faults[:3])}")
        return found

    def row(self) -> list:
        cells = []
        for flown in self.flown.values():
            steps, stops = steps_needed(flown), [run.stopped for run in flown]
            cells.append([f"{steps:.0f}" if steps < math.inf else "never",
                          f"{statistics.fmean(run.recall for run in flown):.2f}",
                          str(sum(run.lost for run in flown)),
                          ", ".join(f"{stops.count(stop)} {stop}" for stop in sorted(set(stops)))])
        return [self.seed, kind_of(self.path), self.ratio(), *map(" / ".join, zip(*cells))]


def is_unsure(run: Run) -> bool:
    return run.stopped == "done" and not run.unfound < DONE_BELOW


def compare(seed: int) -> Comparison:
    folder = pathlib.Path(os.environ.get("KEEP") or SCRATCH)
    folder.mkdir(parents=True, exist_ok=True)
    path = generate(seed, folder)
    worlds = range(1000 * seed, 1000 * seed + len(seed_range(4)))
    try:
        flown = {name: [run_once(path, name, world) for world in worlds] for name in PLANNERS}
    except ToolError as error:
        return Comparison(seed, path, worlds, {}, str(error))
    return Comparison(seed, path, worlds, flown, "")


def planner_row(planner: str, compared: list[Comparison]) -> list:
    flown = [run for mission in compared for run in mission.flown[planner]]
    done = [run for run in flown if run.stopped == "done"]
    return [planner, sum(steps_needed(mission.flown[planner]) == math.inf for mission in compared),
            statistics.fmean(run.recall for run in flown), len(done),
            sum(run.recall < 1 for run in done), DONE_BELOW * len(done), sum(map(is_unsure, done)),
            sum(run.lost for run in flown), sum(bool(run.broken) for run in flown)]


def print_ratios(compared: list[Comparison]) -> None:
    print("\nSteps until the mean recall is 0.9, look-ahead over sweep, as a geometric mean:\n")
    for least, which in [(1, f"either gets there (never counts as {NEVER} times `steps`)"),
                         (2, "both do")]:
        if ratios := [mission.ratio() for mission in compared if mission.arrivals() >= least]:
            print(f"- {geometric_mean(ratios):.3f} on the {len(ratios)} missions where {which}")
    behind = [f"{mission.seed} ({mission.ratio():.2f})" for mission in compared if mission.trails()]
    print(f"\nThe look-ahead trails by two standard errors on {len(behind)}:", *behind)


def generated() -> None:
    missions = each(compare, seed_range(100, "MISSIONS"))
    compared = [mission for mission in missions if not mission.error]
    if os.environ.get("DETAIL"):
        table("Each generated mission: look-ahead / sweep",
              ["Seed", "Kind", "Ratio", "Steps to 0.9", "Recall", "Lost", "Stopped"],
              map(Comparison.row, compared))
    if compared:
        table(f"{len(compared)} generated missions, {len(seed_range(4))} runs of each",
              ["Planner", "Missions never at 0.9", "Recall", "Runs done", "With an event unfound",
               "Allowed", "Done, though unsure", "Lost", "Runs that broke a limit"],
              (planner_row(planner, compared) for planner in PLANNERS))
        print_ratios(compared)
    print(f"\nMissions left out for an error: {len(missions) - len(compared)}\n")
    for mission in missions:
        for fault in mission.faults():
            print(f"- {mission.seed}: {fault}")


def hillside_row(planner: str) -> list:
    path = pathlib.Path(corpus_scenario("hillside.yaml"))
    most = read_yaml(path)["steps"]

    def mission(seed: int) -> tuple[float, float, float, list[str]]:
        result, rows = fly(path, "--planner", planner, "--seed", seed)
        steps = [int(row["step"]) for row in rows if row["verdict"] == "confirmed"]
        steps += [most] * (len(result["truth"]["events"]) - len(steps))
        broken = [f"seed {seed}, {fault}" for fault in broken_limits(path, rows)]
        return result["recall"], statistics.fmean(steps), max(steps), broken

    try:
        *columns, broken = zip(*each(mission, seed_range(50)))
    except ToolError as error:
        return [planner, "", "", "", error]
    faults = [found[0] for found in broken if found]
    return [planner, *map(statistics.fmean, columns),
            f"{len(faults)} (first: {faults[0]})" if faults else 0]


def scenarios() -> None:
    chosen = seed_range(50)

    def row(name: object, file: str, changes: list, *keys: str) -> list:
        path = corpus_scenario(file, *changes)
        return [name, *means(runs(path, count=len(chosen), first=chosen.start), *keys)]

    errors = [("As given", []),
              ("Position error 0.1", [("team: {", "team: {position_error: 0.1, ")])]
    table(f"mines.yaml, {len(chosen)} seeds", ["", "Recall", "Lost"],
          (row(name, "mines.yaml", changes, "recall", "lost") for name, changes in errors))
    table(f"drone.yaml, {len(chosen)} seeds", ["Range", "Recall", "Steps"],
          (row(reach, "drone.yaml", [("range: 50", f"range: {reach}")], "recall", "steps")
           for reach in (25, 30, 50, 100)))
    table(f"hillside.yaml, {len(chosen)} seeds; a person never confirmed counts at `steps`",
          ["Planner", "Recall", "Mean step of confirming", "Of the last person",
           "Runs that broke a limit"], map(hillside_row, PLANNERS))
