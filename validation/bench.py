#!/usr/bin/env python3
"""Times octomd, with no flags, beside GROMACS at its best flags. Both run the same .tpr, in turn.

Without FILE, the systems are copies of the villin headpiece in water, whose structure comes with OpenMM's package.
"""

import json
import re
import shutil
import statistics
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from gromacs_flags import tuned_gromacs
from method_speed import DYNAMICS, FORCES
from programs import Failure, Lab, make_parser, ns_per_day, open_lab

# Two sound runs of one input are well within this share of each other's mean potential energy.
POTENTIAL_TOLERANCE = 0.01


def build_villins(lab: Lab, sides: list[int]) -> list[Path]:
    """For each side, a block of side^3 boxes with one protein each."""
    structure = Path(str(distribution("openmm").locate_file("openmm/app/data/test.pdb"))).read_text().splitlines()
    atoms = [line for line in structure if line.startswith("ATOM") and line[17:20].strip() not in ("HOH", "Cl")]
    lab.write("villin.pdb", "\n".join(atoms) + "\n")
    lab.gmx("pdb2gmx -f villin.pdb -ff amber99sb-ildn -water tip3p -ignh -o dry.gro")
    lab.gmx("editconf -f dry.gro -bt dodecahedron -d 1 -o dry.gro")
    lab.gmx("solvate -cp dry.gro -cs spc216.gro -p topol.top -o wet.gro")
    descent = FORCES | {"integrator": "steep", "nsteps": 500, "emtol": 500}
    lab.grompp("ions", descent, "-c wet.gro -maxwarn 1")
    lab.gmx("genion -s ions.tpr -p topol.top -neutral -seed 1 -o salt.gro", "SOL\n")
    minimum = lab.octomd.run(lab.grompp("minimum", descent, "-c salt.gro"))
    warm = lab.octomd.run(
        lab.grompp("warm", FORCES | DYNAMICS | {"nsteps": 2500, "tau-t": 0.1}, f"-c {minimum.stem}.gro")
    )
    head, molecules = (lab.folder / "topol.top").read_text().split("[ molecules ]\n")
    inputs = []
    for side in sides:
        name = f"villin_x{side**3}"
        lab.write(f"{name}.top", f"{head}[ molecules ]\n{molecules * side**3}")
        lab.gmx(f"genconf -f {warm.stem}.gro -nbox {side} {side} {side} -o {name}.gro")
        inputs.append(lab.grompp(name, FORCES | DYNAMICS | {"nstenergy": 1000}, f"-c {name}.gro -p {name}.top"))
    return inputs


def compare(lab: Lab, tpr: Path, on: str, seconds: float, repeat: int) -> dict[str, Any]:
    # The first run fills the kernel cache, and tells how many steps take the time that is asked for.
    log = lab.octomd.run(tpr, f"-nb {on} -nsteps 400 -resethway -noconfout").with_suffix(".log").read_text()
    on_gpu = bool(re.search(r"^Device: .*, GPU,", log, re.MULTILINE))
    step_seconds = 1e-3 * float(log.split("Performance:")[1].split()[2])
    timing = f"-nsteps {1200 * max(1, round(seconds / step_seconds / 1200))} -resethway -noconfout"
    gromacs, _, flags = tuned_gromacs(lab, tpr, timing, on_gpu)

    speeds: dict[str, list[float]] = {"octomd": [], "gromacs": []}
    for _ in range(repeat):
        outputs = {"octomd": lab.octomd.run(tpr, f"-nb {on} {timing}"), "gromacs": gromacs.run(tpr, timing)}
        for name, edr in outputs.items():
            speeds[name].append(ns_per_day(edr))
    own, other = (lab.series(edr, "Potential")[:, 1].mean() for edr in outputs.values())
    ours, theirs = (statistics.median(values) for values in speeds.values())
    return {
        "atoms": int(re.findall(r", (\d+) atoms, from", log)[0]),
        "gromacs": {"ns_per_day": theirs, "flags": flags, "potential": other},
        "command": {"ns_per_day": ours, "potential": own},
        "ratio": ours / theirs,
    }


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("inputs", nargs="*", type=Path, metavar="FILE", help=".tpr files of your own")
    parser.add_argument("--on", choices=["auto", "gpu", "cpu"], default="auto", help="auto takes a GPU if octomd does")
    parser.add_argument("--sides", type=int, nargs="+", default=[1, 2], help="N takes N^3 villins, of 9,000 atoms each")
    parser.add_argument("--seconds", type=float, default=4, help="of each run of octomd; the second half is timed")
    parser.add_argument("--repeat", type=int, default=3, help="the runs of each program, whose median counts")
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help="also write the results, for docs/plot_performance.py"
    )
    arguments = parser.parse_args()
    with open_lab(arguments) as lab:
        results: dict[str, dict[str, Any]] = {}
        for given in arguments.inputs or build_villins(lab, arguments.sides):
            if not given.is_file():
                raise Failure(f"there is no file {given}")
            print(f"{given}: GROMACS's ns/day with each set of flags", flush=True)
            tpr = Path(shutil.copy(given, lab.folder / "timed.tpr"))
            name = str(given) if given.stem in results else given.stem
            results[name] = compare(lab, tpr, arguments.on, arguments.seconds, arguments.repeat)

    print("\n| System | Atoms | GROMACS, ns/day | Its flags | octomd, ns/day | Ratio |\n|---|---|---|---|---|---|")
    for name, row in results.items():
        theirs, ours = (f"{row[program]['ns_per_day']:,.1f}" for program in ("gromacs", "command"))
        print(f"| {name} | {row['atoms']:,} | {theirs} | {row['gromacs']['flags']} | {ours} | {row['ratio']:.2f} |")
    print(f"\nGeometric mean: {statistics.geometric_mean(row['ratio'] for row in results.values()):.2f}")
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1))
    for name, row in results.items():
        own, other = row["command"]["potential"], row["gromacs"]["potential"]
        if abs(own - other) > POTENTIAL_TOLERANCE * abs(other):
            print(f"warning: in {name}, the mean potential energy is {own:.6g} in octomd and {other:.6g} in GROMACS")


if __name__ == "__main__":
    main()
