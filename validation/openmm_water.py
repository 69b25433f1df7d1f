"""Samples TIP3P water at 300 K and 1 bar on octomd's platform and on another, and compares the distributions.

Usage: python openmm_water.py [PLATFORM [PICOSECONDS]]
It fails if a mean or a width differs by more than three standard errors.
"""

import sys
from pathlib import Path

import numpy as np
import octomd.openmm  # noqa: F401
import openmm
from openmm import app
from table import MOST_STANDARD_ERRORS, Estimate

BLOCKS = 16
KG_PER_M3 = 1.66053907


def sample(name: str, picoseconds: int) -> dict[str, Estimate]:
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data/tip3p.pdb"))
    system = app.ForceField("tip3p.xml").createSystem(pdb.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9)
    system.addForce(openmm.MonteCarloBarostat(1, 300, 25))
    mass = sum(system.getParticleMass(k)._value for k in range(system.getNumParticles()))
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.004)
    properties = {"Precision": "mixed"} if name != "CPU" else {}
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(name), properties)
    context.setPositions(pdb.positions)
    context.applyConstraints(1e-6)
    context.setVelocitiesToTemperature(300)
    integrator.step(10_000)
    rows = []
    for _ in range(picoseconds):
        integrator.step(250)
        state = context.getState(energy=True)
        volume = state.getPeriodicBoxVolume()._value
        rows.append((KG_PER_M3 * mass / volume, volume, state.getKineticEnergy()._value))
    results = {}
    for quantity, values in zip(("Density", "Volume", "Kinetic energy"), np.transpose(rows), strict=True):
        blocks = np.array_split(values, BLOCKS)
        results[f"{quantity}, mean"] = Estimate.mean_of(block.mean() for block in blocks)
        widths = (np.sqrt(np.mean((block - values.mean()) ** 2)) for block in blocks)
        results[f"{quantity}, width"] = Estimate.mean_of(widths)
    return results


def main(other: str = "CUDA", picoseconds: str = "1600") -> int:
    ours, theirs = (sample(name, int(picoseconds)) for name in ("octomd", other))
    gaps = {quantity: ours[quantity].standard_errors_above(theirs[quantity]) for quantity in ours}
    print(f"| | {other} | octomd | Difference, standard errors |\n|---|---|---|---|")
    for quantity, gap in gaps.items():
        print(f"| {quantity} | {theirs[quantity]} | {ours[quantity]} | {gap:+.1f} |")
    return int(max(map(abs, gaps.values())) > MOST_STANDARD_ERRORS)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
