"""A Martini bilayer of DPPC, with 20 fs steps and a reaction field: its area shows any bias in the pressure tensor."""

import itertools
import shutil
from pathlib import Path

import numpy as np
from programs import Lab
from sampling import drift, energies, over_blocks, relax
from table import Estimate, Output, Row, average_row, drift_row

ROWS = 8  # Of lipids along x and along y.
SIDE = 0.8 * ROWS
HEIGHT = 9.0
WATER_LATTICE = (13, 13, 9)
LIPIDS, WATERS = 2 * ROWS**2, int(np.prod(WATER_LATTICE))
# Each bead's place along the cell's diagonal, and its height above the middle of the bilayer.
LIPID = {"NC3": (0, 2.2), "PO4": (0, 1.9), "GL1": (0, 1.55), "GL2": (0.3, 1.55)} | {
    f"C{bead}{tail}": (along, 1.55 - 0.33 * bead) for tail, along in (("A", 0), ("B", 0.4)) for bead in range(1, 5)
}

INTERACTIONS: dict[str, object] = {
    "coulombtype": "reaction-field",
    "epsilon-r": 15,
    "rcoulomb": 1.1,
    "rvdw": 1.1,
    "nstlist": 20,
}
CONSTANT_ENERGY = INTERACTIONS | {"dt": 0.02, "nstcalcenergy": 200, "nstcomm": 200, "nstenergy": 200, "nstlog": 0}
COUPLED = CONSTANT_ENERGY | {
    "tcoupl": "v-rescale",
    "tc-grps": "DPPC W",
    "tau-t": "1 1",
    "ref-t": "323 323",
    "pcoupl": "c-rescale",
    "pcoupltype": "semiisotropic",
    "tau-p": 5,
    "ref-p": "1 1",
    "compressibility": "3e-4 3e-4",
    "ld-seed": 1,
}


def lattice() -> str:
    """A .gro file of straight lipids, with the water above them."""
    molecules = [
        ("DPPC", {name: (0.8 * x + along, 0.8 * y + along, 2.5 + leaflet * z) for name, (along, z) in LIPID.items()})
        for leaflet, x, y in itertools.product((1, -1), range(ROWS), range(ROWS))
    ]
    spacing = np.array([SIDE, SIDE, HEIGHT - 4.8]) / WATER_LATTICE
    molecules += [("W", {"W": tuple(spacing * cell + (0, 0, 5.15))}) for cell in np.ndindex(WATER_LATTICE)]
    lines: list[str] = []
    for number, (residue, beads) in enumerate(molecules, 1):
        for name, (x, y, z) in beads.items():
            lines.append(f"{number:5}{residue:<5}{name:>5}{len(lines) + 1:5}{x:8.3f}{y:8.3f}{z:8.3f}\n")
    return f"DPPC\n{len(lines)}\n{''.join(lines)}{SIDE} {SIDE} {HEIGHT}\n"


def prepare(lab: Lab) -> None:
    shutil.copy(Path(__file__).with_name("martini.itp"), lab.folder)
    lab.write("topol.top", f'#include "martini.itp"\n[ system ]\nDPPC\n[ molecules ]\nDPPC {LIPIDS}\nW {WATERS}\n')
    lab.write("lattice.gro", lattice())
    relax(lab, "minimised", INTERACTIONS | {"integrator": "steep", "nsteps": 100}, "-c lattice.gro")
    start: dict[str, object] = {"nsteps": 5000, "gen-vel": "yes", "gen-temp": 323, "gen-seed": 1}
    relax(lab, "melted", COUPLED | start, "-c minimised.gro")
    lab.grompp("isolated", CONSTANT_ENERGY | {"nsteps": 100_000}, "-c melted.gro")
    lab.grompp("bilayer", COUPLED | {"nsteps": 600_000}, "-c melted.gro")


def area_per_lipid(output: Output) -> Estimate:
    terms = energies(output.edr("bilayer"))
    return over_blocks(terms["Box-X"] * terms["Box-Y"] / ROWS**2)


def analyse(folder: Path) -> list[Row]:
    beads = len(LIPID) * LIPIDS + WATERS
    return [
        drift_row(
            "Bilayer: drift at constant energy",
            folder,
            lambda output: drift(output.edr("isolated"), "Total Energy", beads),
        ),
        average_row("Area per lipid, nm²", folder, area_per_lipid),
        average_row("Volume, nm³", folder, lambda output: over_blocks(energies(output.edr("bilayer"))["Volume"])),
    ]
