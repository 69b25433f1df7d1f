"""Builds small inputs in the current folder, with the GROMACS tools."""

from pathlib import Path

import numpy as np
from tools import Array, gmx

Settings = dict[str, object]

DEFAULTS: Settings = {
    "dt": 0.002,
    "nsteps": 40,
    "coulombtype": "pme",
    "rcoulomb": 0.8,
    "rvdw": 0.8,
    "constraints": "h-bonds",
    "ld_seed": 1,
    "gen_seed": 1,
    "nstcalcenergy": 5,
    "nstcomm": 10,
    "nstenergy": 20,
    "nstlog": 20,
    "nstxout": 20,
    "nstvout": 20,
    "nstxout_compressed": 10,
}
THERMOSTAT: Settings = {"tcoupl": "v-rescale", "tc_grps": "System", "tau_t": 1, "ref_t": 300, "nsttcouple": 10}
BAROSTAT: Settings = {"pcoupl": "c-rescale", "tau_p": 5, "ref_p": 1, "compressibility": 4.5e-5, "nstpcouple": 10}
# These two draw no random numbers, so octomd and GROMACS follow the same path.
DETERMINISTIC_NPT = THERMOSTAT | BAROSTAT | {"tcoupl": "nose-hoover", "pcoupl": "parrinello-rahman"}
# Nothing is perturbed, but the files are those of a free-energy run.
LAMBDA_STATES: Settings = {"free_energy": "yes", "init_lambda_state": 1, "fep_lambdas": "0 0.4 1", "nstdhdl": 5}

WATER_TOPOLOGY = """#include "amber99sb-ildn.ff/forcefield.itp"
#include "amber99sb-ildn.ff/spce.itp"
[ system ]
Water
[ molecules ]
SOL 216
"""


def grompp(name: str, words: str, settings: Settings) -> str:
    Path(f"{name}.mdp").write_text("".join(f"{key} = {value}\n" for key, value in (DEFAULTS | settings).items()))
    return gmx(f"grompp -f {name}.mdp -o {name}.tpr -maxwarn 3 {words}")


def water(name: str = "md", settings: Settings | None = None, words: str = "") -> None:
    """216 SPC/E molecules, from the box that GROMACS ships."""
    gmx("solvate -cs spc216.gro -box 1.86206 -o water.gro")
    Path("water.top").write_text(WATER_TOPOLOGY)
    grompp(name, f"-c water.gro -p water.top {words}", {"gen_vel": "yes", "gen_temp": 300} | (settings or {}))


def place(before: list[Array], length: float, angle: float, dihedral: float) -> Array:
    """The atom that follows three others, from its internal coordinates."""
    along = before[2] - before[1]
    along /= np.linalg.norm(along)
    normal = np.cross(before[1] - before[0], along)
    normal /= np.linalg.norm(normal)
    theta, phi = np.radians([angle, dihedral])
    sideways = np.cos(phi) * np.cross(normal, along) + np.sin(phi) * normal
    return np.asarray(before[2] + length * (np.sin(theta) * sideways - np.cos(theta) * along))


def write_alanines(name: str, count: int) -> None:
    """The heavy atoms of an extended peptide, as a PDB file."""
    n, ca, c = np.array([0.0, 0, 0]), np.array([1.46, 0, 0]), np.array([2.0, 1.42, 0])
    lines: list[str] = []
    for residue in range(1, count + 1):
        next_n = place([n, ca, c], 1.33, 116, 135)
        atoms = {"N": n, "CA": ca, "CB": place([c, n, ca], 1.53, 110, -122), "C": c}
        atoms["O"] = place([n, ca, c], 1.23, 121, -45)
        if residue == count:
            atoms["OXT"] = next_n
        for atom, (x, y, z) in atoms.items():
            lines.append(f"ATOM  {len(lines) + 1:5}  {atom:<3} ALA A{residue:4}    {x:8.3f}{y:8.3f}{z:8.3f}\n")
        next_ca = place([ca, c, next_n], 1.46, 122, 180)
        n, ca, c = next_n, next_ca, place([c, next_n, next_ca], 1.52, 111, -135)
    Path(name).write_text("".join(lines))


WELL_TOPOLOGY = """[ defaults ]
1 2 no
[ atomtypes ]
Ne 20 0 A 0.3 0.3
[ moleculetype ]
Held 0
[ atoms ]
1 Ne 1 HLD Ne 1 0
[ position_restraints ]
1 1 200 200 200 1800 1800 1800
[ moleculetype ]
Free 0
[ atoms ]
1 Ne 1 NE Ne 1 0
[ system ]
An atom in a well
[ molecules ]
Held 1
Free 63
"""
KT = 0.0083144626 * 300


def well(name: str, settings: Settings) -> None:
    """A fluid whose first atom is in a harmonic well at (0.8, 0.8, 0.8), which stiffens ninefold with lambda.

    The fluid is the same everywhere, so the atom's distribution and its free energy are those of the bare well.
    """
    places = (np.array(list(np.ndindex(4, 4, 4))) * 0.4 + 0.8) % 1.6
    rows = "".join(
        f"{k + 1:5}NE      Ne{k + 1:5}{x + 0.1 * (k == 0):8.3f}{y:8.3f}{z:8.3f}\n" for k, (x, y, z) in enumerate(places)
    )
    for file, text in (("well.gro", rows), ("centre.gro", rows.replace("0.900", "0.800", 1))):
        Path(file).write_text(f"Well\n64\n{text}1.6 1.6 1.6\n")
    Path("well.top").write_text(WELL_TOPOLOGY)
    Path("well.ndx").write_text(f"[ System ]\n{' '.join(map(str, range(1, 65)))}\n[ Held ]\n1\n")
    fluid: Settings = {"coulombtype": "cut-off", "rcoulomb": 0.6, "rvdw": 0.6, "dt": 0.01, "comm_mode": "none"}
    quiet: Settings = {"nstxout": 0, "nstvout": 0, "nstxout_compressed": 0, "nstlog": 100_000, "nstenergy": 1000}
    start: Settings = {"gen_vel": "yes", "gen_temp": 300, "nstcalcenergy": 10}
    grompp(name, "-c well.gro -r centre.gro -p well.top -n well.ndx", fluid | quiet | start | THERMOSTAT | settings)


# The first atom's distance from the middle of the well.
FROM_CENTRE: Settings = {
    "pull": "yes",
    "pull_group1_name": "Held",
    "pull_coord1_groups": "0 1",
    "pull_coord1_origin": "0.8 0.8 0.8",
    "pull_nstxout": 0,
    "pull_nstfout": 0,
}
STIFFENING = np.array([0, 0.1, 0.3, 0.6, 1])
WELL_STATES: Settings = {
    "restraint_lambdas": " ".join(map(str, STIFFENING)),
    "init_lambda_state": 0,
    "calc_lambda_neighbors": -1,
    "nstdhdl": 10,
}
WELL_FREE_ENERGIES = 1.5 * np.log(1 + 8 * STIFFENING)
