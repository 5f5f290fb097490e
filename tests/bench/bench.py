"""bench.py [SECTION...]: prints Markdown tables. Other solvers are found on PATH."""

import sys

import checks
import corrections
import field
import fitting
import information
import operations
import places
import planners
import sensors
import signoff
import solvers
import threads
import verdicts

SECTIONS = {section.__name__: section for section in [
    information.kernel, information.paper, field.site, field.calibration, field.wrong, field.district,
    sensors.real, sensors.ghosts, sensors.kinds, sensors.costs, sensors.million,
    places.office, places.rescue, solvers.exact, solvers.reach, solvers.point, solvers.pomdpx,
    operations.operations,
    threads.threads, checks.checks, fitting.recovery, signoff.unfound, corrections.corrections,
    verdicts.decoys, planners.generated, planners.scenarios]}

for name in sys.argv[1:] or SECTIONS:
    if name not in SECTIONS:
        sys.exit(f"{name} is not one of: {' '.join(SECTIONS)}")
    SECTIONS[name]()
