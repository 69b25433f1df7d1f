#!/usr/bin/env python3
"""Remakes examples/demo.tpr and the files in tests/data with the `gmx` on the PATH (GROMACS 2026).

Its argument is the `gmx` of GROMACS 2019, for an input in an old format.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from build_peptide import peptide_pdb

DATA = Path(__file__).resolve().parent
EXAMPLES = DATA.parents[1] / "examples"
WATER_TOPOLOGY = """#include "amber99sb-ildn.ff/forcefield.itp"
#include "amber99sb-ildn.ff/spce.itp"
[ system ]
Water
[ molecules ]
SOL 216
"""
RING_TOPOLOGY = """[ defaults ]
1 2
[ atomtypes ]
SC 45 0 A 0.43 2.625
[ moleculetype ]
Ring 1
[ atoms ]
1 SC 1 RING R1 1 0
2 SC 1 RING R2 2 0
3 SC 1 RING R3 3 0
[ constraints ]
1 2 1 0.27
2 3 1 0.27
1 3 1 0.27
[ system ]
Rings like Martini's benzene
[ molecules ]
Ring 125
"""
RING = """Ring
3
    1RING    R1    1   0.000   0.000   0.000
    1RING    R2    2   0.270   0.000   0.000
    1RING    R3    3   0.135   0.234   0.000
0.7 0.7 0.55
"""
DISPERSION_CASES = {
    "shift": {},
    "none": {"vdw-modifier": "none", "DispCorr": "AllEnerPres"},
    "energy-only": {"DispCorr": "AllEner"},
    "force-switch": {"vdw-modifier": "force-switch", "rvdw-switch": "0.7", "DispCorr": "AllEnerPres"},
    "potential-switch": {"vdw-modifier": "potential-switch", "rvdw-switch": "0.7"},
    "mesh-geometric": {"vdwtype": "PME"},
    "mesh-lorentz-berthelot": {"vdwtype": "PME", "lj-pme-comb-rule": "Lorentz-Berthelot", "DispCorr": "AllEnerPres"},
}


def settings(mdp: Path) -> dict[str, str]:
    return dict(re.findall(r"^([\w-]+) *= *(.*)$", mdp.read_text(), flags=re.MULTILINE))


class Workshop:
    """A folder in which gmx runs."""

    def __init__(self, folder: Path, program: str = "gmx") -> None:
        self.folder = folder
        self.program = program

    def gmx(self, command: str, answers: str = "") -> str:
        done = subprocess.run(
            [self.program, "-quiet", "-nobackup", *command.split()],
            cwd=self.folder,
            input=answers,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise RuntimeError(f"gmx {command} failed:\n{done.stderr}")
        return done.stdout

    def grompp(self, name: str, options: dict[str, str], inputs: str) -> None:
        (self.folder / f"{name}.mdp").write_text("".join(f"{key} = {value}\n" for key, value in options.items()))
        self.gmx(f"grompp -f {name}.mdp -o {name}.tpr {inputs}")

    def mdrun(self, name: str, flags: str = "") -> None:
        self.gmx(f"mdrun -nt 1 -reprod -deffnm {name} {flags}")

    def first_energies(self, name: str) -> dict[str, str]:
        frame = self.gmx(f"dump -e {name}.edr").split("Component")[1]
        return dict(re.findall(r"^ *(\S.*?)  +(-?\d\.\d+e[+-]\d+)", frame, flags=re.MULTILINE))

    def write_index(self, structure: str) -> None:
        """The default groups, and Residue1 to Residue7."""
        self.gmx(
            f"make_ndx -f {structure} -o index.ndx",
            "".join(f"ri {number}\n" for number in range(1, 8)) + "q\n",
        )
        index = self.folder / "index.ndx"
        index.write_text(index.read_text().replace("[ r_", "[ Residue"))

    def make_water(self) -> str:
        """Returns grompp's inputs for a box of 216 waters."""
        (self.folder / "water.top").write_text(WATER_TOPOLOGY)
        self.gmx("solvate -cs spc216.gro -box 1.86206 -scale 0.01 -radius 0.001 -o water.gro")
        self.write_index("water.gro")
        return "-c water.gro -p water.top -n index.ndx -maxwarn 10"

    def make_rings(self) -> str:
        """Returns grompp's inputs for a lattice of constrained triangles."""
        (self.folder / "rings.top").write_text(RING_TOPOLOGY)
        (self.folder / "ring.gro").write_text(RING)
        self.gmx("genconf -f ring.gro -nbox 5 5 5 -o rings.gro")
        return "-c rings.gro -p rings.top"

    def make_dry_peptide(self) -> str:
        """Returns grompp's inputs for the peptide alone."""
        (self.folder / "peptide.pdb").write_text(peptide_pdb())
        self.gmx("pdb2gmx -f peptide.pdb -ff amber99sb-ildn -water tip3p -o peptide.gro")
        self.gmx("editconf -f peptide.gro -box 2.6 -c -o boxed.gro")
        return "-c boxed.gro -p topol.top"

    def make_peptide(self) -> str:
        """Returns grompp's inputs for the peptide in equilibrated salt water. It follows make_dry_peptide."""
        self.gmx("solvate -cp boxed.gro -p topol.top -o wet.gro")
        minimise = {"integrator": "steep", "nsteps": "200", "coulombtype": "PME"}
        self.grompp("wet", minimise, "-c wet.gro")
        self.gmx("genion -s wet.tpr -p topol.top -np 1 -nn 1 -seed 1 -o salty.gro", "SOL\n")
        self.grompp("minimised", minimise, "-c salty.gro")
        self.mdrun("minimised")
        start = {
            "continuation": "no",
            "gen-vel": "yes",
            "gen-seed": "1",
            "tau-t": "0.1",
            "tau-p": "1",
            "nsteps": "5000",
        }
        self.grompp("warm", settings(EXAMPLES / "demo.mdp") | start, "-c minimised.gro")
        self.mdrun("warm")
        self.write_index("warm.gro")
        return "-c warm.gro -p topol.top -n index.ndx"

    def bundle(self, mdp: Path, inputs: str, *, record: bool = False) -> None:
        """Puts the .tpr beside `mdp`, and with `record` GROMACS's energies at step 0."""
        self.grompp(mdp.stem, settings(mdp), inputs)
        shutil.copy(self.folder / f"{mdp.stem}.tpr", mdp.parent)
        if record:
            self.mdrun(mdp.stem, "-nsteps 10")
            write_values(DATA / f"{mdp.stem}.energies", self.first_energies(mdp.stem))


def write_values(path: Path, values: dict[str, str]) -> None:
    path.write_text("".join(f"{name}\t{value}\n" for name, value in values.items()))


def record_dispersion(shop: Workshop, peptide: str) -> None:
    values: dict[str, str] = {}
    for case, options in DISPERSION_CASES.items():
        shop.grompp("dispersion", settings(EXAMPLES / "demo.mdp") | options | {"nsteps": "0"}, peptide)
        shop.mdrun("dispersion")
        energies = shop.first_energies("dispersion")
        values |= {f"{case}: {term}": energies[term] for term in ("Disper. corr.", "Pres. DC")}
    write_values(DATA / "dispersion.energies", values)


def record_constraint_errors(shop: Workshop) -> None:
    means: dict[str, str] = {}
    for name, inputs in {"rings": shop.make_rings(), "all_bonds": shop.make_dry_peptide()}.items():
        shop.bundle(DATA / f"{name}.mdp", inputs)
        shop.mdrun(name)
        means[name] = re.findall(r"^Constr. rmsd +(\S+)", shop.gmx(f"energy -f {name}.edr", "Constr.-rmsd\n"), re.M)[0]
    write_values(DATA / "constraints.energies", means)


def bundle_old_water(old: Workshop, water: str) -> None:
    old.grompp("water_2019", settings(DATA / "water.mdp"), water)
    shutil.copy(old.folder / "water_2019.tpr", DATA)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(Path(folder))
        water = shop.make_water()
        shop.bundle(DATA / "water.mdp", water)
        bundle_old_water(Workshop(shop.folder, sys.argv[1]), water)
        shop.bundle(DATA / "refused.mdp", water)
        shop.bundle(DATA / "expanded.mdp", water)
        shop.gmx("editconf -f water.gro -box 1.86206 1.86206 2.3 -c -o slab.gro")
        shop.bundle(DATA / "walls.mdp", "-c slab.gro -p water.top -maxwarn 1", record=True)

        record_constraint_errors(shop)
        peptide = shop.make_peptide()
        shop.bundle(EXAMPLES / "demo.mdp", peptide, record=True)
        record_dispersion(shop, peptide)
        shop.bundle(DATA / "pull.mdp", f"{peptide} -maxwarn 1", record=True)
        for suffix in ("pullx", "pullf"):
            lines = (shop.folder / f"pull_{suffix}.xvg").read_text().splitlines(keepends=True)
            (DATA / f"{suffix}.xvg").write_text("".join(line for line in lines if not line.startswith("#")))


if __name__ == "__main__":
    main()
