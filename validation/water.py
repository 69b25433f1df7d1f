"""SPC/E water with PME: drift, ensembles, thermodynamics, diffusion and structure."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import physical_validation as pv
from MDAnalysis.lib.formats.libmdaxdr import XTCFile
from programs import Lab
from sampling import BAR_NM3, BOLTZMANN, Array, drift, energies, equilibrated, over_blocks, relax
from scipy.spatial import KDTree
from table import Estimate, Output, Row, average_row, drift_row, theory_row

MOLECULES = 8 * 216
TEMPERATURE = 300
PRESSURES = {"ambient": 1, "compressed": 251}  # bar. The two distributions of the volume overlap well.
FRAME_SPACING = 4  # ps
TIME_STEP = 0.002

TOPOLOGY = """#include "amber99sb-ildn.ff/forcefield.itp"
#include "amber99sb-ildn.ff/spce.itp"
[ system ]
Water
[ molecules ]
SOL {}
"""
CONSTANT_ENERGY: dict[str, object] = {
    "dt": TIME_STEP,
    "coulombtype": "pme",
    "rcoulomb": 0.9,
    "rvdw": 0.9,
    "dispcorr": "enerpres",
    "gen-vel": "yes",
    "gen-temp": TEMPERATURE,
    "gen-seed": 1,
    "ld-seed": 1,
    "nstenergy": 100,
    "nstlog": 0,
}
THERMOSTAT: dict[str, object] = {"tcoupl": "v-rescale", "tc-grps": "System", "tau-t": 0.5, "ref-t": TEMPERATURE}
BAROSTAT: dict[str, object] = {"pcoupl": "c-rescale", "tau-p": 1, "compressibility": 4.5e-5}


def prepare(lab: Lab) -> None:
    lab.write("small.top", TOPOLOGY.format(216))
    small = CONSTANT_ENERGY | THERMOSTAT | {"nsteps": 2500, "tau-t": 0.1, "rcoulomb": 0.8, "rvdw": 0.8}
    lab.gmx("solvate -cs spc216.gro -box 1.86206 -o shipped.gro")
    relax(lab, "small", small, "-c shipped.gro -p small.top")
    lab.gmx("genconf -f small.gro -nbox 2 2 2 -o conf.gro")
    lab.write("topol.top", TOPOLOGY.format(MOLECULES))
    atoms = range(1, 3 * MOLECULES + 1)
    groups = {"System": atoms, "Oxygens": atoms[::3]}
    lab.write(
        "index.ndx", "".join(f"[ {name} ]\n" + "".join(f"{atom}\n" for atom in group) for name, group in groups.items())
    )

    lab.grompp("isolated", CONSTANT_ENERGY | {"nsteps": 150_000}, "")
    frames = {"nstxout-compressed": round(FRAME_SPACING / TIME_STEP), "compressed-x-grps": "Oxygens"}
    coupled = CONSTANT_ENERGY | THERMOSTAT | BAROSTAT
    lab.grompp("ambient", coupled | frames | {"ref-p": PRESSURES["ambient"], "nsteps": 450_000}, "-n index.ndx")
    lab.grompp("compressed", coupled | {"ref-p": PRESSURES["compressed"], "nsteps": 250_000, "ld-seed": 2}, "")


def average(term: str, output: Output) -> Estimate:
    return over_blocks(energies(output.edr("ambient"))[term])


def heat_of_vaporisation(output: Output) -> Estimate:
    """The gas of a rigid model is ideal, and has no potential energy."""
    terms = energies(output.edr("ambient"))
    return over_blocks(BOLTZMANN * TEMPERATURE - (terms["Potential"] + terms["pV"]) / MOLECULES)


def compressibility(output: Output) -> Estimate:
    volume = energies(output.edr("ambient"))["Volume"]
    return over_blocks(1e6 * BAR_NM3 * (volume - volume.mean()) ** 2 / (volume.mean() * BOLTZMANN * TEMPERATURE))


@cache
def oxygens(output: Output) -> Array:
    """Indexed by frame, atom and axis. An extra last atom holds the sides of the box."""
    with XTCFile(str(output.edr("ambient").with_suffix(".xtc"))) as frames:
        return equilibrated(np.array([np.vstack([frame.x, np.diag(frame.box)]) for frame in frames], dtype=float))


def diffusion(frames: Array) -> float:
    """In 1e-9 m²/s, from the mean square displacements over one and three frames. It is not corrected for the box."""
    hops, sides = np.diff(frames[:, :-1], axis=0), frames[1:, -1:]
    paths = np.cumsum(hops - sides * np.rint(hops / sides), axis=0)
    short, long = (((paths[lag:] - paths[:-lag]) ** 2).mean() for lag in (1, 3))
    return float(1e3 * (long - short) / (2 * 2 * FRAME_SPACING))


def radial_distribution(inner: float, outer: float, output: Output) -> Estimate:
    """The mean of g(r) in a shell."""
    values = []
    for frame in oxygens(output):
        sides = frame[-1]
        tree = KDTree(frame[:-1] % sides, boxsize=sides)
        pairs = len(tree.query_pairs(outer, output_type="ndarray")) - len(
            tree.query_pairs(inner, output_type="ndarray")
        )
        shell = 4 / 3 * np.pi * (outer**3 - inner**3)
        values.append(pairs / (MOLECULES * (MOLECULES - 1) / 2 * shell / sides.prod()))
    return over_blocks(np.array(values))


def simulation_data(output: Output, name: str) -> pv.data.SimulationData:
    terms = energies(output.edr(name))
    return pv.data.SimulationData(
        units=pv.data.UnitData.units("GROMACS"),
        system=pv.data.SystemData(
            natoms=3 * MOLECULES, nconstraints=3 * MOLECULES, ndof_reduction_tra=3, ndof_reduction_rot=0
        ),
        ensemble=pv.data.EnsembleData("NPT", natoms=3 * MOLECULES, pressure=PRESSURES[name], temperature=TEMPERATURE),
        observables=pv.data.ObservableData(kinetic_energy=terms["Kinetic En."], volume=terms["Volume"]),
    )


def kinetic_moment(moment: int, output: Output) -> float:
    return float(
        pv.kinetic_energy.distribution(simulation_data(output, "ambient"), verbosity=0, bootstrap_seed=1)[moment]
    )


def volume_distribution(output: Output) -> float:
    return float(pv.ensemble.check(*(simulation_data(output, name) for name in PRESSURES), verbosity=0)[0])


def analyse(folder: Path) -> list[Row]:
    shells = {"first peak": (0.27, 0.28), "first minimum": (0.32, 0.35), "second peak": (0.43, 0.47)}
    return [
        drift_row(
            "Water: drift at constant energy",
            folder,
            lambda output: drift(output.edr("isolated"), "Total Energy", 3 * MOLECULES),
        ),
        average_row("Temperature, K", folder, partial(average, "Temperature")),
        average_row("Density, kg/m³", folder, partial(average, "Density")),
        average_row("Heat of vaporisation, kJ/mol", folder, heat_of_vaporisation),
        average_row("Compressibility from fluctuations, 10⁻⁶/bar", folder, compressibility),
        average_row("Diffusion, 10⁻⁹ m²/s", folder, lambda output: over_blocks(oxygens(output), diffusion)),
        *(
            average_row(
                f"O-O distribution, {name} ({inner} to {outer} nm)", folder, partial(radial_distribution, inner, outer)
            )
            for name, (inner, outer) in shells.items()
        ),
        theory_row("Mean of the kinetic energy", folder, partial(kinetic_moment, 0)),
        theory_row("Width of the kinetic energy", folder, partial(kinetic_moment, 1)),
        theory_row("Ratio of the volume's distributions at two pressures", folder, volume_distribution),
    ]
