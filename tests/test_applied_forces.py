"""Whole runs with pulling, walls and electric fields, beside GROMACS's."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from systems import THERMOSTAT, Settings, water
from tools import Array, energy, frames, gmx, gmx_mdrun, largest_gap, mdrun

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


def table(name: str) -> Array:
    return np.loadtxt(name, comments=("#", "@"), ndmin=2)


def umbrella_in_water(settings: Settings) -> None:
    """One water is pulled from the layer of waters around the first, which is wider than half the box."""
    water()
    heights = np.array([float(line[36:44]) for line in Path("water.gro").read_text().splitlines()[2:-1]])
    distances = np.abs(heights - heights[0])
    slab = " ".join(str(atom + 1) for atom in np.flatnonzero(distances < 0.5))
    probe = int(np.argmin(np.abs(distances - 0.6))) + 1
    everything = " ".join(map(str, range(1, len(heights) + 1)))
    Path("index.ndx").write_text(f"[ System ]\n{everything}\n[ Slab ]\n{slab}\n[ Probe ]\n{probe}\n")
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
    umbrella_in_water({})
    gmx_mdrun("-s md.tpr -deffnm whole")
    first, second = (mdrun if name == "octomd" else gmx_mdrun for name in programs.split(", "))
    # With -deffnm alone, GROMACS cannot find its own pull files again.
    names = "-deffnm md" if programs == "octomd, octomd" else "-deffnm md -px md_pullx -pf md_pullf"
    first(f"{names} -nsteps 20")
    second(f"{names} -cpi")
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
