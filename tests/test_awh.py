"""AWH on an atom in a well, whose free energies are known, and beside GROMACS.

Another processor takes another path, so the bounds on sampled values are about four standard errors.
"""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from systems import FROM_CENTRE, KT, WELL_FREE_ENERGIES, WELL_STATES, Settings, well
from tools import Array, all_files, energy, gmx, gmx_mdrun, mdrun, run_in_two_parts, table

AWH: Settings = {
    "awh": "yes",
    "awh_seed": 1,
    "awh_nsamples_update": 2,
    "awh_nstout": 1000,
    "awh1_ndim": 1,
    "awh1_equilibrate_histogram": "no",
}
RADIUS: Settings = FROM_CENTRE | {"pull_coord1_type": "external-potential", "pull_coord1_potential_provider": "awh"}
SHORT: Settings = {
    "tcoupl": "berendsen",
    "dt": 0.002,
    "nsteps": 300,
    "awh_nstout": 100,
    "nstenergy": 100,
    "awh_nstsample": 2,
}


def along_radius(dimension: str = "awh1_dim1") -> Settings:
    options = {"coord_index": 1, "start": 0.05, "end": 0.45, "force_constant": 8000, "diffusion": 0.01}
    return AWH | RADIUS | {f"{dimension}_{key}": value for key, value in options.items()}


def along_lambda(dimension: str = "awh1_dim1") -> Settings:
    options = {"coord_provider": "fep-lambda", "coord_index": 1, "start": 0, "end": 4, "diffusion": 0.1}
    states = WELL_STATES | {"free_energy": "yes", "awh_potential": "umbrella"}
    return AWH | states | {f"{dimension}_{key}": value for key, value in options.items()}


def last_output(name: str, tpr: str = "md.tpr", kind: str = "awh") -> Array:
    """The columns of `gmx awh -more`: coordinates, PMF, bias, visits, weights, target and metric; or the friction."""
    shutil.rmtree("awh", ignore_errors=True)
    os.mkdir("awh")
    end = energy(f"{name}.edr", "Potential").times[-1]
    gmx(f"awh -f {name}.edr -s {tpr} -o awh/awh.xvg -fric awh/friction.xvg -more -kt -b {end - 1e-4}")
    return table(str(next(Path("awh").glob(f"{kind}_t*.xvg"))))


def profile_error(output: Array) -> float:
    radius = output[1:-1, 0]
    return float(np.std(output[1:-1, 1] - (100 * radius**2 / KT - 2 * np.log(radius))))


TARGETS: dict[str, Settings] = {
    "constant": {},
    "linear growth": {"awh1_growth": "linear"},
    "even histogram": {"awh1_equilibrate_histogram": "yes", "awh1_histogram_tolerance": 0.9},
    "cutoff": {"awh1_target": "cutoff", "awh1_target_cutoff": 5},
    "boltzmann": {"awh1_target": "boltzmann", "awh1_target_beta_scaling": 0.3},
    "local": {"awh1_target": "local-boltzmann", "awh1_target_beta_scaling": 0.3, "awh1_growth": "linear"},
    "metric": {"awh1_target_metric_scaling": "yes", "awh1_growth": "linear"},
}


@pytest.mark.parametrize("target", [*TARGETS, "umbrella"])
def test_it_finds_the_profile(target: str) -> None:
    well("md", along_radius() | TARGETS.get(target, {"awh_potential": "umbrella"}) | {"nsteps": 200_000})
    mdrun("-deffnm md -reprod")
    assert profile_error(last_output("md")) < 0.2


@pytest.mark.parametrize("has_radius", [False, True])
def test_it_finds_the_free_energies_of_lambda(has_radius: bool) -> None:
    both = along_radius("awh1_dim2") | {"awh1_dim2_end": 0.15, "awh1_ndim": 2}
    well("md", along_lambda() | (both if has_radius else {}) | {"nsteps": 200_000})
    mdrun("-deffnm md -reprod")
    output = last_output("md")
    if has_radius:
        state, radius, found = output[:, :3].T
        stiffness = 200 * np.exp(WELL_FREE_ENERGIES / 1.5)[state.astype(int)]
        assert np.std(found - (stiffness * radius**2 / 2 / KT - 2 * np.log(radius))) < 0.2
    else:
        assert output[:, 1] == pytest.approx(WELL_FREE_ENERGIES, abs=0.25)
        assert np.bincount(table("md.xvg")[:, 1].astype(int)) / 20_001 == pytest.approx(0.2, abs=0.03)


def assert_same_bias(name: str, reference: str) -> None:
    for kind in ("awh", "friction"):
        wanted = last_output(reference, kind=kind)
        assert last_output(name, kind=kind) == pytest.approx(
            wanted, rel=0.02, abs=0.01 if kind == "awh" else 0.02 * wanted.max()
        )
    assert energy(f"{name}.edr", "COM-Pull-En.").values == pytest.approx(
        energy(f"{reference}.edr", "COM-Pull-En.").values, abs=0.02
    )


@pytest.mark.parametrize("target", TARGETS)
def test_it_follows_gromacs(target: str) -> None:
    well("md", along_radius() | TARGETS[target] | SHORT | {"awh1_dim1_end": 0.2, "awh1_dim1_diffusion": 0.1})
    gmx_mdrun("-s md.tpr -deffnm theirs")
    mdrun("-deffnm md")
    assert_same_bias("md", "theirs")


def test_opencl_gives_the_bias_of_the_cpu() -> None:
    well("md", along_radius() | TARGETS["metric"] | SHORT)
    mdrun("-s md.tpr -deffnm cpu -backend cpu")
    mdrun("-deffnm md -backend opencl")
    assert_same_bias("md", "cpu")


@pytest.mark.parametrize("programs", ["octomd, octomd", "octomd, gmx", "gmx, octomd"])
def test_it_continues_from_either_checkpoint(programs: str) -> None:
    well("md", along_radius() | SHORT)
    gmx_mdrun("-s md.tpr -deffnm whole")
    run_in_two_parts(programs, "-deffnm md", 187)
    assert_same_bias("md", "whole")


@pytest.mark.parametrize("programs", ["octomd, gmx", "gmx, octomd"])
def test_the_lambda_state_passes_in_a_checkpoint(programs: str) -> None:
    well("md", along_lambda() | {"nsteps": 40_000})
    run_in_two_parts(programs, "-deffnm md", 30_000)
    assert last_output("md")[:, 1] == pytest.approx(WELL_FREE_ENERGIES, abs=0.4)


def test_walkers_learn_one_bias() -> None:
    for seed in (1, 2, 3):
        os.mkdir(f"w{seed}")
        sharing: Settings = {"awh_share_multisim": "yes", "awh1_share_group": 1, "awh_nsamples_update": 10}
        well(f"w{seed}/md", along_radius() | sharing | {"nsteps": 60_000, "gen_seed": seed, "ld_seed": seed})
    run_in_two_parts("octomd, octomd", "-multidir w1 w2 w3 -deffnm md", 20_000)
    outputs = [last_output(f"w{seed}/md", f"w{seed}/md.tpr") for seed in (1, 2, 3)]
    assert profile_error(outputs[0]) < 0.2
    for other in outputs[1:]:
        assert other[:, 2:] == pytest.approx(outputs[0][:, 2:], abs=1e-4)


def test_walkers_with_other_grids_are_refused() -> None:
    for number, end in ((1, 0.4), (2, 0.3)):
        os.mkdir(f"w{number}")
        well(
            f"w{number}/md", along_radius() | {"awh_share_multisim": "yes", "awh1_share_group": 1, "awh1_dim1_end": end}
        )
    assert "another grid" in mdrun("-multidir w1 w2 -deffnm md", status=1)


def test_user_data_gives_the_start_and_the_target() -> None:
    well("md", along_radius() | SHORT | {"awh1_user_data": "yes"})
    rows = "".join(f"{r:.3f} {40 * r * r:.4f} {max(0.4 - r, 0):.3f}\r\n" for r in np.linspace(0.04, 0.46, 43))
    Path("start.xvg").write_text(f"# From an earlier run\r\n@ title 'x'\r\n{rows}")
    gmx_mdrun("-s md.tpr -deffnm theirs -awh start.xvg")
    mdrun("-deffnm md -awh start.xvg")
    assert_same_bias("md", "theirs")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0.1 0 1\n0.2 0 1\n", "does not span"),
        ("0 0\n0.5 0\n", "has 2 columns"),
        ("0 0 1\n0.5 x 1\n", "line 2"),
        ("0 0 0\n0.5 0 0\n", "zero everywhere"),
    ],
)
def test_bad_user_data_touches_no_output(rows: str, message: str) -> None:
    well("md", along_radius() | {"awh1_user_data": "yes"})
    Path("awhinit.xvg").write_text(rows)
    before = all_files()
    assert message in mdrun("-s md.tpr", status=1)
    assert all_files() == before
