"""Systems that are built in code, beside the same ones from grompp, and beside sums over all pairs."""

import importlib
import itertools
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from systems import BAROSTAT, DEFAULTS, DETERMINISTIC_NPT, THERMOSTAT, grompp, water
from tools import checkpoint_step, energy, gmx, run

ROOT = Path(__file__).resolve().parents[1]
COULOMB = 138.935458
octomd = None


@pytest.fixture(scope="module", autouse=True)
def _package(prefix):
    globals()["octomd"] = importlib.import_module("octomd")


def start(source, backend="cpu"):
    return octomd.Simulation(source, backend=backend, tunepme=False)


def everything(simulation):
    return simulation.frame(octomd.Fields.ENERGIES | octomd.Fields.FORCES | octomd.Fields.POSITIONS)


def assert_alike(ours, theirs, tolerance=1e-5):
    for name in ours.energies | theirs.energies:
        wanted = pytest.approx(theirs.energies.get(name, 0), rel=10 * tolerance, abs=2e3 * tolerance)
        assert ours.energies.get(name, 0) == wanted, name
    assert ours.forces == pytest.approx(theirs.forces, abs=tolerance * np.abs(theirs.forces).max())
    assert ours.box == pytest.approx(theirs.box, abs=1e-5)


# The kind, its section and function in a topology, the atoms from 1, and the parameters.
TERMS = [
    ("bond", "bonds", 1, "1 2", "0.2 900"),
    ("g96-bond", "bonds", 2, "2 3", "0.2 9000"),
    ("morse", "bonds", 3, "3 4", "0.2 90 9"),
    ("cubic-bond", "bonds", 4, "4 5", "0.2 900 2"),
    ("connection", "bonds", 5, "5 6", ""),
    ("fene-bond", "bonds", 7, "6 7", "0.9 90"),
    ("harmonic-potential", "bonds", 6, "1 8", "0.3 90"),
    ("restraint-bond", "bonds", 10, "2 8", "0.1 0.2 0.3 90"),
    ("constraint", "constraints", 1, "7 8", "0.25"),
    ("constraint-unconnected", "constraints", 2, "1 3", "0.4"),
    ("pair", "pairs", 1, "1 4", "0.002 2e-6"),
    ("pair-with-charges", "pairs", 2, "2 5", "0.002 2e-6 0.3 -0.4 0.8", "0.8 0.3 -0.4 0.002 2e-6"),
    ("pair-nonbonded", "pairs_nb", 1, "3 6", "0.002 2e-6 0.3 -0.4", "0.3 -0.4 0.002 2e-6"),
    ("angle", "angles", 1, "1 2 3", "100 90"),
    ("g96-angle", "angles", 2, "2 3 4", "90 80"),
    ("cross-bond-bond", "angles", 3, "3 4 5", "0.1 0.2 900"),
    ("cross-bond-angle", "angles", 4, "4 5 6", "0.1 0.2 0.3 900"),
    ("urey-bradley", "angles", 5, "5 6 7", "100 90 0.3 900"),
    ("quartic-angle", "angles", 6, "6 7 8", "100 1 2 3 4 5"),
    ("linear-angle", "angles", 9, "1 3 5", "0.4 900"),
    ("restricted-angle", "angles", 10, "2 3 5", "100 9"),
    ("proper-dihedral", "dihedrals", 9, "1 2 3 4", "20 9 3"),
    ("improper-dihedral", "dihedrals", 2, "2 3 4 5", "20 9"),
    ("ryckaert-bellemans", "dihedrals", 3, "3 4 5 6", "1 2 3 4 5 6"),
    ("periodic-improper", "dihedrals", 4, "4 5 6 7", "30 9 2"),
    ("fourier-dihedral", "dihedrals", 5, "5 6 7 8", "1 2 3 5"),
    ("restricted-dihedral", "dihedrals", 10, "1 2 3 4", "100 9"),
    ("bending-torsion", "dihedrals", 11, "2 3 4 5", "2 1 2 3 4 5"),
    ("cmap", "cmap", 1, "1 2 3 4 5", "0", ""),
    *(("position-restraint", "position_restraints", 1, atom, f"X 10 20 3{atom}") for atom in "1345678"),
    ("flat-bottom-restraint", "position_restraints", 2, "2", "X 1 0.05 90"),
    ("distance-restraint", "distance_restraints", 1, "1 7", "0 0.2 0.9 1 0 1", "0 1 0 0.2 0.9 1"),
    ("distance-restraint", "distance_restraints", 1, "1 6", "0 0.2 0.9 1 0 1", "0 1 0 0.2 0.9 1"),
    ("angle-restraint", "angle_restraints", 1, "1 2 2 8", "40 9 1"),
    ("angle-restraint-z", "angle_restraints_z", 1, "1 2", "40 9 1"),
    ("dihedral-restraint", "dihedral_restraints", 1, "1 3 6 8", "170 5 9"),
    ("site-1", "virtual_sites1", 1, "9 1", ""),
    ("site-2", "virtual_sites2", 1, "10 1 2", "0.3"),
    ("site-2fd", "virtual_sites2", 2, "11 2 3", "0.1"),
    ("site-3", "virtual_sites3", 1, "12 1 2 3", "0.3 0.4"),
    ("site-3fd", "virtual_sites3", 2, "13 2 3 4", "0.3 0.1"),
    ("site-3fad", "virtual_sites3", 3, "14 3 4 5", "110 0.1"),
    ("site-3out", "virtual_sites3", 4, "15 4 5 6", "0.3 0.4 2"),
    ("site-4fdn", "virtual_sites4", 2, "16 5 6 7 8", "0.9 1.1 0.1"),
]


@pytest.mark.parametrize("scaling", ["no", "all", "com"])
def test_every_interaction_is_that_of_grompp(scaling):
    turns = np.arange(17) * 1.7
    positions = np.round(np.column_stack([np.cos(turns), np.sin(turns), turns * 0.6]) * 0.14 + 1, 3)
    references = positions + [0.1, -0.05, 0.07]
    masses, charges = [12, 14] * 4 + [0] * 9, [0.2, -0.2] * 4 + [0] * 9
    cmap = np.round(np.random.default_rng(1).normal(size=(24, 24)), 3)
    text = "[ defaults ]\n1 1 no 1 0.5\n[ atomtypes ]\nC 12 0 A 0.002 2e-6\nV 0 0 V 0 0\n"
    text += f"[ cmaptypes ]\nC C C C C 1 24 24 {' '.join(map(str, cmap.ravel()))}\n[ moleculetype ]\nM 2\n[ atoms ]\n"
    for k in range(17):
        text += f"{k + 1} {'C' if k < 8 else 'V'} 1 M A {k + 1} {charges[k]} {masses[k]}\n"
    tables = {"c6": [[0.002, 0], [0, 0]], "c12": [[2e-6, 0], [0, 0]]}
    system = octomd.System(masses, charges=charges, lj_types=[0] * 8 + [1] * 9, **tables)
    system.add_cmap(cmap)
    for kind, section, function, atoms, parameters, *in_topology in TERMS:
        text += f"[ {section} ]\n{atoms} {function} {[*in_topology, parameters][0].replace('X', '')}\n"
        indices = [int(atom) - 1 for atom in atoms.split()]
        values = parameters.replace("X", " ".join(map(str, references[indices[0]])))
        system.add(kind, indices, [float(value) for value in values.split()])
    text += "[ virtual_sitesn ]\n17 3 1 1 4 2 7 5\n[ exclusions ]\n1 5\n"
    system.add("site-n", [[16, 0], [16, 3], [16, 6]], [[1], [2], [5]])
    system.exclude([0, 4])
    # A force on each site shows where it is.
    for site in range(8, 17):
        text += f"[ bonds ]\n{site + 1} 8 6 0.1 90\n"
        system.add("harmonic-potential", [site, 7], [0.1, 90])
    Path("topol.top").write_text(text + "[ system ]\nS\n[ molecules ]\nM 1\n")
    for name, places in (("conf", positions), ("references", references)):
        lines = [f"    1M        A{k:5}{x:8.3f}{y:8.3f}{z:8.3f}\n" for k, (x, y, z) in enumerate(places, 1)]
        Path(f"{name}.gro").write_text("".join(["S\n17\n", *lines, "4 4 4 0 0 1 0 1 -1\n"]))
    settings = {"coulombtype": "reaction-field", "constraints": "none", "disre": "simple", "refcoord_scaling": scaling}
    grompp("md", "-r references.gro", settings)

    box = np.array([[4, 0, 0], [1, 4, 0], [1, -1, 4]])
    built = octomd.Input.from_system(system, positions, box=box, nrexcl=2, fudgeQQ=0.5, **DEFAULTS | settings)
    ours, theirs = start(built), start(octomd.Input("md.tpr"))
    for simulation in (ours, theirs):
        simulation.set_box(box * 1.05)
    assert len(everything(ours).energies) > 45
    assert_alike(everything(ours), everything(theirs))


def built_water(settings):
    """The same input from grompp, and from code with constraints in place of SETTLE."""
    groups = {"System": range(648), "A": range(300), "B": range(300, 648), "First": range(3), "Last": range(645, 648)}
    lines = (f"[ {name} ]\n" + "".join(f"{atom + 1}\n" for atom in atoms) for name, atoms in groups.items())
    Path("index.ndx").write_text("".join(lines))
    settings = {"fourier_nx": 16, "fourier_ny": 16, "fourier_nz": 16} | settings
    water(settings=settings, words="-n index.ndx")
    theirs = start(octomd.Input("md.tpr"))
    dump = gmx("dump -s md.tpr")
    x, v = (np.array([row.split(",") for row in re.findall(rf" {k}\[ *\d+\]={{(.*)}}", dump)], float) for k in "xv")

    system = octomd.System(
        [15.9994, 1.008, 1.008] * 216,
        charges=[-0.8476, 0.4238, 0.4238] * 216,
        lj_types=[0, 1, 1] * 216,
        sigma=[0.316557, 0],
        epsilon=[0.650629, 0],
    )
    system.set_names(["OW", "HW1", "HW2"] * 216, "SOL", np.arange(648) // 3 + 1)
    oxygens = np.arange(0, 648, 3)[:, None]
    for pair, length in (([0, 1], 0.1), ([0, 2], 0.1), ([1, 2], 0.1633)):
        system.add("bond", oxygens + pair, [length, 1e5])
    for name, atoms in list(groups.items())[1:]:
        system.add_group(name, atoms)
    return start(octomd.Input.from_system(system, x, velocities=v, box=[1.86206] * 3, **DEFAULTS | settings)), theirs


TWO_BATHS = {"tc_grps": "A B", "tau_t": "0.1 0.3", "ref_t": "300 320", "nsttcouple": -1}


@pytest.mark.parametrize(
    "settings",
    [
        DETERMINISTIC_NPT | {"nsttcouple": -1, "nstpcouple": -1, "tau_t": 0.3, "tau_p": 0.9, "dispcorr": "enerpres"},
        THERMOSTAT | BAROSTAT | {"tcoupl": "berendsen", "tau_t": 0.1, "tau_p": 0.2, "nstpcouple": -1},
        THERMOSTAT | TWO_BATHS | {"freezegrps": "First", "freezedim": "Y Y Y", "comm_grps": "A B", "energygrps": "A"},
        THERMOSTAT | {"integrator": "md-vv", "tcoupl": "nose-hoover", "acc_grps": "A", "accelerate": "1 2 3"},
        THERMOSTAT | {"annealing": "single", "annealing_npoints": 2, "annealing_time": "0 1", "annealing_temp": "9 90"},
        {"mts": "yes", "nstcalcenergy": 10, "electric_field_x": "1 0 0 0", "vdwtype": "pme"},
        {"pull": "yes", "pull_ngroups": 2, "pull_group1_name": "First", "pull_group2_name": "Last"}
        | {"pull_coord1_groups": "1 2", "pull_coord1_start": "yes", "pull_coord1_init": 0.1, "pull_coord1_k": 900}
        | {"pull_coord1_dim": "N Y N"},
    ],
)
def test_water_follows_the_path_of_grompps(settings):
    ours, theirs = built_water(settings)
    for simulation in (ours, theirs):
        simulation.run(30)
    assert_alike(everything(ours), everything(theirs), 3e-4)
    assert everything(ours).energies["Temperature"] == pytest.approx(everything(theirs).energies["Temperature"], 1e-4)


def test_gromacs_reads_its_files():
    ours, _ = built_water(THERMOSTAT)
    ours.write_files("built")
    ours.run(20)
    ours.finish_files()
    assert checkpoint_step("built.cpt") == 20
    assert energy("built.edr", "Temperature").values == pytest.approx([300, 300], abs=50)
    assert Path("built.gro").read_text().splitlines()[5].startswith("    2SOL     OW    4")


def all_pairs(positions, charges, cutoff):
    """The energy and the forces of unshifted Coulomb and Lennard-Jones terms."""
    d = positions[:, None].astype(float) - positions[None]
    r = np.linalg.norm(d, axis=2) + np.diag(np.full(len(d), np.inf))
    inverse = np.where(r < cutoff, 1 / r, 0)
    coulomb, s6 = COULOMB * np.outer(charges, charges) * inverse, (0.3 * inverse) ** 6
    forces = ((coulomb + 2 * (12 * s6 * s6 - 6 * s6)) * inverse**2)[:, :, None] * d
    return (coulomb + 2 * (s6 * s6 - s6)).sum() / 2, forces.sum(axis=1)


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
@pytest.mark.parametrize("cutoff", [0, 1.1])
def test_with_no_box_a_drop_that_evaporates_and_drifts_has_every_pair(backend, cutoff):
    cells = np.array(list(itertools.product(range(16), range(6), range(6))))
    random = np.random.default_rng(2)
    positions = cells * 0.36 + random.uniform(-0.01, 0.01, cells.shape) - [3, -2, 1]
    charges = 0.2 * (-1.0) ** cells.sum(axis=1)
    system = octomd.System(np.full(len(cells), 20), charges=charges, sigma=0.3, epsilon=0.5)
    velocities = random.normal(0, 0.6, cells.shape) + [-1, 1, 0]
    plain = {"coulomb_modifier": "none", "vdw_modifier": "none", "comm_mode": "none"}
    source = octomd.Input.from_system(system, positions, velocities=velocities, dt=0.005, rcoulomb=cutoff, **plain)
    simulation, seen = start(source, backend), []
    simulation.every(190, octomd.Fields.ENERGIES | octomd.Fields.FORCES | octomd.Fields.POSITIONS, seen.append)
    simulation.run(600)
    for frame in seen:
        potential, forces = all_pairs(frame.positions, charges, cutoff or np.inf)
        assert frame.energies["Potential"] == pytest.approx(potential, rel=1e-5, abs=0.02)
        assert frame.forces == pytest.approx(forces, abs=0.02, rel=1e-4)
    drift = velocities.mean(axis=0) * seen[-1].time
    assert seen[-1].positions.mean(axis=0) == pytest.approx(positions.mean(axis=0) + drift, abs=1e-3)
    assert np.ptp(seen[-1].positions[:, 2]) > 4.4


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_one_particle_swings_in_a_well(backend):
    system = octomd.System([4])
    system.add("position-restraint", [0], [-5, 0, 0, 100, 100, 100])
    simulation = start(octomd.Input.from_system(system, [[-2, 0, 0]], integrator="md-vv", comm_mode="none"), backend)
    simulation.run(500)
    frame = everything(simulation)
    assert frame.positions[0] == pytest.approx([-5 + 3 * np.cos(2.5), 0, 0], abs=1e-3)
    assert frame.energies["Total Energy"] == pytest.approx(450, rel=1e-4)


def test_two_ions_attract_at_any_distance_and_by_lambda():
    system = octomd.System([1, 1], charges=[1, -1])
    system.set_state_b(charges=[0, -1])
    system.add("harmonic-potential", [0, 1], [0, 0, 0, 1e-6])
    settings = {"free_energy": True, "init_lambda_state": 1, "coul_lambdas": [0, 0.25, 1], "fep_lambdas": [0, 0.5, 1]}
    frame = everything(start(octomd.Input.from_system(system, [[0, 0, 0], [0, 300, 400]], **settings)))
    assert frame.energies["Coulomb (SR)"] == pytest.approx(-0.75 * COULOMB / 500, rel=1e-5)
    assert frame.energies["Harmonic Pot."] == pytest.approx(0.5 * 0.5e-6 * 500**2, rel=1e-5)


def test_drawn_velocities_are_maxwells_and_repeat_with_their_seed():
    masses = np.tile([1.0, 50.0], 2048)
    positions = np.array(list(itertools.product(range(16), repeat=3)))

    def draw(seed):
        source = octomd.Input.from_system(octomd.System(masses), positions, box=[16] * 3, gen_vel=True, gen_seed=seed)
        return start(source).frame().velocities

    velocities = draw(1)
    assert np.array_equal(velocities, draw(1)) and not np.array_equal(velocities, draw(2))
    assert masses @ velocities == pytest.approx([0, 0, 0], abs=0.01)
    for kind in (0, 1):
        assert masses[kind] * np.mean(velocities[kind::2] ** 2) == pytest.approx(0.00831446 * 300, rel=0.06)


@pytest.mark.parametrize(
    ("kind", "atoms", "parameters", "message"),
    [
        ("bend", [0, 1], [1, 1], "'bend' is no kind of interaction"),
        ("bond", [[0, 1], [0, 3]], [1, 1], "bond 1 has particle 3, but the particles are 0 to 2"),
        ("bond", [1, 1], [1, 1], "bond 0 has particle 1 twice"),
        ("bond", [0, 1, 2], [1, 1], "each bond takes 2 particles, not 3"),
        ("bond", [0, 1], [1], r"takes 2 parameters \(r0 k\)"),
        ("bond", [0, 0.5], [1, 1], "atoms must hold indices"),
        ("angle", [0, 1, 2], [90, np.nan], "angle 0 has k = nan"),
        ("constraint", [0, 1], [0], "length = 0, which must be positive"),
        ("settle", [0, 1, 2], [0.1, 0.3], "no triangle"),
        ("position-restraint", [[0], [0]], [[0, 0, 0, 1, 1, 1], [1, 0, 0, 1, 1, 1]], "a second reference"),
    ],
)
def test_a_bad_interaction_is_named_and_leaves_the_system_as_it_was(kind, atoms, parameters, message):
    system = octomd.System([1, 1, 1])
    with pytest.raises(octomd.Error, match=message):
        system.add(kind, atoms, parameters)
    assert everything(start(octomd.Input.from_system(system, np.eye(3)))).energies["Potential"] == 0


@pytest.mark.parametrize(
    ("particles", "settings", "message"),
    [
        ({"masses": [1, -1]}, {}, "particle 1 has mass -1"),
        ({"masses": [1, 0]}, {}, "particle 1 has mass 0, but is no virtual site"),
        ({"charges": [np.inf, 0]}, {}, "particle 0 has charge inf"),
        ({"lj_types": [0, 1]}, {}, "particle 1 has Lennard-Jones type 1"),
        ({"sigma": -1, "epsilon": 1}, {}, "sigma = -1"),
        ({"masses": [1, 1, 1]}, {}, "there are 3 particles, but 2 have a position"),
        ({}, {"dt": -1}, "dt is -1"),
        ({}, {"tcoupl": "andersen"}, "tcoupl is 'andersen'"),
        ({}, {"tcoupl": "v-rescale"}, "needs ref-t and tau-t"),
        ({}, {"awh": True}, "'awh' cannot be set"),
        ({}, {"energygrps": "Protein"}, "energygrps names 'Protein', which is no group"),
        ({}, {"constraints": "h-bonds"}, "no names"),
        ({}, {"coulombtype": "PME", "rcoulomb": 1}, "PME needs a periodic box"),
        ({}, {"pbc": "xyz"}, "there is no box"),
        ({}, {"box": [1, 3, 3]}, "this box allows at most 0.5 nm"),
    ],
)
def test_a_bad_particle_or_setting_is_named(particles, settings, message):
    with pytest.raises(octomd.Error, match=message):
        octomd.Input.from_system(octomd.System(**{"masses": [1, 1]} | particles), np.eye(2, 3), **settings)


def test_the_manual_lists_every_kind():
    with pytest.raises(octomd.Error) as failure:
        octomd.System([1]).add("none", [0])
    kinds = str(failure.value).partition("there are ")[2].split()
    assert len(kinds) > 40
    assert [kind for kind in kinds if f"`{kind}`" not in (ROOT / "docs/systems.md").read_text()] == []


def test_the_example_has_the_energy_of_the_lennard_jones_fluid(prefix):
    printed = run([sys.executable, str(ROOT / "examples/lennard_jones.py")], env={"PYTHONPATH": str(prefix / "python")})
    assert float(printed.split()[-2]) == pytest.approx(-5.53, abs=0.05)
