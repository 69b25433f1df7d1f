"""A whole script, in which only the word gmx before mdrun has changed."""

import signal
from pathlib import Path

import MDAnalysis
import numpy as np
import pytest
from systems import BAROSTAT, THERMOSTAT, Settings, grompp, write_alanines
from tools import Array, checkpoint_step, energy, gmx, mdrun, mdrun_in_background, size_of, steps, wait_until


def peptide_positions(name: str) -> Array:
    return np.asarray(MDAnalysis.Universe(name).select_atoms("protein and not name H*").positions / 10)


def test_a_peptide_from_pdb2gmx_to_analysis() -> None:
    write_alanines("peptide.pdb", 3)
    gmx("pdb2gmx -f peptide.pdb -o peptide.gro -ff amber99sb-ildn -water tip3p -ignh")
    gmx("editconf -f peptide.gro -o boxed.gro -bt dodecahedron -box 2.5 -c")
    gmx("solvate -cp boxed.gro -o solvated.gro -p topol.top")

    grompp("em", "-c solvated.gro", {"integrator": "steep", "emtol": 1000, "nsteps": 500, "nstenergy": 1})
    assert "converged to Fmax < 1000" in mdrun("-v -deffnm em")
    potential = energy("em.edr", "Potential").values
    assert (np.diff(potential) < 0).all()

    groups: Settings = {"tc_grps": "Protein Non-Protein", "tau_t": "0.1 0.1", "ref_t": "300 300"}
    nvt = THERMOSTAT | groups | {"nsteps": 300, "nstcalcenergy": 10}
    npt = nvt | BAROSTAT | {"continuation": "yes"}
    restrained: Settings = {"define": "-DPOSRES", "refcoord_scaling": "com"}
    grompp("nvt", "-c em.gro -r em.gro", nvt | restrained | {"gen_vel": "yes", "gen_temp": 300})
    mdrun("-deffnm nvt")
    grompp("npt", "-c nvt.gro -r nvt.gro -t nvt.cpt", npt | restrained | {"nsteps": 100})
    mdrun("-deffnm npt -ntmpi 1 -pme cpu")
    assert energy("npt.edr", "Position-Rest.").average > 0
    assert np.linalg.norm(peptide_positions("npt.gro") - peptide_positions("em.gro"), axis=1).max() < 0.25

    grompp("md", "-c npt.gro -t npt.cpt", npt | {"compressed_x_grps": "Protein"})
    with mdrun_in_background("-deffnm md -cpi -nsteps -1") as process:
        wait_until(lambda: size_of("md.xtc") > 0, process)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 1
    assert not Path("md.gro").exists()
    last = (checkpoint_step("md.cpt") // 20 + 10) * 20
    gmx(f"convert-tpr -s md.tpr -o longer.tpr -nsteps {last}")
    mdrun("-deffnm md -s longer -cpi -nsteps 77")
    mdrun("-deffnm md -s longer -cpi -maxh 24")

    assert steps("md.xtc") == list(range(0, last + 1, 10))
    assert energy("md.edr", "Temperature").average == pytest.approx(300, abs=20)
    assert energy("md.edr", "Density").average == pytest.approx(960, abs=80)
    gmx("trjconv -s md.tpr -f md.xtc -o whole.xtc -pbc whole", answer="Protein\n")
    universe = MDAnalysis.Universe("peptide.gro", "whole.xtc")
    alpha_carbons = universe.select_atoms("name CA")
    for _ in universe.trajectory:
        assert np.linalg.norm(np.diff(alpha_carbons.positions, axis=0), axis=1) == pytest.approx(3.85, abs=0.3)
