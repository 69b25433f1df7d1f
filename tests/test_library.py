"""The library, through its Python package."""

import importlib
import os
import re
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pytest
from numpy.typing import NDArray
from systems import DETERMINISTIC_NPT, LAMBDA_STATES, THERMOSTAT, water
from tools import Array, all_files, assert_same_run, energy, frames, gmx, largest_gap, mdrun, run

if TYPE_CHECKING:
    import octomd

ROOT = Path(__file__).resolve().parents[1]
DEMO = ROOT / "examples/demo.tpr"
WALLS = ROOT / "tests/data/walls.tpr"  # Small, and draws no random numbers.


@pytest.fixture(scope="module", autouse=True)
def _package(prefix: Path) -> None:
    globals()["octomd"] = importlib.import_module("octomd")


def simulation(path: Path = WALLS) -> "octomd.Simulation":
    return octomd.Simulation(octomd.Input(path), backend="cpu", nt=1, tunepme=False)


def gap(a: "octomd.Frame", b: "octomd.Frame") -> float:
    difference, sides = a.positions - b.positions, np.diag(a.box)
    return float(np.abs(difference - sides * np.rint(difference / sides)).max())


def test_the_library_exports_only_the_c_interface(prefix: Path) -> None:
    symbols = run(["nm", "--dynamic", "--defined-only", str(prefix / "python/octomd/liboctomd.so")]).splitlines()
    assert symbols
    assert [line for line in symbols if " octomd_" not in line and " A " not in line] == []


def test_its_files_are_those_of_mdrun() -> None:
    mdrun(f"-s {DEMO} -deffnm command -nsteps 100")
    sim = simulation(DEMO)
    sim.write_files("library")
    sim.run(30)
    sim.run(70)
    sim.finish_files()
    assert largest_gap(frames("library.xtc")[-1], frames("command.xtc")[-1]) < 0.003
    assert energy("library.edr", "Potential").values == pytest.approx(energy("command.edr", "Potential").values, 1e-4)
    assert "100" in gmx("dump -cp library.cpt")
    assert Path("library.gro").stat().st_size == Path("command.gro").stat().st_size


def test_looking_at_a_frame_does_not_change_the_path() -> None:
    plain, watched = simulation(), simulation()
    seen: list[octomd.Frame] = []
    plain.every(10, octomd.Fields.ENERGIES | octomd.Fields.FORCES, seen.append)
    plain.run(20)
    watched.run(10)
    halfway = watched.frame(octomd.Fields.ENERGIES | octomd.Fields.FORCES)
    watched.run(10)
    assert [frame.step for frame in seen] == [0, 10]
    assert halfway.energies["Total Energy"] == pytest.approx(seen[1].energies["Total Energy"], rel=1e-5)
    assert np.abs(halfway.forces - seen[1].forces).max() < 1
    assert gap(plain.frame(), watched.frame()) < 1e-4


def test_a_checkpoint_or_the_arrays_carry_the_state() -> None:
    first, by_file, by_arrays = simulation(), simulation(), simulation()
    for sim in (first, by_arrays):
        sim.run(10)
    first.save_checkpoint("state.cpt")
    by_file.load_checkpoint("state.cpt")
    start = first.frame()
    by_arrays.set_velocities(-start.velocities)
    assert np.array_equal(by_arrays.frame().velocities, -start.velocities)
    by_arrays.set_velocities(start.velocities)
    by_arrays.set_positions(start.positions)
    by_arrays.set_box(start.box)
    for sim in (first, by_file, by_arrays):
        sim.run(10)
        assert sim.step == 20
        assert gap(sim.frame(), first.frame()) < 1e-4


def test_mistakes_are_errors_that_name_them_and_change_nothing() -> None:
    source = octomd.Input(DEMO)
    for key, value, words in [("rvdw", 1, "these can: .*ref-t"), ("ref-t", "hot", "a number"), ("ref_t", -1, "ref-t")]:
        with pytest.raises(octomd.Error, match=words):
            source.set(key, value)
    with pytest.raises(octomd.Error, match="rotation = yes") as refusal:
        octomd.Input(ROOT / "tests/data/refused.tpr")
    assert refusal.value.kind == "unsupported"

    sim = simulation()
    before = sim.frame()
    for positions, words in [(np.zeros((5, 3)), "not every atom"), (before.positions * np.nan, "not finite")]:
        with pytest.raises(octomd.Error, match=words):
            sim.set_positions(positions)
    assert np.array_equal(sim.frame().positions, before.positions)


def test_a_blow_up_leaves_a_state_that_can_be_repaired() -> None:
    sim = simulation()
    start = sim.frame()
    sim.set_velocities(np.random.default_rng(1).normal(0, 1e4, start.velocities.shape))
    with pytest.raises(octomd.Error, match="blew up"):
        sim.run(100)
    sim.set_positions(start.positions)
    sim.set_velocities(start.velocities)
    sim.run(10)
    assert sim.step == 10


def test_an_observer_that_fails_stops_the_run() -> None:
    sim = simulation()
    sim.every(10, octomd.Fields.ENERGIES, lambda _: sim.run(1))
    with pytest.raises(octomd.Error, match="busy"):
        sim.run(10**9)


def test_a_callback_gives_the_forces_energy_and_virial_of_the_same_spring_as_a_pull_coordinate() -> None:
    Path("index.ndx").write_text("[ System ]\n" + " ".join(map(str, range(1, 649))) + "\n[ A ]\n1\n[ B ]\n382\n")
    water()
    pull = {"pull": "yes", "pull_ngroups": 2, "pull_group1_name": "A", "pull_group2_name": "B"}
    water("pull", pull | {"pull_coord1_groups": "1 2", "pull_coord1_k": 1000}, "-n index.ndx")
    called, pulled, seen = simulation(Path("md.tpr")), simulation(Path("pull.tpr")), []

    def spring(step: int, positions: NDArray[np.float32], box: Array) -> tuple[float, Array, Array]:
        seen.append(step)
        link = positions[1] - positions[0]
        link = link - np.diag(box) * np.rint(link / np.diag(box))
        return 500 * link @ link, np.array([1000 * link, -1000 * link]), 500 * np.outer(link, link)

    called.add_force([0, 381], spring)
    for _ in range(2):
        ours, theirs = (sim.frame(octomd.Fields.ENERGIES | octomd.Fields.FORCES) for sim in (called, pulled))
        assert ours.energies["External"] == pytest.approx(theirs.energies["COM Pull En."], rel=1e-4)
        for term in ("Potential", "Vir-XX", "Vir-YZ"):
            assert ours.energies[term] == pytest.approx(theirs.energies[term], abs=0.2)
        assert np.abs(ours.forces - theirs.forces).max() < 0.5
        called.run(10)
        pulled.run(10)
    assert seen == list(range(20))


def test_the_exception_of_a_force_reaches_the_caller_and_no_step_is_lost() -> None:
    sim, plain, failing_step = simulation(), simulation(), 7

    def nothing(step: int, *_: object) -> tuple[float, Array]:
        if step == failing_step:
            raise KeyError(step)
        return 0, np.zeros((1, 3))

    with pytest.raises(octomd.Error, match="atom -1 is not in"):
        sim.add_force([-1], nothing)
    sim.add_force([0], nothing)
    with pytest.raises(KeyError):
        sim.run(20)
    with pytest.raises(KeyError):
        sim.frame(octomd.Fields.ENERGIES)
    assert sim.step == 7
    failing_step = -1
    sim.run(13)
    plain.run(20)
    assert gap(sim.frame(), plain.frame()) < 1e-4
    sim.add_force([0, 1], nothing)
    with pytest.raises(octomd.Error, match="forces has the shape"):
        sim.run(1)


def test_ctrl_c_and_a_request_both_end_a_long_run() -> None:
    sim = simulation()
    threading.Timer(0.3, sim.request_stop).start()
    sim.run(10**5)
    assert sim.step < 10**5
    # A process that was started in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        sim.run(10**5)


def test_a_minimisation_goes_downhill() -> None:
    water(settings={"integrator": "steep", "gen_vel": "no"})
    sim = simulation(Path("md.tpr"))
    before = sim.frame(octomd.Fields.ENERGIES).energies["Potential"]
    sim.run(10)
    assert sim.frame(octomd.Fields.ENERGIES).energies["Potential"] < before - 100


def test_a_minimisation_in_pieces_writes_the_files_of_mdrun() -> None:
    water(settings={"integrator": "steep", "gen_vel": "no", "nsteps": 20})
    mdrun("-deffnm md")
    sim, seen = simulation(Path("md.tpr")), []
    sim.every(1, octomd.Fields.ENERGIES, lambda frame: seen.append(frame.step))
    sim.write_files("library")
    sim.run(7)
    sim.frame(octomd.Fields.ENERGIES)
    sim.run(13)
    sim.finish_files()
    ours, theirs = energy("library.edr", "Potential"), energy("md.edr", "Potential")
    assert list(ours.times) == list(theirs.times) == seen
    assert ours.values == pytest.approx(theirs.values, rel=1e-5)
    assert largest_gap(frames("library.trr")[-1], frames("md.trr")[-1]) < 1e-5
    assert Path("library.gro").exists()


def test_it_continues_the_files_of_mdrun_and_mdrun_continues_its_own() -> None:
    water(settings=DETERMINISTIC_NPT)
    mdrun("-s md -deffnm whole")
    mdrun("-deffnm md -nsteps 13")
    sim, before = simulation(Path("md.tpr")), all_files()
    with pytest.raises(octomd.Error, match="cannot append to other.log"):
        sim.write_files("other", cpi="md.cpt")
    assert (sim.step, all_files()) == (0, before)
    sim.write_files("md", cpi=True)
    assert sim.step == 13
    sim.run(14)
    sim.finish_files()
    mdrun("-deffnm md -cpi -append")
    assert_same_run("md", "whole")
    assert octomd.Input("md.tpr").last_step == 40


def test_a_rerun_reports_every_frame_and_leaves_the_state() -> None:
    water()
    mdrun("-deffnm md")
    mdrun("-s md -deffnm command -rerun md.xtc")
    sim, seen = simulation(Path("md.tpr")), []
    start = sim.frame()
    sim.every(1, octomd.Fields.ENERGIES, lambda frame: seen.append(frame.energies["Potential"]))
    sim.rerun("md.xtc", "library")
    wanted = energy("command.edr", "Potential").values
    assert seen == pytest.approx(wanted, rel=1e-5)
    assert energy("library.edr", "Potential").values == pytest.approx(wanted, rel=1e-5)
    assert gap(sim.frame(), start) < 1e-6


WITH_PLUMED = """
import octomd, pytest
sim = octomd.Simulation(octomd.Input("md.tpr"), backend="cpu", nt=1, tunepme=False)
sim.add_plumed("library.dat")
sim.write_files("library", cpi=True)
sim.run(10)
sim.frame(octomd.Fields.ENERGIES)
sim.run(10)
sim.finish_files()
with pytest.raises(octomd.Error, match="PLUMED has started"):
    sim.load_checkpoint("library.cpt")
"""


@pytest.mark.skipif("PLUMED_KERNEL" not in os.environ, reason="PLUMED_KERNEL is not set")
def test_plumed_sees_each_step_once_and_continues_its_hills(prefix: Path) -> None:
    water()
    script = "d: DISTANCE ATOMS=1,4\nMETAD ARG=d SIGMA=0.01 HEIGHT=3 PACE=5 FILE={0}.hills\nPRINT ARG=d FILE={0}.d\n"
    for name in ("command", "library"):
        Path(f"{name}.dat").write_text(script.format(name))
    # NumPy would load the system's libstdc++, which may be too old for PLUMED.
    env = {"PYTHONPATH": str(prefix / "python"), "LD_LIBRARY_PATH": str(Path(os.environ["PLUMED_KERNEL"]).parent)}
    for _ in range(2):
        mdrun("-s md -deffnm command -plumed command.dat -cpi -nsteps 20")
        run([sys.executable, "-c", WITH_PLUMED], env=env)
    for extension in ("hills", "d"):
        assert np.loadtxt(f"library.{extension}") == pytest.approx(np.loadtxt(f"command.{extension}"), abs=1e-4)


def test_replicas_exchange_as_those_of_mdrun() -> None:
    replicas = []
    for folder, temperature in (("a", 300), ("b", 305)):
        Path(folder).mkdir()
        water(f"{folder}/md", THERMOSTAT | {"ref_t": temperature})
        replicas.append(simulation(Path(folder, "md.tpr")))
        replicas[-1].write_files(f"{folder}/library")
    mdrun("-deffnm md -multidir a b -replex 5")
    for steps in (17, 23):
        octomd.run_together(replicas, steps, replex=5)
    for folder, replica in zip("ab", replicas, strict=True):
        replica.finish_files()
        ours, theirs = (
            re.findall(r"Repl (?:ex|  ).*", Path(folder, f"{n}.log").read_text()) for n in ("library", "md")
        )
        assert ours == theirs
        assert any(" x " in line for line in ours)
        assert largest_gap(frames(f"{folder}/library.trr")[-1], frames(f"{folder}/md.trr")[-1]) < 1e-3
    replicas[0].run(1)
    with pytest.raises(octomd.Error, match="simulation 1: .* the first step"):
        octomd.run_together(replicas, 10, replex=5)
    with pytest.raises(octomd.Error, match="listed twice"):
        octomd.run_together(replicas[:1] * 2, 10)


def test_a_snapshot_repeats_the_path_and_another_step_gives_another() -> None:
    water(settings={"integrator": "sd", "tc_grps": "System", "tau_t": 0.1, "ref_t": 300})
    sim = simulation(Path("md.tpr"))
    sim.run(10)
    snapshot, ends = sim.snapshot(), []
    for step in (10, 10, 1000):
        sim.restore(snapshot)
        assert sim.step == 10
        sim.set_step(step)
        sim.run(10)
        ends.append(sim.frame())
    assert gap(ends[0], ends[1]) < 1e-5 < 1e-3 < gap(ends[0], ends[2])
    assert (ends[2].step, ends[2].time) == (1010, pytest.approx(2.02))
    sim.set_time(7)
    sim.run(5)
    assert sim.frame(octomd.Fields.ENERGIES).time == pytest.approx(7.01)
    with pytest.raises(octomd.Error, match="of other atoms"):
        simulation().restore(snapshot)


def test_a_setting_changes_as_if_the_input_had_it() -> None:
    water(settings=THERMOSTAT | LAMBDA_STATES | {"couple_moltype": "SOL", "couple_lambda1": "vdw"})
    source = octomd.Input("md.tpr")
    changed = octomd.Simulation(source, backend="cpu", nt=1)
    changed.run(10)
    for key, value in (("init-lambda-state", 2), ("ref-t", 500)):
        source.set(key, value)
        changed.set(key, value)
    fresh = octomd.Simulation(source, backend="cpu", nt=1)
    fresh.restore(changed.snapshot())
    for sim in (changed, fresh):
        sim.run(12)
    ours, theirs = (sim.frame(octomd.Fields.ENERGIES).energies for sim in (changed, fresh))
    for term in ("Potential", "Temperature", "dH to state 1"):
        assert ours[term] == pytest.approx(theirs[term], rel=1e-4)


def test_the_atoms_have_their_names_and_molecules_can_be_made_whole() -> None:
    water()
    source = octomd.Input("md.tpr")
    atoms = source.atoms()
    assert list(atoms.names[3:6]) == ["OW", "HW1", "HW2"]
    assert (set(atoms.residue_names), atoms.residue_numbers[-1]) == ({"SOL"}, 216)
    assert (*atoms.masses[:2], *atoms.charges[:2]) == pytest.approx((15.9994, 1.008, -0.8476, 0.4238))
    frame = simulation(Path("md.tpr")).frame()
    waters = source.make_whole(frame.positions % np.diag(frame.box), frame.box).reshape(-1, 3, 3)
    assert np.linalg.norm(waters[:, 1:] - waters[:, :1], axis=2) == pytest.approx(0.1, abs=1e-4)


def test_the_nonbonded_engine_gives_the_force_of_the_formula() -> None:
    box = 3 * np.eye(3)
    engine = octomd.Nonbonded(
        charges=[0.5, -0.5, 0],
        lj_types=[0, 0, 0],
        c6=[[3e-3]],
        c12=[[3e-6]],
        exclusions=[(0, 2), (1, 2)],
        box=box,
        coulombtype="cut-off",
        backend="cpu",
    )
    for r in (0.3, 0.5):
        frame = engine.compute([[0.1, 1, 1], [3.1 - r, 1, 1], [0.1, 1.1, 1]], box)
        force = -138.935458 * 0.25 / r**2 + 12 * 3e-6 / r**13 - 6 * 3e-3 / r**7
        assert frame.forces == pytest.approx(np.array([[force, 0, 0], [-force, 0, 0], [0, 0, 0]]), rel=1e-4, abs=1e-4)
        assert frame.energies["Vir-XX"] == pytest.approx(-r * force / 2, rel=1e-4)


def test_the_modules_add_up_to_the_whole() -> None:
    sim = simulation(DEMO)
    fields = octomd.Fields.ENERGIES | octomd.Fields.FORCES
    whole, parts = sim.frame(fields), [sim.frame(fields, [name]) for name in sim.modules()]
    assert {"mesh", "bonded", "nonbonded"} <= set(sim.modules())
    assert sum(part.energies["Potential"] for part in parts) == pytest.approx(whole.energies["Potential"], 1e-6)
    assert np.abs(sum(part.forces for part in parts) - whole.forces).max() < 0.05
    with pytest.raises(octomd.Error, match="no module 'absent'"):
        sim.frame(fields, ["absent"])


def test_drawn_velocities_have_their_temperature_and_follow_the_seed() -> None:
    sim = simulation(DEMO)
    sim.run(3)
    sim.draw_velocities(450, seed=1)
    first = sim.frame().velocities
    energies, kinetic = sim.frame(octomd.Fields.ENERGIES).energies, octomd.Input(DEMO).atoms().masses @ first**2 / 2
    assert kinetic.sum() * energies["Temperature"] / energies["Kinetic En."] == pytest.approx(450, abs=30)
    sim.draw_velocities(450, seed=1)
    assert np.abs(sim.frame().velocities - first).max() < 0.01
    sim.draw_velocities(450)
    assert np.abs(sim.frame().velocities - first).max() > 1
    with pytest.raises(octomd.Error, match="-1 K"):
        sim.draw_velocities(-1)


def test_a_frame_on_the_device_outlives_the_step_and_its_simulation() -> None:
    sim = simulation()
    wanted = sim.frame(octomd.Fields.POSITIONS | octomd.Fields.VELOCITIES | octomd.Fields.FORCES)
    frame = sim.device_frame()
    positions, velocities, forces = map(np.from_dlpack, (frame.positions, frame.velocities, frame.forces))
    sim.run(20)
    del sim, frame
    assert np.array_equal(positions, wanted.positions)
    assert np.array_equal(velocities, wanted.velocities)
    assert np.abs(forces - wanted.forces).max() < 0.01


def test_a_force_on_the_device_acts_as_one_on_the_host() -> None:
    def wave(_step: int, positions: "NDArray[np.float32]", box: Array) -> tuple[float, NDArray[np.float32]]:
        numbers = (2 * np.pi / np.diag(box)).astype(np.float32)
        return 50 * float(np.cos(positions * numbers).sum()), 50 * numbers * np.sin(positions * numbers)

    plain, host, device = simulation(), simulation(), simulation()
    host.add_force([4, 0, 9], wave)
    device.add_force([4, 0, 9], lambda step, positions, box: wave(step, np.from_dlpack(positions), box), on_device=True)
    for sim in (plain, host, device):
        sim.run(30)
    assert gap(device.frame(), host.frame()) < 1e-5 < 1e-3 < gap(device.frame(), plain.frame())
    energies = [sim.frame(octomd.Fields.ENERGIES).energies["External"] for sim in (host, device)]
    assert energies[0] == pytest.approx(energies[1], abs=0.01)

    device.add_force([1], lambda *_: (0.0, np.zeros((1, 3))), on_device=True)
    with pytest.raises(octomd.Error, match="float32"):
        device.run(1)
