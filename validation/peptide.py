"""A capped peptide of 60 atoms, in Amber99SB-ILDN and TIP3P water."""

import runpy

from programs import ROOT, Lab, Settings


def solvated_peptides(lab: Lab, name: str, forces: Settings, side: float, copies: int = 1) -> str:
    """Returns grompp's flags for the minimised system, whose topology is NAME.top. The side of its cube is in nm."""
    lab.write("peptide.pdb", runpy.run_path(str(ROOT / "tests/data/build_peptide.py"))["peptide_pdb"]())
    lab.gmx("pdb2gmx -f peptide.pdb -ff amber99sb-ildn -water tip3p -o peptide.gro -p peptide.top")
    topology = (lab.folder / "peptide.top").read_text()
    lab.write(f"{name}.top", topology + "Protein_chain_A 1\n" * (copies - 1))
    lab.gmx(f"genconf -f peptide.gro -nbox 1 1 {copies} -dist 0 0 0.5 -o dry.gro")
    lab.gmx(f"editconf -f dry.gro -box {side} -o dry.gro")
    lab.gmx(f"solvate -cp dry.gro -cs spc216.gro -p {name}.top -o wet.gro")
    descent = {**forces, "integrator": "steep", "nsteps": 60}
    minimum = lab.grompp(f"{name}_minimum", descent, f"-c wet.gro -p {name}.top")
    return f"-c {lab.octomd.run(minimum).stem}.gro -p {name}.top"
