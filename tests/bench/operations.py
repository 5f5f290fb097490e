"""Every operation, at a tenth of the usual size and at ten times it, beside a floor."""

import json
import subprocess
import time

from common import BUILD, ONE_CORE, SCRATCH, TOOL, peak_megabytes, table

SCALES = 1, 100


def api_rows(scale):
    for command in ["search_operations", scale], ["pomdp_operations", scale, SCRATCH]:
        output = subprocess.check_output([str(word) for word in [*ONE_CORE, BUILD / "bench" / command[0], *command[1:]]])
        for name, seconds, held, count, unit, each in map(json.loads, output.splitlines()):
            yield name, seconds, held / 2**20, count, unit, count * each


def timed(*command):
    def once():
        start = time.perf_counter()
        megabytes = peak_megabytes(*ONE_CORE, *command)[1]
        return time.perf_counter() - start, megabytes
    return min(once() for _ in range(2))


def tool_rows(scale, api):
    """A floor is the tool's start, and the API's time or a plain program's for the same job."""
    def row(name, arguments, count, unit, floor):
        return f"Tool: {name}", *timed(TOOL, *arguments, "--threads", 1), count, unit, start + floor

    start = timed(TOOL, "--version")[0]
    side, pixels, steps = int(20 * scale**0.5), int(600 * scale**0.5), 100
    models = (f"events: {{prior: {{expected: {2 * scale}}}}}\nsensor: {{model: logistic, range: 3, steepness: 1.5, miss: 0.1, false_positive: 0.02}}\n"
              f"team: {{robots: {scale}, step: 0.5}}\ntruth: {{events: {2 * scale}}}\nsteps: {steps}\nstop_early: false\n")
    field, office, log, image = (SCRATCH / name for name in ["field.yaml", "office.yaml", "log.csv", "floor.pgm"])
    field.write_text(f"area: {{min: [0, 0], max: [{side}, {side}]}}\n{models}")
    office.write_text(f"map: floor.yaml\n{models}")
    (SCRATCH / "floor.yaml").write_text(f"image: floor.pgm\nresolution: {side / pixels}\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n")
    lines = [bytes(0 if x % 300 == 299 and is_wall else 254 for x in range(pixels)) for is_wall in (False, True)]
    image.write_bytes(b"P5 %d %d 255\n" % (pixels, pixels) + b"".join(lines[y % 300 > 80] for y in range(pixels)))

    simulating = steps * api["Step, look-ahead"]
    yield row("simulate", ["simulate", field, "--log", log], scale * steps, "readings; the API's steps", simulating)
    replay = row("replay", ["replay", field, log], scale * steps, "readings; the API's steps", simulating)
    yield replay
    compressing = timed("sh", "-c", f"head -c {1200 * 900 * 3} /dev/zero | gzip | wc -c")[0]
    yield row("replay and plot", ["replay", field, log, "--plot", SCRATCH / "plot.png"], scale * steps, "readings; replay, and gzip of the picture", replay[1] + compressing)
    yield row("load a map", ["replay", office], pixels**2, "pixels; gzip -1 of the image", timed("sh", "-c", f"gzip -1 <{image} | wc -c")[0])
    ring, reading = SCRATCH / "ring.POMDP", api["Read .POMDP"]
    yield row("read .POMDP", ["pomdp", "solve", ring, "--horizon", 1, "-o", SCRATCH / "out"], 80 * scale, "states; the API's read", reading)
    yield row("simulate a policy", ["pomdp", "simulate", ring, SCRATCH / "ring.alpha", "--trials", 10, "--steps", 20], 80 * scale,
              "states; the same calls of the API", reading + api["Read .alpha"] + api["Policy simulation"])


def operations():
    def rows(scale):
        api = list(api_rows(scale))
        return api + list(tool_rows(scale, {row[0]: row[1] for row in api}))

    table("Every operation, one core", ["Operation", "Small, ms", "Large, ms", "MB", "Growth / its job's", "Large / floor", "The floor"],
          ([name, 1e3 * small[1], 1e3 * seconds, megabytes, seconds / small[1] / (count / small[3]), seconds / floor, f"{count:,.0f} {unit}"]
           for small, (name, seconds, megabytes, count, unit, floor) in zip(*map(rows, SCALES))))
