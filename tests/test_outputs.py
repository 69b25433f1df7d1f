"""The files of a run hold what those of GROMACS hold, and other programs read them."""

import re
from pathlib import Path

import MDAnalysis
import numpy as np
import pytest
from systems import DETERMINISTIC_NPT, LAMBDA_STATES, Settings, grompp, water
from tools import ROOT, Frame, energy, energy_names, frames, gmx, gmx_mdrun, largest_gap, mdrun, size_of, steps


def layout(name: str) -> list[tuple[int, bool, bool, bool]]:
    return [(f.step, f.positions is not None, f.velocities is not None, f.forces is not None) for f in frames(name)]


def logged_steps(name: str) -> list[str]:
    return re.findall(r"Step +Time\n +(\d+)", Path(name).read_text())


def test_frames_and_averages_are_those_of_gromacs_when_the_run_starts_and_ends_between_outputs() -> None:
    water("md", DETERMINISTIC_NPT | {"init_step": 3, "tinit": 7, "nsteps": 44, "nstvout": 15, "nstfout": 40})
    mdrun("-deffnm md")
    gmx_mdrun("-s md -deffnm gmx")

    assert layout("md.trr") == layout("gmx.trr")
    assert steps("md.xtc") == steps("gmx.xtc")
    assert logged_steps("md.log") == logged_steps("gmx.log")
    ours, theirs = energy("md.edr", "Temperature"), energy("gmx.edr", "Temperature")
    assert ours.times == pytest.approx(theirs.times)
    assert ours.average == pytest.approx(theirs.average, abs=0.1)
    assert ours.deviation == pytest.approx(theirs.deviation, abs=0.1)


def test_steepest_descent_writes_the_frames_of_gromacs() -> None:
    water("md", {"integrator": "steep", "nsteps": 12, "nstxout": 3, "nstfout": 4, "DispCorr": "EnerPres"})
    assert "in 13 steps" in mdrun("-deffnm md")
    assert "in 13 steps" in gmx_mdrun("-s md -deffnm gmx")

    assert layout("md.trr") == layout("gmx.trr")
    assert energy_names("md.edr") == energy_names("gmx.edr")
    ours, theirs = energy("md.edr", "Potential"), energy("gmx.edr", "Potential")
    assert list(ours.times) == list(theirs.times) == [int(step) for step in logged_steps("md.log")]
    assert ours.values == pytest.approx(theirs.values, rel=1e-4)


def test_a_trr_frame_holds_lambda() -> None:
    water("md", LAMBDA_STATES | {"nsteps": 0})
    mdrun("-deffnm md")
    assert re.search(r"lambda= *0\.4\b", gmx("dump -f md.trr"))


def test_extensions_count_in_any_letter_case() -> None:
    water()
    Path("md.tpr").rename("MD.TPR")
    names = "-s MD.TPR -c OUT.PDB -x OUT.Xtc -o OUT.TRR -e OUT.EDR -g OUT.LOG -cpo OUT.CPT"
    mdrun(f"{names} -nsteps 15")
    Path("OUT.Xtc").rename("OUT.xtc")
    mdrun(f"{names.replace('Xtc', 'xtc')} -cpi OUT.CPT -append")
    assert {path.suffix for path in Path().glob("OUT.*")} == {".PDB", ".xtc", ".TRR", ".EDR", ".LOG", ".CPT"}
    assert steps("OUT.xtc") == [0, 10, 20, 30, 40]
    assert "\nATOM" in Path("OUT.PDB").read_text()
    assert "writing .g96 files" in mdrun("-s MD.TPR -c OUT.G96", status=1)


def test_gromacs_tools_and_mdanalysis_read_every_file() -> None:
    water("md", DETERMINISTIC_NPT)
    mdrun("-deffnm md")

    for words in ("-f md.xtc", "-f md.trr", "-f md.cpt", "-e md.edr", "-f md.gro"):
        assert not re.search("warning|error|corrupt", gmx(f"check {words}"), re.IGNORECASE)
    gmx("trjconv -f md.xtc -o from_xtc.trr")
    gmx("trjconv -f md.cpt -o from_cpt.trr")
    last = frames("md.trr")[-1]
    assert largest_gap(frames("md.xtc")[-1], last) < 5.01e-4
    assert largest_gap(frames("from_xtc.trr")[-1], last) < 5.01e-4
    assert largest_gap(frames("from_cpt.trr")[-1], last) < 1e-6

    atoms = MDAnalysis.Universe("md.gro").atoms
    assert largest_gap(Frame(0, last.box, atoms.positions / 10), last) < 5.01e-4
    assert atoms.velocities / 10 == pytest.approx(last.velocities, abs=5.1e-5)
    molecules = atoms.positions.reshape(-1, 3, 3)
    assert np.linalg.norm(molecules[:, 1:] - molecules[:, :1], axis=2) == pytest.approx(1, abs=0.02)


def test_a_pdb_structure_has_the_columns_that_gromacs_writes() -> None:
    def atom_lines(name: str) -> list[str]:
        return [
            line[:66].rstrip() for line in Path(name).read_text().splitlines() if line.startswith(("ATOM", "CRYST"))
        ]

    water("md", {"nsteps": 0, "continuation": "yes", "gen_vel": "no"})
    mdrun("-deffnm md -c ours.pdb")
    gmx("trjconv -s md.tpr -f md.trr -pbc whole -o theirs.pdb", answer="System\n")
    assert atom_lines("ours.pdb") == atom_lines("theirs.pdb")


def test_xtc_is_no_larger_than_that_of_gromacs() -> None:
    water("md", {"nstxout": 10})
    mdrun("-deffnm md")
    gmx("trjconv -f md.trr -o gmx.xtc")
    assert size_of("md.xtc") <= size_of("gmx.xtc")


@pytest.mark.parametrize(("count", "precision"), [(9, 1000), (10, 1000), (300, 1e7)])
def test_xtc_of_a_group_reads_back_in_gromacs(count: int, precision: float) -> None:
    chosen = np.arange(count) * 2
    Path("index.ndx").write_text("[ some ]\n" + "\n".join(map(str, chosen + 1)) + "\n")
    water("md", {"nsteps": 0, "compressed_x_grps": "some", "compressed_x_precision": precision}, "-n index.ndx")
    mdrun("-deffnm md")

    gmx("trjconv -f md.xtc -o read.trr")
    full = frames("md.trr")[0]
    assert full.positions is not None
    assert largest_gap(frames("read.trr")[0], Frame(0, full.box, full.positions[chosen])) < 0.5 / precision + 5e-7


def test_xtc_overflow_stops_the_run_with_its_cause_and_writes_no_frame() -> None:
    water("md", {"compressed_x_precision": 2e9})
    message = mdrun("-deffnm md", status=1)
    assert re.search(r"cannot write step 0 to md.xtc: atom \d+ .* compressed-x-precision 2e\+09", message)
    assert "compressed-x-precision" in Path("md.log").read_text()
    assert size_of("md.xtc") == 0
    assert not Path("md.gro").exists()


@pytest.mark.parametrize("cause", [{"gen_temp": 3e6}, {"dt": 0.02}], ids=["at the start", "on the way"])
def test_a_blow_up_leaves_a_message_a_structure_and_the_old_checkpoint(cause: Settings) -> None:
    water("md", cause | {"verlet_buffer_tolerance": -1, "rlist": 0.9, "nsteps": 1000})
    Path("md.cpt").write_text("the last good checkpoint")

    message = mdrun("-deffnm md", status=1)
    assert re.search(r"at step \d+", message)
    assert re.search(r"atom \d+ \(\w+ of SOL \d+\)", message)
    (structure,) = Path().glob("md_blow_up_step*.gro")
    assert structure.name in message
    assert np.isfinite(MDAnalysis.Universe(str(structure)).atoms.positions).all()
    assert Path("md.cpt").read_text() == "the last good checkpoint"
    assert not Path("md.gro").exists()


def test_the_speed_in_the_log_covers_the_steps_after_the_reset() -> None:
    water()
    shown = mdrun("-deffnm md -resethway -v")
    log = Path("md.log").read_text()
    found = re.search(r"^ +Time: +\S+ +(\S+).*\n.*\nPerformance: +(\S+)", log, re.MULTILINE)
    assert found
    simulated_ns = 21 * 0.002e-3
    assert float(found[1]) == pytest.approx(simulated_ns / float(found[2]) * 86400, rel=2e-3, abs=1e-3)
    assert re.search(r"step 40, [\d.]+ ns/day, 00:00:00 left", shown)


def test_a_pdb_structure_has_the_chains_and_elements_that_editconf_gives() -> None:
    gmx(f"pdb2gmx -f {ROOT}/examples/peptide.pdb -ff amber99sb-ildn -water tip4p -o one.gro")
    gmx("genconf -f one.gro -nbox 1 1 2 -dist 0 0 0.5 -o two.gro")
    Path("topol.top").write_text(Path("topol.top").read_text() + "Protein_chain_A 1\n")
    gmx("editconf -f two.gro -box 4 -o two.gro")
    gmx("solvate -cp two.gro -cs tip4p.gro -maxsol 9 -p topol.top -o wet.gro")
    grompp("ions", "-c wet.gro", {})
    gmx("genion -s ions.tpr -p topol.top -np 1 -nn 1 -rmin 0.1 -o salt.gro", answer="SOL\n")
    grompp("md", "-c salt.gro", {"nsteps": 0})
    mdrun("-s md -c ours.pdb")
    gmx("editconf -f md.tpr -o theirs.pdb")
    ours, theirs = (
        [(line[:27], line[76:78].upper()) for line in Path(name).read_text().splitlines() if line.startswith("ATOM")]
        for name in ("ours.pdb", "theirs.pdb")
    )
    assert ours == theirs
    assert {start[21] for start, _ in ours} == {"A", "B", " "}
    assert {element.strip() for _, element in ours} == {"H", "C", "N", "O", "NA", "CL", ""}
