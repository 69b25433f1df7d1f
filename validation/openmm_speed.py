"""Times an OpenMM System on octomd's platform and on others, with the settings of a usual production run.

Usage: python openmm_speed.py SYSTEM.xml STATE.xml [PLATFORM...]
The files come from XmlSerializer. The system needs repartitioned hydrogen masses, for steps of 4 fs.
"""

import sys
import time
from pathlib import Path

import octomd.openmm  # noqa: F401
import openmm

REPORT_INTERVAL = 5000
STEP_PS = 0.004


def ns_per_day(system: openmm.System, state: openmm.State, name: str) -> float:
    integrator = openmm.LangevinMiddleIntegrator(300, 1, STEP_PS)
    properties = {"Precision": "mixed"} if name != "CPU" else {}
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(name), properties)
    context.setPeriodicBoxVectors(*state.getPeriodicBoxVectors())
    context.setPositions(state.getPositions(asNumpy=True))
    context.setVelocitiesToTemperature(300, 1)

    def advance(steps: int) -> float:
        """As Simulation.step does, up to a report."""
        started = time.perf_counter()
        for _ in range(steps // 10):
            integrator.step(10)
        context.getState(energy=True, positions=True)
        return time.perf_counter() - started

    advance(REPORT_INTERVAL // 2)
    return 86.4 * STEP_PS * REPORT_INTERVAL / advance(REPORT_INTERVAL)


def main(system_file: str, state_file: str, *others: str) -> None:
    system, state = (openmm.XmlSerializer.deserialize(Path(name).read_text()) for name in (system_file, state_file))
    system.addForce(openmm.MonteCarloBarostat(1, 300, 25))
    for name in ("octomd", *(others or ["CUDA"])):
        print(f"{name:8}{ns_per_day(system, state, name):10.1f} ns/day", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
