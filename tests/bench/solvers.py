"""The POMDP solvers beside pomdp-solve and SARSOP, where those are on PATH."""

import csv
import re
import shutil
import subprocess
import time

from common import BUILD, CORPUS, ONE_CORE, SCRATCH, TOOL, geometric_mean, peak_megabytes, table, tool

VARIANTS = ["generalized", "restricted_region", "normal"]


def model(name):
    return CORPUS / "pomdp/models" / f"{name}.POMDP"


def cases(name):
    with open(CORPUS / "pomdp" / name) as file:
        return list(csv.DictReader(file, delimiter="\t"))


def process_seconds(*command, runs, limit=60):
    """The fastest of some runs of a whole process on one core; infinite if it fails."""
    best = float("inf")
    for run in range(runs):
        for old in SCRATCH.glob("out.*"):
            old.unlink()
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in ["timeout", limit, *ONE_CORE, *command]],
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if process.wait() == 0:
            best = min(best, time.perf_counter() - start)
        if best > 1:
            break
    return best


def exact():
    peer = shutil.which("pomdp-solve")
    launch = process_seconds("true", runs=20)
    ratios = []

    def row(case):
        flags = ["-pomdp", model(case["model"]), "-o", SCRATCH / "out"]
        flags += ["-horizon", case["horizon"]] if "horizon" in case else []
        ours = process_seconds(TOOL, "pomdp", "solve", "--threads", 1, *flags, runs=5)
        theirs = 60
        for variant in VARIANTS if peer else []:
            theirs = min(theirs, process_seconds(peer, *flags, "-inc_prune", variant, runs=3, limit=theirs + 0.1))
        ratios.append(theirs / ours)
        return [case["model"], case.get("horizon", "converged"), 1e3 * ours, *([1e3 * theirs, ratios[-1]] if peer else "--")]

    table("Exact solving, whole process, one core", ["Model", "Horizon", "ms", "pomdp-solve ms", "Speed-up"],
          map(row, cases("exact.tsv") + cases("converged.tsv")))
    print(f"\nEach time includes {1e3 * launch:.2g} ms to launch a process.")
    if peer:
        print(f"Geometric mean {geometric_mean(ratios):.0f}, least {min(ratios):.1f}.")


def reach():
    peer = shutil.which("pomdp-solve")

    def epochs(name, variant):
        command = ["timeout", 20, *ONE_CORE, "stdbuf", "-oL", peer, "-pomdp", model(name), "-inc_prune", variant, "-o", SCRATCH / "out"]
        output = subprocess.run([str(word) for word in command], capture_output=True, text=True).stdout
        return len(re.findall(r"Epoch: \d+\.\.\.\d+ vectors", output))

    def row(name):
        solve = ["pomdp", "solve", model(name), "--timing"]
        ours = tool(*solve, "--horizon", 1000, "--time-limit", 20)
        one, two = (tool(*solve, "--horizon", ours["iterations"], "-o", SCRATCH / f"by{n}", threads=n) for n in (1, 2))
        assert (SCRATCH / "by1.alpha").read_bytes() == (SCRATCH / "by2.alpha").read_bytes()
        return [name, ours["iterations"], ours["vectors"], epochs(name, VARIANTS[0]) if peer else "-",
                one["seconds"]["solve"] / two["seconds"]["solve"]]

    table("The horizon reached in 20 s, one core", ["Model", "Horizon", "Vectors", "pomdp-solve's horizon", "Gain on 2 threads"],
          map(row, ["4x3.95", "shuttle.95", "hallway"]))


def point():
    peer = shutil.which("pomdpsol")
    ratios = []

    def row(case):
        name = case["model"]
        if not peer:
            return [name, "-", "-", "-", "-", "-", "-"]
        start = time.perf_counter()
        output, their_megabytes = peak_megabytes(*ONE_CORE, peer, model(name), "--timeout", 10, "-o", SCRATCH / "out.policy")
        theirs = time.perf_counter() - start
        lower, upper = map(float, re.findall(r"^ *[\d.]+ +\d+ +\d+ +(\S+) +(\S+)", output, re.M)[-1])
        # it prints six digits
        ours, megabytes = peak_megabytes(*ONE_CORE, BUILD / "bench/point", model(name), lower - 5e-6 * abs(lower), upper - lower)
        ratios.append(min(theirs, 10) / ours["seconds"])
        return [name, f"{lower:g}", upper - lower, ours["seconds"], ratios[-1], megabytes, their_megabytes]

    table("Reaching SARSOP's bounds of 10 s, one core, loading included",
          ["Model", "Its lower bound", "Its gap", "Our seconds", "Sooner by", "Our MB", "Its MB"], map(row, cases("pointbased.tsv")))
    if ratios:
        print(f"\nGeometric mean {geometric_mean(ratios):.0f}, least {min(ratios):.1f}.")


def soonest(path: object, lower: float, gap: float, threads: int = 1) -> tuple[float, float]:
    """The tool's seconds and MB, at the first of some rising time limits that gives these bounds."""
    limit = 0.005
    while True:
        start = time.perf_counter()
        report, megabytes = peak_megabytes(*(ONE_CORE if threads == 1 else []), TOOL, "pomdp", "solve", path, "--method", "point",
                                           "--precision", gap / 100, "--time-limit", limit, "--threads", threads, "--json")
        if report["lower"] >= lower and report["upper"] - report["lower"] <= gap:
            return time.perf_counter() - start, megabytes
        if limit > 20:
            raise RuntimeError(f"{path}: those bounds were not reached")
        limit *= 1.4


def pomdpx() -> None:
    peer = shutil.which("pomdpsol")
    ratios = []

    def row(case: dict) -> list:
        path = CORPUS / "pomdpx" / f"{case['model']}.pomdpx"
        start = time.perf_counter()
        output, their_megabytes = peak_megabytes(*ONE_CORE, peer, path, "--timeout", 10, "-o", SCRATCH / "out.policy")
        whole = time.perf_counter() - start
        solving, lower, upper = map(float, re.findall(r"^ *([\d.]+) +\d+ +\d+ +(\S+) +(\S+)", output, re.M)[-1])
        # its time to write the policy is left out, since ours writes none
        theirs = min(whole, solving + float(re.findall(r"loading time *: *([\d.]+)", output)[0]) + 0.01)
        slack = 1e-5 * abs(lower)  # it prints six digits
        wanted = lower - slack, max(upper - lower + slack, 1e-3)
        seconds, megabytes = soonest(path, *wanted)
        if theirs > 1:
            ratios.append(theirs / seconds)
        gain = seconds / soonest(path, *wanted, threads=2)[0] if seconds > 0.5 else "-"
        return [case["model"], theirs, seconds, theirs / seconds, megabytes, their_megabytes, gain]

    if peer:
        table("Reaching SARSOP's bounds of 10 s on POMDPX files, one core, loading included",
              ["Model", "Its seconds", "Ours", "Sooner by", "Our MB", "Its MB", "Gain on 2 threads"],
              map(row, cases("../pomdpx/bounds.tsv")))
        print(f"\nWhere it takes over a second: geometric mean {geometric_mean(ratios):.0f}, least {min(ratios):.1f}.")
