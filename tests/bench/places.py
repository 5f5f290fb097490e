"""Searches on the corpus's maps."""

import csv
import math
import statistics

from common import CORPUS, each, fly, pgm, scenario, seed_range, table, tool

WILLOW = CORPUS / "maps/willow-2010-02-18-0.10.pgm"


def corpus_scenario(name, *changes):
    source = CORPUS / "scenarios" / name
    paths = [("../", f"{CORPUS}/")] if "../" in source.read_text() else []
    return scenario(name, *paths, *changes, source=source)


def office():
    free = {(x, y) for y, row in enumerate(pgm(WILLOW)) for x, value in enumerate(row) if (255 - value) / 255 < 0.196}
    region, queue = {(203, 385)}, [(203, 385)]
    for x, y in queue:
        for step in ({(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & free) - region:
            region.add(step)
            queue.append(step)

    def pixel(x, y):
        return math.floor(x * 10), math.floor(y * 10)

    def mission(path, seed):
        result, rows = fly(path, "--seed", seed)
        paths = [[(float(row["x"]), float(row["y"]), row["failed"]) for row in rows[robot::4]] for robot in range(4)]
        through = sum(any(pixel(a[0] + (b[0] - a[0]) * i / 16, a[1] + (b[1] - a[1]) * i / 16) not in free for i in range(17))
                      for path in paths for a, b in zip(path, path[1:]) if a[2] != "1")
        spans = [path[i:i + 300] for path in paths for i in range(0, len(path) - 300, 100)]
        pacing = sum(all(math.dist(span[0][:2], at[:2]) < 2 for at in span) for span in spans)
        events = [event for event in result["truth"]["events"] if pixel(*event) in region]
        likely = [found["position"] for found in result["events"]["detections"] if found["probability"] > 0.5]
        found = sum(any(math.dist(event, at) <= 1 for at in likely) for event in events)
        return (found, len(events), result["precision"] * len(likely), len(likely),
                result["steps"], result["stopped"] != "steps", through, pacing, len(spans))

    def row(name, *changes):
        path = corpus_scenario("office.yaml", *changes)
        totals = map(sum, zip(*each(lambda seed: mission(path, seed), chosen)))
        found, events, right, stated, steps, done, through, pacing, spans = totals
        return [name, found / events, right / stated, round(steps / len(chosen)), done, through,
                pacing / max(spans, 1)]

    chosen = seed_range(50)
    table(f"office.yaml, {len(chosen)} seeds",
          ["Sensor", "Recall", "Precision", "Mean steps", "Stopped early", "Steps through walls",
           "Share of 300-step spans within 2 m"],
          (row(*case) for case in [("All round",), ("90-degree camera", ("steepness: 2,", "steepness: 2, field_of_view: 90,"))]))
    open_floor = (f"map: {WILLOW.with_suffix('.yaml')}", "area: {min: [4, 22], max: [37, 55]}")
    walls, none = (statistics.mean(tool("simulate", corpus_scenario("office.yaml", *changes), "--seed", seed, "--steps", 600, "--timing")["seconds"]["step"] for seed in range(4))
                   for changes in ([], [open_floor]))
    print(f"\nA step takes {1e3 * walls:.2g} ms, {walls / none:.2g} times what it does on as much floor without walls.")


def rescue() -> None:
    fence = ("team:", "fence: [[0, 0], [3600, 0], [3600, 3600], [0, 3600]]\nteam:")

    def scores(case: dict, *changes: tuple[str, str]) -> list[float]:
        _, rows = fly(corpus_scenario("rescue.yaml", ("map01.pgm", case["map"]), *changes))
        seen = set()
        for x, y in {(float(row["x"]) / 5 - 0.5, float(row["y"]) / 5 - 0.5) for row in rows}:
            seen.update((i, j) for i in range(int(x) - 7, int(x) + 8) for j in range(int(y) - 7, int(y) + 8) if math.hypot(i - x, j - y) <= 33.137 / 5)
        mass = pgm(CORPUS / "rescue" / case["map"])
        score = sum(mass[j // 6][i // 6] for i, j in seen if 0 <= i < 720 and 0 <= j < 720) / 36 / sum(map(sum, mass))
        return [score, score / float(case["spiral"]), score / float(case["swath_limit"])]

    with open(CORPUS / "rescue/baselines.tsv") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    rows = each(lambda case: [case["map"], *scores(case), *scores(case, fence)], cases)
    columns = list(zip(*rows))[1:]
    table("rescue.yaml, without a fence and with one along the area's edge",
          ["Map", "Share of the mass seen", "× spiral", "× swath limit", "Fenced: share",
           "× spiral", "× swath limit"],
          [*rows, ["Mean", *map(statistics.mean, columns)], ["Worst", *map(min, columns)]])
