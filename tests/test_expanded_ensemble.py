"""Moves between the states of an atom in a well, whose free energies are known, and beside GROMACS.

Another processor takes another path, so the bounds on sampled values are about four standard errors.
"""

import re
from pathlib import Path

import numpy as np
import pytest
from alchemlyb.parsing.gmx import extract_u_nk
from systems import WELL_FREE_ENERGIES, WELL_STATES, Settings, well
from tools import Array, energy, gmx_mdrun, mdrun, run_in_two_parts, table

EXPANDED: Settings = WELL_STATES | {
    "integrator": "md-vv",
    "free_energy": "expanded",
    "nstexpanded": 10,
    "lmc_seed": 1,
    "lmc_move": "metropolized-gibbs",
    "nsteps": 200_000,
}
TEMPERING: Settings = {
    "free_energy": "no",
    "restraint_lambdas": "",
    "temperature_lambdas": "0 0.5 1",
    "simulated_tempering": "yes",
    "simulated_tempering_scaling": "linear",
    "sim_temp_high": 380,
    "lmc_stats": "wang-landau",
    "wl_oneovert": "yes",
}
HELD: Settings = {
    "lmc_move": "no",
    "tcoupl": "berendsen",
    "dt": 0.002,
    "nsteps": 200,
    "nstlog": 100,
    "init_lambda_state": 1,
}


def last_weights(name: str) -> Array:
    rows = Path(f"{name}.log").read_text().split("MC-lambda information")[-1].split("\n\n")[0]
    return np.array([float(row.split()[3]) for row in re.findall(r"^ +\d+ .*", rows, re.MULTILINE)])


@pytest.mark.parametrize(
    "move",
    [
        {"lmc_move": "metropolis"},
        {"lmc_move": "barker", "lmc_repeats": 3},
        {"lmc_move": "gibbs"},
        {"lmc_move": "gibbs", "lmc_gibbsdelta": 1},
        {"lmc_move": "metropolized-gibbs"},
        {"lmc_move": "metropolized-gibbs", "lmc_gibbsdelta": 2},
    ],
    ids=str,
)
def test_each_move_gives_the_exact_populations(move: Settings) -> None:
    # Rare states between common ones would be slow to cross, and double the standard errors.
    populations = np.array([0.1, 0.25, 0.35, 0.2, 0.1])
    well("md", EXPANDED | move | {"init_lambda_weights": " ".join(map(str, WELL_FREE_ENERGIES + np.log(populations)))})
    mdrun("-deffnm md -reprod")
    assert np.bincount(table("md.xvg")[:, 1].astype(int)) / 20_001 == pytest.approx(populations, abs=0.035)


@pytest.mark.parametrize(
    "scheme",
    [
        {"lmc_stats": "wang-landau", "wl_oneovert": "yes"},
        {"lmc_stats": "weighted-wang-landau", "wl_oneovert": "yes"},
        {"lmc_stats": "barker-transition", "lmc_forced_nstart": 20},
        {"lmc_stats": "metropolis-transition", "weight_c_range": 1},
        {
            "lmc_stats": "barker-transition",
            "lmc_weights_equil": "number-samples",
            "weight_equil_number_samples": 15_000,
        },
    ],
    ids=str,
)
def test_each_scheme_learns_the_free_energies(scheme: Settings) -> None:
    well("md", EXPANDED | scheme)
    mdrun("-deffnm md -reprod")
    assert last_weights("md") == pytest.approx(WELL_FREE_ENERGIES, abs=0.3)
    assert ("Step 150000: Weights have equilibrated" in Path("md.log").read_text()) == ("lmc_weights_equil" in scheme)


def test_least_variance_has_the_free_energies_beside_its_weights() -> None:
    well("md", EXPANDED | {"lmc_stats": "minvar", "nst_transition_matrix": 100_000})
    mdrun("-deffnm md -reprod")
    weights, expected, actual = Path("md.log").read_text().split("MC-lambda information")[-1].split("\n\n")[:3]
    assert [float(row.split()[4]) for row in weights.splitlines()[2:]] == pytest.approx(WELL_FREE_ENERGIES, abs=0.25)
    assert np.loadtxt(expected.splitlines()[2:]) == pytest.approx(np.loadtxt(actual.splitlines()[2:]), abs=0.05)
    assert len(extract_u_nk("md.xvg", T=300).columns) == 5


@pytest.mark.parametrize("thermostat", ["v-rescale", "nose-hoover"])
def test_tempering_samples_each_temperature(thermostat: str) -> None:
    well(
        "md",
        EXPANDED | TEMPERING | {"tcoupl": thermostat, "nstenergy": 10, "nsteps": 100_000, "dt": 0.005, "tau_t": 1.5},
    )
    mdrun("-deffnm md -reprod")
    states = table("md.xvg")[:, 1]
    temperatures, well_energies = energy("md.edr", "Temperature").values, energy("md.edr", "Position-Rest.").values
    for state, wanted in enumerate((300, 340, 380)):
        assert np.mean(states == state) == pytest.approx(1 / 3, abs=0.05)
        assert temperatures[states == state].mean() == pytest.approx(wanted, rel=0.02)
        assert well_energies[states == state].mean() == pytest.approx(1.5 * 0.0083145 * wanted, rel=0.2)


@pytest.mark.parametrize("kind", ["lambda", "temperature"])
@pytest.mark.parametrize("programs", ["octomd, octomd", "octomd, gmx", "gmx, octomd"])
def test_the_weights_pass_in_a_checkpoint(programs: str, kind: str) -> None:
    well("md", EXPANDED | {"lmc_stats": "wang-landau"} | (TEMPERING if kind == "temperature" else {}) | HELD)
    gmx_mdrun("-s md.tpr -deffnm whole")
    run_in_two_parts(programs, "-deffnm md", 95)
    assert last_weights("md") == pytest.approx(last_weights("whole"), abs=1e-3)
    assert table("md.xvg") == pytest.approx(table("whole.xvg"), rel=3e-4, abs=0.02)


@pytest.mark.parametrize("programs", ["octomd, octomd", "octomd, gmx", "gmx, octomd"])
def test_a_move_just_before_a_checkpoint_is_kept(programs: str) -> None:
    forced: Settings = {"lmc_stats": "barker-transition", "lmc_forced_nstart": 2, "nsteps": 70}
    well("md", EXPANDED | forced)
    run_in_two_parts(programs, "-deffnm md", 21)
    assert list(table("md.xvg")[:, 1]) == [0, 0, 0, 1, 1, 2, 2, 3]


@pytest.mark.parametrize("kind", ["lambda", "temperature"])
def test_opencl_makes_the_moves_of_the_cpu(kind: str) -> None:
    well(
        "md",
        EXPANDED
        | {"lmc_stats": "minvar"}
        | (TEMPERING if kind == "temperature" else {})
        | {"nsteps": 200, "dt": 0.002},
    )
    mdrun("-s md.tpr -deffnm cpu -backend cpu")
    mdrun("-deffnm md -backend opencl")
    assert len(set(table("md.xvg")[:, 1])) > 2
    assert table("md.xvg") == pytest.approx(table("cpu.xvg"), abs=0.02)
