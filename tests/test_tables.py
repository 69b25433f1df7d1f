"""Tabulated bonds, angles and dihedrals, with GROMACS as the oracle."""

from pathlib import Path

import numpy as np
import pytest
from systems import Settings, grompp
from tools import Array, all_files, energy, frames, gmx_mdrun, mdrun

TOPOLOGY = """[ defaults ]
1 2 no
[ atomtypes ]
C 14 0 A 0.2 0.3
[ moleculetype ]
Chain 1
[ atoms ]
1 C 1 MOL C1 1 0
2 C 1 MOL C2 1 0
3 C 1 MOL C3 1 0
4 C 1 MOL C4 1 0
[ bonds ]
1 2 8 0 1.5
2 3 8 3 1
3 4 9 0 2
[ angles ]
1 2 3 8 0 1
2 3 4 8 0 0.5
[ dihedrals ]
1 2 3 4 8 1 2
[ system ]
Chain
[ molecules ]
Chain 1
"""
# It crosses the box's edge.
CHAIN = """Chain
4
    1MOL     C1    1   2.850   0.950   0.950
    1MOL     C2    2   0.100   0.950   0.950
    1MOL     C3    3   0.200   1.185   0.950
    1MOL     C4    4   0.340   1.185   1.160
   3 3 3
"""
SETTINGS: Settings = {"coulombtype": "cut-off", "constraints": "none", "nstfout": 20, "nstenergy": 5, "gen_vel": "yes"}
FILES = "-tableb t_b0.xvg t_b3.xvg t_a0.xvg t_d1.xvg"


def write(name: str, x: Array, energies: Array, forces: Array) -> None:
    np.savetxt(f"t_{name}.xvg", np.column_stack([x, energies, forces]), header="A table")


@pytest.fixture(autouse=True)
def _chain(_in_empty_folder: None) -> None:
    Path("topol.top").write_text(TOPOLOGY)
    Path("chain.gro").write_text(CHAIN)
    grompp("md", "-c chain.gro", SETTINGS)
    r, theta, phi = np.linspace(0, 1, 501), np.linspace(0, 180, 181), np.linspace(-180, 180, 361)
    write("b0", r, 900 * (r - 0.2) ** 2, -1800 * (r - 0.2))
    write("b3", r, 5000 * (r - 0.3) ** 4, -20000 * (r - 0.3) ** 3)
    write("a0", theta, 0.02 * (theta - 100) ** 2, -0.04 * (theta - 100))
    write("d1", phi, 3 * np.sin(np.radians(phi)), -3 * np.radians(np.cos(np.radians(phi))))


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_energies_forces_and_virial_are_those_of_gromacs(backend: str) -> None:
    gmx_mdrun(f"-s md -deffnm theirs {FILES}")
    mdrun(f"-s md -deffnm ours -backend {backend} {FILES}")
    for term in ("Tab.-Bonds", "Tab.-Bonds-NC", "Tab.-Angles", "Tab.-Dih.", "Vir-XY", "Vir-ZZ"):
        assert energy("ours.edr", term).values == pytest.approx(energy("theirs.edr", term).values, abs=5e-3), term
    for ours, theirs in zip(frames("ours.trr"), frames("theirs.trr"), strict=True):
        assert ours.forces == pytest.approx(theirs.forces, abs=0.05)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0 1 0\n0.5 1 0\n", "at least 3 rows"),
        ("0.1 1 0\n0.5 1 0\n0.9 1 0\n", "must start at 0"),
        ("0 1 0\n0.2 1 0\n0.9 1 0\n", "not evenly spaced"),
        ("0 0 1\n0.5 0.5 1\n1 1 1\n", "not minus the derivative"),
    ],
)
def test_a_bad_table_is_named_before_any_output(rows: str, message: str) -> None:
    Path("t_b3.xvg").write_text(rows)
    before = all_files()
    printed = mdrun(f"-deffnm md {FILES}", status=1)
    assert message in printed
    assert "t_b3.xvg" in printed
    assert "needs the table" in mdrun("-deffnm md", status=1)
    assert all_files() == before


def test_a_bond_beyond_its_table_stops_the_run() -> None:
    r = np.linspace(0, 0.2, 21)
    write("b3", r, r, -np.ones_like(r))
    assert "table" in mdrun(f"-deffnm md {FILES}", status=1)
