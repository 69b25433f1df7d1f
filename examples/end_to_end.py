"""Follows the distance between the ends of the demo's peptide. Usage: python end_to_end.py demo.tpr"""

import sys

import numpy as np
import octomd

FIRST_CARBON, LAST_CARBON = 0, 56


def show(frame: octomd.Frame) -> None:
    link, sides = frame.positions[LAST_CARBON] - frame.positions[FIRST_CARBON], np.diag(frame.box)
    print(f"{frame.time:.1f} ps: {np.linalg.norm(link - sides * np.rint(link / sides)):.3f} nm")


simulation = octomd.Simulation(octomd.Input(sys.argv[1]))
simulation.every(100, octomd.Fields.POSITIONS, show)
simulation.run(500)
simulation.save_checkpoint("end_to_end.cpt")
