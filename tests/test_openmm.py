"""The platform for OpenMM, beside its Reference platform."""

import importlib
import itertools
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import openmm as mm
import pytest
from openmm import app, unit
from systems import write_alanines
from tools import OCTOMD, run

FORCE = unit.kilojoule_per_mole / unit.nanometer


@pytest.fixture(scope="module", autouse=True)
def _platform(prefix):
    build = Path(OCTOMD).parent
    if f"OCTOMD_OPENMM_PYTHON:FILEPATH={sys.executable}\n" not in (build / "CMakeCache.txt").read_text():
        run(["cmake", f"-DOCTOMD_OPENMM_PYTHON:FILEPATH={sys.executable}", str(build)])
    run(["cmake", "--build", str(build), "--target", "octomd_openmm"])
    shutil.copy(build / f"liboctomd_openmm_{mm.version.short_version}.so", prefix / "python/octomd")
    importlib.import_module("octomd.openmm")


def context_on(platform, system, positions, integrator=None):
    properties = {"Backend": "cpu"} if platform == "octomd" else {}
    context = mm.Context(
        system, integrator or mm.VerletIntegrator(0.001), mm.Platform.getPlatform(platform), properties
    )
    context.setPositions(positions)
    context.computeVirtualSites()
    return context


def both(system, positions, make_integrator=lambda: None):
    return [context_on(name, system, positions, make_integrator()) for name in ("octomd", "Reference")]


def positions_of(context):
    return context.getState(positions=True).getPositions(asNumpy=True)._value


def assert_same_forces(contexts, tolerance=2e-5, groups=-1):
    ours, theirs = (context.getState(energy=True, forces=True, groups=groups) for context in contexts)
    got, wanted = (state.getForces(asNumpy=True).value_in_unit(FORCE) for state in (ours, theirs))
    assert np.linalg.norm(got - wanted) <= tolerance * np.linalg.norm(wanted)
    energy = theirs.getPotentialEnergy()._value
    assert ours.getPotentialEnergy()._value == pytest.approx(
        energy, rel=tolerance, abs=20 * tolerance * len(got) ** 0.5
    )


def assert_same_path(contexts, steps=20, tolerance=2e-5):
    contexts[1].setVelocitiesToTemperature(300, 1)
    contexts[0].setVelocities(contexts[1].getState(velocities=True).getVelocities())
    for context in contexts:
        context.getIntegrator().step(steps)
    assert positions_of(contexts[0]) == pytest.approx(positions_of(contexts[1]), abs=tolerance)
    ours, theirs = (context.getState(energy=True) for context in contexts)
    assert ours.getKineticEnergy()._value == pytest.approx(theirs.getKineticEnergy()._value, rel=1e-3)
    assert (ours.getTime(), ours.getStepCount()) == (theirs.getTime(), theirs.getStepCount())


def host_forces(context):
    return context.getPlatform().getPropertyValue(context, "HostForces")


def peptide(files=("amber14-all.xml", "amber14/tip3p.xml"), water="tip3p", method=app.PME, **options):
    write_alanines("peptide.pdb", 3)
    pdb, field = app.PDBFile("peptide.pdb"), app.ForceField(*files)
    model = app.Modeller(pdb.topology, pdb.positions)
    random.seed(1)
    model.addHydrogens(platform=mm.Platform.getPlatform("Reference"))
    model.addSolvent(field, model=water, boxSize=mm.Vec3(2.2, 2.2, 2.2))
    options = {"nonbondedCutoff": 0.9, "constraints": app.HBonds, "ewaldErrorTolerance": 1e-5} | options
    system = field.createSystem(model.topology, nonbondedMethod=method, **options)
    relaxed = context_on("Reference", system, model.positions)
    relaxed.applyConstraints(1e-8)
    return system, positions_of(relaxed)


def argon(count=5, method=mm.NonbondedForce.CutoffPeriodic):
    system, pairs = mm.System(), mm.NonbondedForce()
    cells = np.array(list(itertools.product(range(count), repeat=3)))
    for _ in cells:
        system.addParticle(40)
        pairs.addParticle(0, 0.34, 1)
    pairs.setNonbondedMethod(method)
    pairs.setCutoffDistance(0.8)
    system.addForce(pairs)
    system.setDefaultPeriodicBoxVectors(*np.eye(3) * 0.38 * count)
    return system, cells * 0.38 + np.random.default_rng(1).uniform(-0.02, 0.02, cells.shape)


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [
        ({}, 5e-5),
        ({"files": ("amber19-all.xml", "amber19/opc.xml"), "water": "tip4pew"}, 5e-5),
        ({"files": ("charmm36.xml", "charmm36/water.xml"), "switchDistance": 0.7}, 5e-5),
        ({"files": ("amber14-all.xml", "tip5p.xml"), "water": "tip5p", "method": app.CutoffPeriodic}, 2e-5),
        ({"method": app.NoCutoff, "constraints": app.AllBonds}, 2e-5),
        ({"method": app.CutoffNonPeriodic, "constraints": None, "rigidWater": False}, 2e-5),
        ({"method": app.LJPME}, 5e-5),
    ],
)
def test_force_fields_have_the_forces_and_the_path_of_the_reference(options, tolerance):
    contexts = both(*peptide(**options), lambda: mm.VerletIntegrator(0.0005))
    assert host_forces(contexts[0]) == ""
    assert_same_forces(contexts, tolerance)
    assert_same_path(contexts, steps=6)


def test_forces_are_as_accurate_as_the_ewald_tolerance_makes_openmms():
    exact, positions = peptide(ewaldErrorTolerance=1e-6)
    usual = mm.XmlSerializer.clone(exact)
    next(f for f in usual.getForces() if isinstance(f, mm.NonbondedForce)).setEwaldErrorTolerance(5e-4)
    wanted, ours, theirs = (
        context.getState(forces=True).getForces(asNumpy=True)._value
        for context in (context_on("Reference", exact, positions), *both(usual, positions))
    )
    assert np.linalg.norm(ours - wanted) <= 1.02 * np.linalg.norm(theirs - wanted)


def test_groups_offsets_and_updated_parameters_act():
    system, positions = argon(method=mm.NonbondedForce.PME)
    pairs, bonds, torsions = system.getForce(0), mm.HarmonicBondForce(), mm.RBTorsionForce()
    pairs.setEwaldErrorTolerance(1e-6)
    pairs.addGlobalParameter("lambda", 0)
    pairs.addParticleParameterOffset("lambda", 0, 1, 0.01, -0.5)
    pairs.addParticleParameterOffset("lambda", 7, -1, 0, 0)
    pairs.addExceptionParameterOffset("lambda", pairs.addException(0, 1, 0, 0.3, 0), 0.2, 0, 1)
    bonds.addBond(0, 1, 0.3, 900)
    torsions.addTorsion(0, 1, 6, 31, 1, 2, 3, 4, 5, 6)
    for group, force in enumerate((bonds, torsions), 1):
        force.setForceGroup(group)
        system.addForce(force)
    contexts = both(system, positions)
    for groups in ({0}, {1}, {1, 2}, {5}):
        assert_same_forces(contexts, groups=groups)
    bonds.setBondParameters(0, 0, 1, 0.35, 500)
    pairs.setParticleParameters(3, 0, 0.3, 2)
    for context in contexts:
        context.getIntegrator().step(5)
        context.setParameter("lambda", 0.7)
        context.getIntegrator().step(5)
        for force in (bonds, pairs):
            force.updateParametersInContext(context)
        context.getIntegrator().setIntegrationForceGroups({0, 1})
    assert_same_forces(contexts, 1e-4)
    assert_same_path(contexts)


def custom_forces(count):
    well = mm.CustomExternalForce("k*((x-x0)^2+y^2)+k*periodicdistance(x,y,z,x0,0,0)^2")
    well.addPerParticleParameter("x0")
    well.addParticle(0, [-0.3])
    soft = mm.CustomNonbondedForce("4*depth(t1,t2)*u*(u-1); u=1/(0.5*(1-k/200)+(r/0.3)^6)")
    soft.addPerParticleParameter("t")
    soft.addTabulatedFunction("depth", mm.Discrete2DFunction(2, 2, [1, 2, 2, 3]))
    soft.setNonbondedMethod(mm.CustomNonbondedForce.CutoffPeriodic)
    soft.setCutoffDistance(0.9)
    soft.setUseSwitchingFunction(True)
    soft.setSwitchingDistance(0.6)
    soft.setUseLongRangeCorrection(True)
    for particle in range(count):
        soft.addParticle([particle % 2])
    soft.addInteractionGroup(range(10), range(5, count))
    soft.addExclusion(5, 6)
    nearly = mm.CustomBondForce("1e-5/r^12-1e-2/r^6*step(r-0.01)")
    nearly.addBond(1, 2, [])
    bend = mm.CustomAngleForce("k*abs(tan(theta/4)-1)+min(sinh(theta),9)+max(atan(theta),0)+theta*ceil(theta/9)")
    bend.addAngle(1, 2, 7, [])
    twist = mm.CustomTorsionForce("k*sin(theta)/10+cosh(theta)^-1.5+delta(k)")
    twist.addTorsion(1, 2, 7, 33, [])
    six = mm.CustomCompoundBondForce(
        4, "k*(distance(p1,p3)-0.4)^2+angle(p1,p2,p4)+cos(dihedral(p4,p3,p2,p1)-1)+z2*pointdistance(x1,y1,z1,x4,0,z4)"
    )
    six.addBond([26, 27, 32, 58], [])
    centres = mm.CustomCentroidBondForce(2, "k*distance(g1,g2)^2")
    centres.addBond([centres.addGroup([3, 4]), centres.addGroup([8, 9])], [])
    for force in (well, soft, bend, twist, six, centres):
        force.addGlobalParameter("k", 100)
    soft.addEnergyParameterDerivative("k")
    return well, soft, nearly, bend, twist, six, centres


def test_custom_forces_have_each_steps_parameters():
    system, positions = argon()
    for group, force in enumerate(custom_forces(len(positions)), 1):
        force.setForceGroup(group)
        system.addForce(force)
    contexts = both(system, positions, lambda: mm.VerletIntegrator(0.005))
    assert host_forces(contexts[0]) == "CustomCentroidBondForce"
    for group in range(1, 8):
        assert_same_forces(contexts, groups={group})
    for context in contexts:
        context.getIntegrator().step(30)
        context.setParameter("k", 10)
    assert_same_path(contexts, steps=150, tolerance=1e-4)
    ours, theirs = (c.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["k"] for c in contexts)
    assert ours == pytest.approx(theirs, rel=1e-3)
    for context in contexts:
        context.setPositions(positions + [5.7, 0, -1.9])
        context.setParameter("k", 50)
    assert_same_forces(contexts)


def test_sites_in_local_frames_follow_their_particles():
    system, positions = argon()
    frames = {
        2: ([0, 1], [1, 0], [1, -1], [0, 0], [-0.15, 0, 0]),
        32: ([30, 31, 36], [0.5, 0.2, 0.3], [-1, 1, 0], [0, -1, 1], [0.1, 0.2, -0.05]),
    }
    for site, (particles, origin, x, y, place) in frames.items():
        system.setParticleMass(site, 0)
        system.getForce(0).setParticleParameters(site, 0, 0.02, 1)
        system.setVirtualSite(site, mm.LocalCoordinatesSite(particles, origin, x, y, mm.Vec3(*place)))
    assert_same_path(both(system, positions, lambda: mm.VerletIntegrator(0.002)), steps=50)


def test_a_custom_force_follows_a_particle_through_several_boxes():
    system, positions = argon()
    system.getForce(0).setParticleParameters(1, 0, 1, 0)
    well = mm.CustomExternalForce("0.02*(x-3)^2")
    well.addParticle(1, [])
    system.addForce(well)
    context = context_on("octomd", system, positions, mm.VerletIntegrator(0.01))
    context.getIntegrator().step(8000)
    wanted = 3 + (positions[1, 0] - 3) * np.cos(np.sqrt(0.04 / 40) * 80)
    assert positions_of(context)[1, 0] == pytest.approx(wanted, abs=0.005)


def test_particles_without_mass_stay_and_others_leave_the_box_continuously():
    system, positions = argon()
    system.setParticleMass(0, 0)
    system.getForce(0).setParticleParameters(1, 0, 1, 0)
    contexts = both(system, positions, lambda: mm.VerletIntegrator(0.005))
    assert_same_path(contexts)
    velocities = np.zeros_like(positions)
    velocities[1] = [0.15, 0, 0]
    before = positions_of(contexts[0])
    contexts[0].setVelocities(velocities)
    contexts[0].getIntegrator().step(4000)
    assert positions_of(contexts[0])[:2] - before[:2] == pytest.approx(np.array([[0, 0, 0], [3, 0, 0]]), abs=1e-3)


def test_a_minimised_peptide_gets_its_temperature_and_keeps_its_constraints():
    system, positions = peptide(ewaldErrorTolerance=5e-4, hydrogenMass=1.5 * unit.amu)
    context = context_on("octomd", system, positions, mm.LangevinMiddleIntegrator(250, 20, 0.004))
    before = context.getState(energy=True).getPotentialEnergy()._value
    mm.LocalEnergyMinimizer.minimize(context, 10, 30)
    assert context.getState(energy=True).getPotentialEnergy()._value < before - 1000
    context.getIntegrator().step(100)
    context.getIntegrator().setTemperature(300)
    context.getIntegrator().step(400)
    energies = []
    for _ in range(60):
        context.getIntegrator().step(15)
        energies.append(context.getState(energy=True).getKineticEnergy()._value)
    freedom = 3 * system.getNumParticles() - system.getNumConstraints() - 3
    assert 2 * np.mean(energies) / (0.00831446 * freedom) == pytest.approx(300, abs=5)
    x = positions_of(context)
    for i, j, length in map(system.getConstraintParameters, range(system.getNumConstraints())):
        assert np.linalg.norm(x[i] - x[j]) == pytest.approx(length._value, rel=2e-5)


@pytest.mark.parametrize(
    "make_coupling", [lambda: mm.MonteCarloBarostat(500, 100, 5), lambda: mm.AndersenThermostat(100, 50)]
)
def test_moves_that_openmm_makes_itself_are_those_of_the_reference(make_coupling):
    system, positions = argon()
    coupling = make_coupling()
    coupling.setRandomNumberSeed(3)
    if isinstance(coupling, mm.MonteCarloBarostat):
        coupling.setScaleMoleculesAsRigid(False)
    system.addForce(coupling)
    states = []
    for platform in ("octomd", "Reference"):  # They draw from one generator, which each Context seeds.
        context = context_on(platform, system, positions, mm.VerletIntegrator(0.005))
        context.getIntegrator().step(60)
        states.append(context.getState(positions=True))
    boxes = [state.getPeriodicBoxVectors(asNumpy=True)._value for state in states]
    assert boxes[0] == pytest.approx(boxes[1], abs=1e-6)
    assert isinstance(coupling, mm.AndersenThermostat) or boxes[0][0, 0] != pytest.approx(1.9, abs=1e-3)
    assert states[0].getPositions(True)._value == pytest.approx(states[1].getPositions(True)._value, abs=1e-4)


@pytest.mark.parametrize(
    ("make_barostat", "moved_axes"),
    [
        (lambda: mm.MonteCarloBarostat(20, 100, 1), [True, True, True]),
        (
            lambda: mm.MonteCarloAnisotropicBarostat(mm.Vec3(20, 20, 20), 100, False, False, True, 1),
            [False, False, True],
        ),
        (
            lambda: mm.MonteCarloMembraneBarostat(20, 0, 100, 0, mm.MonteCarloMembraneBarostat.ZFixed, 1),
            [True, True, False],
        ),
    ],
)
def test_barostats_give_an_ideal_gas_of_dimers_its_volumes(make_barostat, moved_axes):
    system, positions = argon(count=4)
    pairs, bonds = system.getForce(0), mm.HarmonicBondForce()
    pairs.setCutoffDistance(0.3)
    for particle in range(64):
        pairs.setParticleParameters(particle, 0, 1, 0)
    for first in range(0, 64, 2):
        bonds.addBond(first, first + 1, 0.38, 1000)
    system.setDefaultPeriodicBoxVectors(*np.eye(3) * 3)
    system.addForce(bonds)
    barostat, integrator = make_barostat(), mm.LangevinMiddleIntegrator(100, 5, 0.005)
    barostat.setRandomNumberSeed(3)
    integrator.setRandomNumberSeed(3)
    system.addForce(barostat)
    context = context_on("octomd", system, positions, integrator)
    for temperature in (100, 200):
        context.setParameter(barostat.Temperature(), temperature)
        integrator.step(300)
        volumes = []
        for _ in range(600):
            integrator.step(10)
            volumes.append(context.getState().getPeriodicBoxVolume()._value)
        unit_volume = 0.00831446 * temperature * 16.6054 / 20
        assert np.mean(volumes) == pytest.approx(33 * unit_volume, rel=0.03)
        assert np.std(volumes) == pytest.approx(33**0.5 * unit_volume, rel=0.12)
    box = context.getState().getPeriodicBoxVectors(asNumpy=True)._value
    assert list(np.abs(np.diag(box) - 3) > 1e-5) == moved_axes
    x = positions_of(context)
    assert np.linalg.norm(x[::2] - x[1::2], axis=1) == pytest.approx(0.38, abs=0.15)


def test_nose_hoover_chains_follow_the_reference():
    contexts = both(*argon(), lambda: mm.NoseHooverIntegrator(100, 10, 0.005))
    assert_same_path(contexts, steps=100, tolerance=2e-4)
    ours, theirs = (context.getIntegrator().computeHeatBathEnergy()._value for context in contexts)
    assert ours == pytest.approx(theirs, rel=5e-3)


def test_a_checkpoint_continues_the_noise():
    system, positions = argon()
    first, second = (context_on("octomd", system, positions, mm.LangevinMiddleIntegrator(100, 5, 0.005)) for _ in "ab")
    first.getIntegrator().step(17)
    second.loadCheckpoint(first.createCheckpoint())
    for context in (first, second):
        context.getIntegrator().step(30)
    assert second.getStepCount() == 47
    assert positions_of(first) == pytest.approx(positions_of(second), abs=1e-5)


def test_all_that_is_unsupported_is_named_when_the_context_is_made():
    system, positions = argon()
    system.getForce(0).setIncludeDirectSpace(False)
    for force in (mm.GBSAOBCForce(), mm.CustomCVForce("0"), mm.DrudeForce(), mm.AmoebaMultipoleForce()):
        system.addForce(force)
    names = "direct space, GBSAOBCForce, CustomCVForce, DrudeForce, AmoebaMultipoleForce, CustomIntegrator"
    with pytest.raises(mm.OpenMMException, match=names):
        context_on("octomd", system, positions, mm.CustomIntegrator(0.001))
    with pytest.raises(mm.OpenMMException, match="Precision = double"):
        mm.Context(argon()[0], mm.VerletIntegrator(0.001), mm.Platform.getPlatform("octomd"), {"Precision": "double"})


def test_a_broken_molecule_and_a_blow_up_are_exceptions():
    system, positions = argon()
    bonds = mm.HarmonicBondForce()
    bonds.addBond(0, 4, 0.38, 100)
    system.addForce(bonds)
    with pytest.raises(mm.OpenMMException, match="particles 0 and 4 are half a box apart"):
        context_on("octomd", system, positions).getState(energy=True)
    bonds.setUsesPeriodicBoundaryConditions(True)
    assert_same_forces(both(system, positions))
    context = context_on("octomd", system, positions, mm.VerletIntegrator(5))
    with pytest.raises(mm.OpenMMException, match="octomd: "):
        context.getIntegrator().step(100)
        context.getState(energy=True)


def test_another_release_of_openmm_gets_a_message(prefix):
    script = f"import sys; sys.path.insert(0, '{prefix / 'python'}'); import openmm; "
    script += "openmm.version.short_version = '8.4.0'; import octomd.openmm"
    assert "no platform for OpenMM 8.4.0: install openmm==" in run([sys.executable, "-c", script], status=1)
