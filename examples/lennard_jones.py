"""Builds liquid argon with no input file, and prints its energy and pressure. Usage: python lennard_jones.py"""

import itertools

import numpy as np
import octomd

SIGMA, EPSILON, MASS = 0.3405, 0.996, 39.948
SIDE, SPACING = 10, 0.3668  # A reduced density of 0.8.

positions = SPACING * np.array(list(itertools.product(range(SIDE), repeat=3)))
argon = octomd.System(np.full(len(positions), MASS), sigma=SIGMA, epsilon=EPSILON)
source = octomd.Input.from_system(
    argon,
    positions,
    box=[SIDE * SPACING] * 3,
    dt=0.01,
    rvdw=3 * SIGMA,
    vdw_modifier="none",
    dispcorr="EnerPres",
    tcoupl="v-rescale",
    ref_t=120,
    tau_t=0.5,
    gen_vel=True,
    gen_temp=120,
)
simulation = octomd.Simulation(source)
simulation.run(1000)  # Melts the lattice.
samples: list[dict[str, float]] = []
simulation.every(20, octomd.Fields.ENERGIES, lambda frame: samples.append(frame.energies))
simulation.run(2000)
print(f"Pressure: {np.mean([sample['Pressure'] for sample in samples]):.0f} bar")
print(
    f"Energy of an atom: {np.mean([sample['Potential'] for sample in samples]) / len(positions) / EPSILON:.2f} epsilon"
)
