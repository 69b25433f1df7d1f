"""A solute that changes in water, with GROMACS as the oracle and as the reader."""

from pathlib import Path

import numpy as np
import pytest
from alchemlyb.parsing.gmx import extract_dHdl, extract_u_nk
from systems import THERMOSTAT, Settings, grompp
from tools import Array, energy, gmx, gmx_mdrun, mdrun

TOPOLOGY = """#include "amber99sb-ildn.ff/forcefield.itp"
#include "amber99sb-ildn.ff/spce.itp"
[ moleculetype ]
Solute 3
[ atoms ]
1 CT 1 MOL C1 1  0.2 15  MW  0.0 15
2 CT 1 MOL C2 1  0.1 14  CT  0.3 14
3 OH 1 MOL O  1 -0.7 16  OS -0.3 18
4 HO 1 MOL H  1  0.4  3  CT  0.0 15
[ bonds ]
1 2 1  0.15 200000  0.14 100000
2 3 1  0.14 200000
3 4 3  0.10 400 20  0.13 300 15
1 4 10 0 0.1 0.2 500  0 0.15 0.22 900
[ pairs ]
1 4 1
[ angles ]
1 2 3 1  110 400  115 300
2 3 4 5  108 400 0.2 1000  112 300 0.22 2000
[ dihedrals ]
1 2 3 4 9  0 1 3  30 2 3
[ dihedral_restraints ]
1 2 3 4 1  60 5 0  80 10 40
[ position_restraints ]
2 1  0 100 200  500 300 0
[ system ]
Solute in water
[ molecules ]
Solute 1
"""

SOLUTE = """Solute
4
    1MOL     C1    1   0.850   0.950   0.950
    1MOL     C2    2   1.000   0.950   0.950
    1MOL      O    3   1.050   1.085   0.950
    1MOL      H    4   1.140   1.085   1.010
   1.9 1.9 1.9
"""

FREE_ENERGY: Settings = {
    "dt": 0.001,
    "nsteps": 20,
    "constraints": "none",
    "vdw_modifier": "force-switch",
    "rvdw_switch": 0.6,
    "verlet_buffer_tolerance": 1e-6,
    "free_energy": "yes",
    "nstdhdl": 5,
    "nstenergy": 10,
    "calc_lambda_neighbors": -1,
    "sc_alpha": 0.5,
    "sc_coul": "yes",
    "init_lambda_state": 1,
    "fep_lambdas": "0.1 0.4 0.8",
    "coul_lambdas": "0.2 0.5 1",
    "restraint_lambdas": "0 0.7 0.9",
}


@pytest.fixture(autouse=True)
def _solvated(_in_empty_folder: None) -> None:
    Path("topol.top").write_text(TOPOLOGY)
    Path("solute.gro").write_text(SOLUTE)
    gmx("solvate -cp solute.gro -cs spc216.gro -o start.gro -p topol.top")
    gmx("editconf -f start.gro -o moved.gro -translate 0.1 -0.05 0.2")


def prepare(name: str, settings: Settings) -> None:
    grompp(name, "-c start.gro -r start.gro -rb moved.gro", FREE_ENERGY | settings)


def table(name: str) -> Array:
    return np.loadtxt(name, comments=("#", "@"), ndmin=2)


def labels(name: str) -> list[str]:
    return [line for line in Path(name).read_text().splitlines() if line.startswith("@ s")]


def test_dhdl_matches_gromacs_across_a_restart() -> None:
    prepare("md", {})
    gmx_mdrun("-s md -deffnm theirs")
    mdrun("-s md -deffnm ours -nsteps 7")
    mdrun("-s md -deffnm ours -cpi")
    assert labels("ours.xvg") == labels("theirs.xvg")
    assert table("ours.xvg") == pytest.approx(table("theirs.xvg"), rel=2e-4, abs=0.02)


def test_alchemlyb_reads_what_it_reads_from_gromacs() -> None:
    prepare("md", THERMOSTAT | {"tcoupl": "nose-hoover", "dhdl_print_energy": "potential"})
    gmx_mdrun("-s md -deffnm theirs")
    mdrun("-s md -deffnm ours")
    for extract in (extract_dHdl, extract_u_nk):
        ours, theirs = extract("ours.xvg", T=300), extract("theirs.xvg", T=300)
        assert list(ours.columns) == list(theirs.columns)
        assert ours.index.equals(theirs.index)
        assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), rel=2e-4, abs=0.02)


def test_samples_in_the_energy_file_give_the_same_free_energy() -> None:
    for state in (0, 1):
        prepare(f"apart{state}", THERMOSTAT | {"init_lambda_state": state})
        prepare(f"within{state}", THERMOSTAT | {"init_lambda_state": state, "separate_dhdl_file": "no"})
        mdrun(f"-deffnm apart{state} -nsteps 22")
        mdrun(f"-deffnm within{state} -nsteps 22")
    gmx("bar -f apart0.xvg apart1.xvg -nbmin 2 -nbmax 2 -o from_xvg.xvg")
    gmx("energy -f within1.edr -s within1.tpr -odh within1_read.xvg")
    assert table("within1_read.xvg") == pytest.approx(table("apart1.xvg"), rel=1e-4, abs=0.01)
    assert energy("within1.edr", "Potential").times == pytest.approx([0, 0.01, 0.02, 0.022])
    gmx("bar -g within0.edr within1.edr -nbmin 2 -nbmax 2 -o from_edr.xvg")
    assert table("from_edr.xvg")[0, 1] == pytest.approx(table("from_xvg.xvg")[0, 1], abs=0.02)


def test_multiple_time_steps_match_gromacs() -> None:
    prepare("md", {"mts": "yes", "nstcalcenergy": 2, "nstdhdl": 4})
    gmx_mdrun("-s md -deffnm theirs")
    mdrun("-s md -deffnm ours")
    assert table("ours.xvg") == pytest.approx(table("theirs.xvg"), rel=2e-4, abs=0.02)


@pytest.mark.parametrize(
    ("rule", "backend"), [("geometric", "cpu"), ("lorentz-berthelot", "cpu"), ("geometric", "opencl")]
)
def test_lj_pme_starts_from_the_plain_system_and_has_the_slope_of_its_energy(rule: str, backend: str) -> None:
    mesh: Settings = {"vdwtype": "pme", "vdw_modifier": "potential-shift", "lj_pme_comb_rule": rule, "nsteps": 0}
    only_lj: Settings = {"fep_lambdas": "0 0 0 0", "coul_lambdas": "", "restraint_lambdas": ""}
    states = mesh | only_lj | {"vdw_lambdas": "0 0.39 0.4 0.41"}
    prepare("plain", mesh | {"free_energy": "no"})
    gmx_mdrun("-deffnm plain")
    for state in range(4):
        prepare(f"at{state}", states | {"init_lambda_state": state})
        mdrun(f"-deffnm at{state} -backend {backend}")

    def lj(name: str) -> float:
        return sum(energy(f"{name}.edr", term).values[0] for term in ("LJ-(SR)", "LJ-recip.", "LJ-14"))

    assert lj("at0") == pytest.approx(lj("plain"), abs=0.1)
    differences = table("at2.xvg")[0, -4:]
    assert differences == pytest.approx([lj(f"at{state}") - lj("at2") for state in range(4)], rel=1e-4, abs=0.02)
    assert energy("at2.edr", "dVvdw/dl").values[0] == pytest.approx((differences[3] - differences[1]) / 0.02, rel=2e-3)
