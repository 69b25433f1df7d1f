"""-rerun gives the energies and forces that GROMACS gives, from every kind of trajectory."""

from pathlib import Path

import numpy as np
import pytest
from systems import DETERMINISTIC_NPT, LAMBDA_STATES, water
from tools import all_files, energy, energy_names, frames, gmx, gmx_mdrun, mdrun


@pytest.fixture(autouse=True)
def _trajectories(_in_empty_folder: None) -> None:
    water("md", DETERMINISTIC_NPT | {"nstfout": 20})
    gmx_mdrun("-deffnm md")


def assert_same_as_gromacs(trajectory: str, reference: str | None = None) -> None:
    mdrun(f"-s md -deffnm ours -rerun {trajectory}")
    gmx_mdrun(f"-s md -deffnm theirs -rerun {reference or trajectory}")
    for term in ("Potential", "Volume"):
        ours, theirs = energy("ours.edr", term), energy("theirs.edr", term)
        assert ours.times == pytest.approx(theirs.times)
        assert ours.values == pytest.approx(theirs.values, rel=1e-4)
    for our_frame, their_frame in zip(frames("ours.trr"), frames("theirs.trr"), strict=True):
        assert our_frame.step == their_frame.step
        assert our_frame.forces == pytest.approx(their_frame.forces, abs=0.5)


@pytest.mark.parametrize("trajectory", ["md.xtc", "md.trr", "md.gro"])
def test_each_format(trajectory: str) -> None:
    assert_same_as_gromacs(trajectory)


@pytest.mark.parametrize("trajectory", ["frames.pdb", "frames.g96"])
def test_each_text_format_with_several_frames_in_a_skewed_box(trajectory: str) -> None:
    gmx("trjconv -s md.tpr -f md.trr -o frames.gro", answer="System\n")
    lines = Path("frames.gro").read_text().splitlines()
    Path("skewed.gro").write_text(
        "".join(f"{'2.2 2.2 2.2 0 0 0.1 0 -0.15 0.05' if n % 651 == 650 else line}\n" for n, line in enumerate(lines))
    )
    gmx(f"trjconv -s md.tpr -f skewed.gro -o {trajectory}", answer="System\n")
    assert_same_as_gromacs(trajectory)


def test_the_terms_and_rows_are_those_of_gromacs() -> None:
    shear = {"pcoupltype": "anisotropic", "ref_p": "1 1 1 0 0 0", "compressibility": "4e-5 " * 6}
    water(
        "md", DETERMINISTIC_NPT | LAMBDA_STATES | shear | {"DispCorr": "EnerPres", "nstdhdl": 20, "epsilon_surface": 1}
    )
    mdrun("-s md -deffnm ours -rerun md.xtc")
    gmx_mdrun("-s md -deffnm theirs -rerun md.xtc")
    assert energy_names("ours.edr") == energy_names("theirs.edr")
    ours, theirs = (np.loadtxt(name, comments=("#", "@")) for name in ("ours.xvg", "theirs.xvg"))
    assert ours == pytest.approx(theirs)
    assert Path("ours.log").read_text().count("Step           Time") == len(ours) == 5


def test_a_frame_without_finite_forces_is_an_error() -> None:
    lines = Path("md.gro").read_text().splitlines()
    lines[5] = lines[5][:20] + lines[2][20:]
    Path("clash.gro").write_text("\n".join(lines) + "\n")
    assert "no finite" in mdrun("-s md -deffnm ours -rerun clash.gro", status=1)


def test_a_gro_of_several_frames_with_more_decimals_no_velocities_and_windows_line_ends() -> None:
    gmx("trjconv -s md.tpr -f md.trr -o fine.gro -novel", answer="System\n")
    lines = Path("fine.gro").read_text().splitlines()
    wider = [f"{line[:28]}00{line[28:36]}00{line[36:44]}00" if "SOL" in line else line for line in lines]
    Path("windows.gro").write_bytes("\r\n".join(wider).encode())
    assert_same_as_gromacs("windows", "fine.gro")


def test_a_torn_trajectory_gives_its_whole_frames_and_then_an_error() -> None:
    Path("torn.xtc").write_bytes(Path("md.xtc").read_bytes()[:-100])
    assert "step 40" in mdrun("-s md -deffnm ours -rerun torn", status=1)
    assert len(energy("ours.edr", "Potential").times) == 4


def test_a_trajectory_that_does_not_fit_or_would_be_overwritten_is_refused() -> None:
    Path("index.ndx").write_text("[ some ]\n1 2 3\n")
    gmx("trjconv -f md.xtc -n index.ndx -o some.xtc")
    before = all_files()
    assert "has 3 atoms, but md.tpr has 648" in mdrun("-deffnm md -rerun some.xtc", status=1)
    assert "its own input" in mdrun("-deffnm md -rerun md.trr", status=1)
    assert all_files() == before
