"""The exact kernel beside JAX, and the paper's mission."""

import math
import os
import random
import subprocess

from common import BUILD, ONE_CORE, each, run_json, scenario, table, tool

JAX_PYTHON = os.environ.get("JAX_PYTHON", "python3")


def kernel():
    has_jax = subprocess.run([JAX_PYTHON, "-c", "import jax"], capture_output=True).returncode == 0
    if not has_jax:
        print(f"\n{JAX_PYTHON} has no jax, so that column is left out; set JAX_PYTHON.")

    def row(side, most, robots, hessian):
        ours = run_json(BUILD / "bench/kernel", side, most, robots, 4, hessian)
        peer = ["-", "-"]
        if has_jax:
            flags = ["--hessian"] * hessian
            jax = run_json(*ONE_CORE, JAX_PYTHON, "tests/bench/mi_jax.py", *flags, side, most, robots)
            assert math.isclose(jax["information"], ours["information"], rel_tol=1e-9)
            peer = [1e3 * jax["seconds"], jax["seconds"] / ours["seconds"]]
        assert ours["same_bits"]
        seconds = ours["seconds"]
        return [f"{ours['maps']:,}", robots, "Hessian" if hessian else "gradient", 1e3 * seconds, *peer,
                seconds / ours["floor"], seconds / ours["two_threads"], ours["bytes_per_map"]]

    cases = [(4, 16, 3, 0), (16, 3, 3, 0), (8, 2, 8, 0), (4, 16, 3, 1)]
    header = ["Event maps", "Robots", "With", "ms", "JAX ms", "Speed-up", "× log floor",
              "Gain on 2 threads", "Bytes per map"]
    table("Information, one core", header, (row(*case) for case in cases))
    small = run_json(BUILD / "bench/kernel", 3, 9, 3, 3, 0)
    assert math.isclose(small["literal_information"], small["information"], rel_tol=1e-9)
    print(f"\nA literal eq. 13 (512 event maps, 512 hazard maps, 3 robots) is "
          f"{small['literal'] / small['seconds']:,.0f} times slower.")


def paper():
    def mission(seed):
        centres = [(x + 0.5, y + 0.5) for y in range(16) for x in range(16)]
        events = random.Random(seed).sample([c for c in centres if math.dist(c, (7.5, 7.5)) >= 4], 3)
        truth = ("[[3.5, 12.5], [12.5, 13.5], [13.5, 2.5]]", str([list(event) for event in events]))
        belief = tool("simulate", scenario("paper.yaml", truth), "--seed", seed)["events"]
        sure = {tuple(found["position"]) for found in belief["detections"] if found["probability"] > 0.9}
        return sure == set(events), len(sure), len(sure - set(events))

    right, sure, wrong = map(sum, zip(*each(mission, range(1, 101))))
    table("The paper's mission, 100 seeds", ["Exactly right", "Cells above 0.9", "Of which wrong"],
          [[right, sure, wrong]])
