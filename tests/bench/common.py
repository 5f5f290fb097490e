"""What the sections of bench.py share."""

import csv
import json
import math
import os
import pathlib
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

BUILD = pathlib.Path(os.environ.get("BUILD", "build"))
CORPUS = pathlib.Path(os.environ.get("CORPUS") or "../shared").resolve()
TOOL = BUILD / "migrad"
CORES = sorted(os.sched_getaffinity(0))
ONE_CORE = ["taskset", "-c", CORES[0]]
_folder = tempfile.TemporaryDirectory()
SCRATCH = pathlib.Path(_folder.name)


def run_json(*command):
    return json.loads(subprocess.check_output([str(word) for word in command]))


def tool(*arguments, threads=1):
    return run_json(TOOL, *arguments, "--json", "--threads", threads)


class ToolError(Exception):
    """The tool failed, with this message."""


def simulate(path: object, *flags: object) -> dict:
    """A report, without the warnings that the tool prints beside it."""
    command = [str(word) for word in (TOOL, "simulate", path, *flags, "--json", "--threads", 1)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        message = " ".join(result.stderr.split())
        raise ToolError(f"{' '.join(map(str, flags))}: exit {result.returncode}: {message}")
    return json.loads(result.stdout)


def fly(path: object, *flags: object) -> tuple[dict, list[dict]]:
    """A mission's report, and the rows of its log."""
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        log = pathlib.Path(folder, "log.csv")
        result = simulate(path, *flags, "--log", log)
        return result, list(csv.DictReader(log.read_text().splitlines()))


def seed_range(count: int, variable: str = "RUNS") -> range:
    """From SEED, or 1001. The environment variable overrides the count."""
    first = int(os.environ.get("SEED") or 1001)
    return range(first, first + int(os.environ.get(variable) or count))


def pgm(path: pathlib.Path) -> list[list[int]]:
    """The rows of a binary PGM, from the bottom up."""
    with open(path, "rb") as file:
        words: list[bytes] = []
        while len(words) < 4:
            words += file.readline().split(b"#")[0].split()
        width, size, data = int(words[1]), 1 + (int(words[3]) > 255), file.read()
    values = [int.from_bytes(data[i:i + size], "big") for i in range(0, len(data), size)]
    return [values[i:i + width] for i in range(0, len(values), width)][::-1]


def peak_megabytes(*command):
    """A command's output as JSON, if it is that, and its peak resident memory."""
    result = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, text=True, check=True)
    return json.loads(result.stdout) if result.stdout[:1] == "{" else result.stdout, int(result.stderr.split()[-1]) / 1024


def scenario(name, *changes, source=None):
    """A scratch copy of an example scenario, with each (old, new) replaced."""
    text = (source or pathlib.Path("examples/scenarios", name)).read_text()
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new)
    handle, path = tempfile.mkstemp(".yaml", dir=SCRATCH)
    with os.fdopen(handle, "w") as file:
        file.write(text)
    return path


def each(function, items):
    """map(), on all cores; for results that are not times."""
    with ThreadPoolExecutor(len(CORES)) as pool:
        return list(pool.map(function, items))


def geometric_mean(values):
    return math.exp(sum(map(math.log, values)) / len(values))


def table(title, header, rows):
    print(f"\n## {title}\n")
    for row in [header, ["---"] * len(header)]:
        print("| " + " | ".join(row) + " |")
    for row in rows:
        cells = [f"{float(f'{cell:.3g}'):g}" if isinstance(cell, float) else str(cell) for cell in row]
        print("| " + " | ".join(cells) + " |", flush=True)
