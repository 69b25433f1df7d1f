"""Whole runs with pulling, walls and electric fields, beside GROMACS's."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from systems import FROM_CENTRE, KT, THERMOSTAT, Settings, water, well
from tools import energy, frames, gmx, gmx_mdrun, largest_gap, mdrun, run_in_two_parts, table

DATA = Path(__file__).parent / "data"
UMBRELLA: Settings = {
    "pull": "yes",
    "pull_ngroups": 2,
    "pull_group1_name": "Slab",
    "pull_group1_pbcatom": 1,
    "pull_group2_name": "Probe",
    "pull_pbc_ref_prev_step_com": "yes",
    "pull_coord1_groups": "1 2",
    "pull_coord1_geometry": "direction",
    "pull_coord1_vec": "0 0 1",
    "pull_coord1_dim": "N N Y",
    "pull_coord1_start": "yes",
    "pull_coord1_k": 1000,
    "pull_nstxout": 5,
    "pull_nstfout": 5,
}


def umbrella_in_water(settings: Settings) -> None:
    """One water is pulled from the layer of waters around the first, which is wider than half the box."""
    water()
    heights = np.array([float(line[36:44]) for line in Path("water.gro").read_text().splitlines()[2:-1]])
    distances = np.abs(heights - heights[0])
    slab = " ".join(str(atom + 1) for atom in np.flatnonzero(distances < 0.5))
    probe = int(np.argmin(np.abs(distances - 0.6))) + 1
    far = 3 * int(np.argmin(np.abs(heights[::3] - heights[0] - 0.7)))
    everything = " ".join(map(str, range(1, len(heights) + 1)))
    Path("index.ndx").write_text(
        f"[ System ]\n{everything}\n[ Slab ]\n{slab}\n[ Probe ]\n{probe}\n[ Far ]\n{far + 1} {far + 2} {far + 3}\n"
    )
    water(settings=UMBRELLA | settings, words="-n index.ndx")


def test_walls_and_a_field_give_the_energies_and_the_motion_of_gromacs() -> None:
    shutil.copy(DATA / "walls.tpr", ".")
    mdrun("-s walls.tpr -deffnm ours")
    gmx_mdrun("-s walls.tpr -deffnm theirs")
    for term in ("LJ-(SR)", "LJ-SR:rest-wall0", "LJ-SR:rest-wall1", "Potential", "Kinetic-En.", "Vir-ZZ"):
        assert energy("ours.edr", term).values == pytest.approx(energy("theirs.edr", term).values, rel=1e-4, abs=0.1)


def test_every_pull_geometry_follows_gromacs() -> None:
    mdrun(f"-s {DATA / 'pull.tpr'} -deffnm md")
    assert table("md_pullx.xvg") == pytest.approx(table(str(DATA / "pullx.xvg")), rel=3e-5, abs=3e-5)


@pytest.mark.parametrize("programs", ["octomd, octomd", "octomd, gmx", "gmx, octomd"])
def test_a_pull_run_continues_from_either_checkpoint(programs: str) -> None:
    umbrella_in_water({"pull_xout_average": "yes", "pull_fout_average": "yes", "pull_print_com": "yes"})
    gmx_mdrun("-s md.tpr -deffnm whole")
    # With -deffnm alone, GROMACS cannot find its own pull files again.
    names = "-deffnm md" if programs == "octomd, octomd" else "-deffnm md -px md_pullx -pf md_pullf"
    run_in_two_parts(programs, names, 23)
    assert table("md_pullx.xvg") == pytest.approx(table("whole_pullx.xvg"), abs=1e-4)
    assert table("md_pullf.xvg") == pytest.approx(table("whole_pullf.xvg"), abs=0.1)
    assert largest_gap(frames("md.trr")[-1], frames("whole.trr")[-1]) < 1e-3


def test_a_rerun_gives_the_pull_coordinates_of_the_run() -> None:
    umbrella_in_water({})
    mdrun("-deffnm md")
    mdrun("-s md.tpr -rerun md.trr -deffnm again")
    assert table("again_pullx.xvg") == pytest.approx(table("md_pullx.xvg")[::4], abs=1e-5)


def test_gmx_wham_reads_the_pull_files() -> None:
    umbrella_in_water(THERMOSTAT | {"nsteps": 200})
    mdrun("-deffnm md")
    Path("tpr.dat").write_text("md.tpr\n")
    for flag, name in (("-ix", "pullx"), ("-if", "pullf")):
        Path("pull.dat").write_text(f"md_{name}.xvg\n")
        gmx(f"wham -it tpr.dat {flag} pull.dat -b 0 -min -1 -max 1 -bins 2000 -histonly -hist counts.xvg")
        places, counts = table("counts.xvg").T
        assert np.average(places, weights=counts) == pytest.approx(table("md_pullx.xvg")[:, 1].mean(), abs=1e-3)


def test_pulling_past_half_the_box_stops_with_the_cause() -> None:
    umbrella_in_water({"pull_coord1_rate": 5, "pull_coord1_k": 10000, "nsteps": 1000})
    assert "almost half a box away" in mdrun("-deffnm md", status=1)


TRANSFORMATION: Settings = {
    "pull_ncoords": 3,
    "pull_coord1_k": 0,
    "pull_coord2_geometry": "transformation",
    "pull_coord2_expression": "-x1^2 + 2*sin(x1*_pi)/cosh(0.5) + max(x1, 0.1, -3) + (x1 < 9 ? abs(x1) : 7) + t",
    "pull_coord2_k": 20,
    "pull_coord3_geometry": "transformation",
    "pull_coord3_expression": "sqrt(x2*x2 + 1) - log10(2 + x1)",
    "pull_coord3_k": 100,
}
OTHER_PULLING: dict[str, Settings] = {
    "constraint": {"pull_coord1_type": "constraint", "pull_coord1_rate": 0.1, "pull_group2_name": "Far"},
    "transformation": TRANSFORMATION,
    "cosine weighting": {"pull_group1_pbcatom": -1, "pull_pbc_ref_prev_step_com": "no", "pull_coord1_rate": 1},
}


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
@pytest.mark.parametrize("kind", OTHER_PULLING)
def test_other_pulling_follows_gromacs(kind: str, backend: str) -> None:
    umbrella_in_water({"nsteps": 20} | OTHER_PULLING[kind])
    gmx_mdrun("-s md.tpr -deffnm theirs")
    mdrun(f"-deffnm md -backend {backend}")
    assert table("md_pullx.xvg") == pytest.approx(table("theirs_pullx.xvg"), abs=1e-4)
    # A constraint's force is a difference of positions, times the mass over the squared time step.
    assert table("md_pullf.xvg") == pytest.approx(table("theirs_pullf.xvg"), abs=3 if kind == "constraint" else 0.1)
    assert largest_gap(frames("md.trr")[-1], frames("theirs.trr")[-1]) < 1e-4
    assert energy("md.edr", "Vir-ZZ").values == pytest.approx(energy("theirs.edr", "Vir-ZZ").values, abs=2)


@pytest.mark.parametrize("integrator", ["md", "md-vv", "sd"])
def test_a_constraint_has_the_exact_mean_force(integrator: str) -> None:
    held: Settings = {"pull_coord1_type": "constraint", "pull_coord1_init": 0.2, "free_energy": "yes", "init_lambda": 1}
    averaged: Settings = {"pull_nstfout": 20_000, "pull_fout_average": "yes", "nsteps": 200_000, "tau_t": 0.2}
    well("md", FROM_CENTRE | held | averaged | {"integrator": integrator, "continuation": "no", "dt": 0.005})
    mdrun("-deffnm md")
    assert table("md_pullf.xvg")[2:, 1].mean() == pytest.approx(1800 * 0.2 - 2 * KT / 0.2, abs=3)
