"""Several simulations in one command, and exchanges between them, in one process and under mpirun."""

import itertools
import os
import re
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from systems import BAROSTAT, THERMOSTAT, Settings, grompp
from tools import (
    MPIRUN,
    OCTOMD,
    Array,
    checkpoint_step,
    energy,
    frames,
    gmx,
    gmx_mdrun,
    largest_gap,
    mdrun,
    mdrun_command,
    mdrun_in_background,
    run,
    steps,
    wait_until,
)

BOLTZMANN = 0.0083144626  # kJ/mol/K
BAR_NM3 = 0.0602214076  # kJ/mol

TOPOLOGY = """[ defaults ]
1 2
#ifndef EPSILON
#define EPSILON 1.0
#endif
#ifndef MASS
#define MASS 40
#endif
[ atomtypes ]
Ar MASS 0 A 0.34 EPSILON
[ moleculetype ]
Guest 1
[ atoms ]
1 Ar 1 GST Ar 1 0
[ moleculetype ]
Argon 1
[ atoms ]
1 Ar 1 AR Ar 1 0
[ system ]
Argon
[ molecules ]
Guest 1
Argon 215
#ifdef SPRING
[ intermolecular_interactions ]
[ bonds ]
{springs}
#endif
""".format(springs="\n".join(f"{k} {k + 1} 6 0.4 SPRING" for k in range(1, 40, 2)))
LIQUID: Settings = THERMOSTAT | {
    "dt": 0.01,
    "coulombtype": "cut-off",
    "tau_t": 0.2,
    "nsttcouple": 2,
    "gen_vel": "yes",
    "gen_temp": 100,
}
SQUEEZED: Settings = BAROSTAT | {"compressibility": 1e-4, "nstpcouple": 5}
DECOUPLED: Settings = {
    "free_energy": "yes",
    "couple_moltype": "Guest",
    "couple_lambda0": "vdw",
    "couple_lambda1": "none",
    "sc_alpha": 0.5,
    "fep_lambdas": "0 0.1 0.2 0.3",
    "nstdhdl": 10,
}
SPARSE: Settings = {"nstxout": 0, "nstvout": 0, "nstxout_compressed": 100, "nstlog": 0, "nstcalcenergy": 10}
EXCHANGE = "-backend cpu -deffnm md -multidir a b c -replex 10"


def argon(common: Settings, *replicas: Settings) -> None:
    """Writes a/md.tpr, b/md.tpr and so on, of a liquid that starts as a lattice."""
    sites = itertools.product(np.arange(6) * 0.362, repeat=3)
    lines = [f"{k:5}AR      Ar{k:5}{x:8.3f}{y:8.3f}{z:8.3f}\n" for k, (x, y, z) in enumerate(sites, 1)]
    Path("conf.gro").write_text("".join(["Argon\n216\n", *lines, "2.172 2.172 2.172\n"]))
    Path("topol.top").write_text(TOPOLOGY)
    for seed, (folder, own) in enumerate(zip("abc", replicas, strict=False), 1):
        Path(folder).mkdir()
        grompp(f"{folder}/md", "", LIQUID | {"gen_seed": seed, "ld_seed": seed} | common | own)


def ladder(common: Settings) -> None:
    argon(common, {"ref_t": 100}, {"ref_t": 108}, {"ref_t": 117})


def logged(name: str, pattern: str) -> list[str]:
    return re.findall(pattern, Path(name).read_text(), re.MULTILINE)


def trajectories(name: str = "md") -> list[bytes]:
    return [Path(folder, f"{name}.xtc").read_bytes() for folder in "abc"]


def test_each_folder_gets_what_a_run_of_its_own_writes() -> None:
    argon({}, {"ref_t": 100}, {"ref_t": 120, "nsteps": 70}, {"ref_t": 90, "integrator": "sd"})
    mdrun("-backend cpu -reprod -deffnm md -multidir a b/ c")
    for folder in "abc":
        mdrun(f"-backend cpu -reprod -s {folder}/md -deffnm {folder}/alone")
    assert trajectories() == trajectories("alone")
    assert "output filename = md.log" in gmx("dump -cp b/md.cpt")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-multidir a absent", "there is no folder 'absent'"),
        ("-multidir a b c", "in c: cannot"),
        ("-multidir a b ./a", "in ./a: another simulation would also write"),
        ("-multidir a b -cpo ../shared", "in b: another simulation would also write"),
        ("-multidir a -replex 10", "at least two replicas"),
    ],
)
def test_if_one_simulation_cannot_start_none_does(words: str, message: str) -> None:
    argon({}, {"ref_t": 100}, {"ref_t": 110})
    Path("c").mkdir()
    before = sorted(Path().rglob("*"))
    assert message in mdrun(f"-backend cpu -deffnm md {words}", status=1)
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize("launcher", [[], [*MPIRUN, "2"]])
def test_a_blow_up_names_its_folder_once_and_ends_the_others(launcher: list[str]) -> None:
    argon(SPARSE | {"nsteps": -1, "ref_t": 100}, {}, {}, {"gen_temp": 1e9, "verlet_buffer_tolerance": -1, "rlist": 0.9})
    errors = re.findall(
        r"^error: .*", run(launcher + mdrun_command("-backend cpu -deffnm md -multidir a b c"), 1), re.MULTILINE
    )
    assert len(errors) == 1 and errors[0].startswith("error: in c: ")
    assert logged("c/md.log", "^Fatal error") and Path("b/md.cpt").exists()


@pytest.mark.parametrize(
    ("common", "second", "message"),
    [
        ({}, {}, "all have the same ref-t"),
        ({}, {"ref_t": 90}, "in b: cannot exchange replicas: the temperature is 90, after 100"),
        ({}, {"ref_t": 110, "nsteps": 50}, "the last step, which is 50 here and 40 there"),
        ({}, {"ref_t": 110} | SQUEEZED, "differs from the first in pcoupl"),
        ({}, {"ref_t": 110, "define": "-DMASS=41"}, "the atoms' masses"),
        ({}, {"ref_t": 110, "freezegrps": "GST", "freezedim": "Y Y Y"}, "the frozen atoms"),
        ({"tcoupl": "berendsen"}, {"ref_t": 110}, "Berendsen"),
        ({"tcoupl": "no"}, {"ref_t": 110}, "no thermostat"),
    ],
)
def test_replicas_that_cannot_exchange_are_refused(common: Settings, second: Settings, message: str) -> None:
    argon({"ref_t": 100} | common, {}, second)
    assert message in mdrun("-backend cpu -deffnm md -multidir a b -replex 10", status=1)
    assert not list(Path().rglob("*.log"))


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_an_exchange_moves_the_atoms_and_scales_their_velocities(backend: str) -> None:
    every_step: Settings = {"nsteps": 12, "nstxout": 1, "nstvout": 1, "nstenergy": 10}
    argon(SQUEEZED | every_step, {"ref_t": 100, "ref_p": 1}, {"ref_t": 101, "ref_p": 20})
    mdrun(f"-backend {backend} -deffnm md -multidir a b -replex 10")
    mdrun("-backend cpu -s md -deffnm apart -multidir a b")
    assert logged("a/md.log", "^Repl ex .*") == ["Repl ex  0 x  1"]
    for own, other, ratio in (("a", "b", 100 / 101), ("b", "a", 101 / 100)):
        before, after = frames(f"{own}/md.trr")[10:12]
        source = frames(f"{other}/apart.trr")[11]
        assert largest_gap(before, frames(f"{own}/apart.trr")[10]) < 1e-5
        assert largest_gap(after, source) < 1e-5 and after.box == pytest.approx(source.box, abs=1e-5)
        assert source.velocities is not None
        assert after.velocities == pytest.approx(source.velocities * np.sqrt(ratio), abs=1e-4)

    energies, volumes = ([energy(f"{f}/md.edr", term).values[1] for f in "ab"] for term in ("Potential", "Volume"))
    betas = 1 / (BOLTZMANN * np.array([100, 101]))
    [energy_term], [volume_term] = logged("b/md.log", r"dE_term = *(\S+)"), logged("b/md.log", r"dpV = *(\S+)")
    assert float(energy_term) == pytest.approx((betas[0] - betas[1]) * (energies[1] - energies[0]), rel=2e-3)
    assert float(volume_term) == pytest.approx(
        (betas[0] - 20 * betas[1]) * BAR_NM3 * (volumes[1] - volumes[0]), rel=2e-3
    )


@pytest.mark.parametrize("second_temperature", [100, 104])
def test_lambda_exchange_uses_gromacs_energies_even_beyond_the_neighbours(second_temperature: int) -> None:
    common = DECOUPLED | {"nsteps": 12, "tcoupl": "nose-hoover", "tau_t": 2, "nstenergy": 10}
    replicas: list[Settings] = [
        {"init_lambda_state": 0, "ref_t": 100},
        {"init_lambda_state": 2, "ref_t": second_temperature},
    ]
    argon(common, *replicas)
    mdrun("-backend cpu -deffnm md -multidir a b -replex 10")
    assert np.loadtxt("a/md.xvg", comments=("#", "@")).shape[1] == 4  # The time, dH/dl, and states 0 and 1.

    energies = []  # Of each replica's atoms, in states 0 and 2.
    for seed, own in enumerate(replicas, 1):
        grompp("all", "", LIQUID | common | own | {"gen_seed": seed, "calc_lambda_neighbors": -1})
        gmx_mdrun("-deffnm all")
        energies.append(
            energy("all.edr", "Potential").values[1] + np.loadtxt("all.xvg", comments=("#", "@"))[1, [2, 4]]
        )
    change = (energies[1] - energies[0]) / (BOLTZMANN * np.array([100, second_temperature]))
    [term] = logged("a/md.log", r"dE_term = *(\S+)")
    assert float(term) == pytest.approx(change[0] - change[1], rel=2e-3, abs=2e-4)


def energies_in(folder: str, trajectory: str) -> Array:
    gmx_mdrun(f"-s {folder}/md -deffnm cross -rerun {trajectory}")
    return energy("cross.edr", "Potential").values


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({}, {"define": "-DEPSILON=0.9"}, "the Lennard-Jones parameters"),
        ({"define": "-DSPRING=1000"}, {"define": "-DSPRING=2000"}, "bonded interactions"),
        ({}, {"rvdw": 0.9, "rcoulomb": 0.9, "ref_t": 104}, "rcoulomb"),
        (SQUEEZED, SQUEEZED | {"vdw_modifier": "force-switch", "rvdw_switch": 0.6, "dispcorr": "ener"}, "DispCorr"),
        (DECOUPLED | {"init_lambda_state": 1}, DECOUPLED | {"init_lambda_state": 3, "sc_alpha": 0.3}, "the soft core"),
    ],
)
def test_potentials_that_differ_exchange_by_the_cross_energies_of_gromacs(
    first: Settings, second: Settings, words: str
) -> None:
    argon({"ref_t": 100, "nsteps": 11, "nstxout": 11, "nstvout": 0}, first, second)
    mdrun("-backend cpu -deffnm md -multidir a b -replex 10 -hrex")
    mdrun("-backend cpu -s md -deffnm apart -multidir a b")
    assert words in Path("a/md.log").read_text().split("Hamiltonian replica exchange")[1]
    gains = [energies_in(f, "b/apart.trr")[1] - energies_in(f, "a/apart.trr")[1] for f in "ab"]
    wanted = (gains[0] / 100 - gains[1] / float(str(second.get("ref_t", 100)))) / BOLTZMANN
    [term] = logged("a/md.log", r"dE_term = *(\S+)")
    assert float(term) == pytest.approx(wanted, rel=2e-3, abs=2e-3)


@pytest.mark.parametrize("words", ["", "-nex 9"])
def test_hamiltonian_exchange_leaves_each_spring_its_own_distribution(words: str) -> None:
    springs = [400, 600, 900]
    gas = SPARSE | {"ref_t": 100, "integrator": "sd", "tcoupl": "no", "nsteps": 5000, "nstenergy": 10}
    argon(gas, *({"define": f"-DSPRING={k} -DEPSILON=0"} for k in springs))
    mdrun(f"{EXCHANGE} {words}")
    assert len(logged("a/md.log", r"^Repl ex .*x|^Accepted Exchanges: +[12]")) > 100
    lengths = np.linspace(0, 1, 2000)
    for folder, k in zip("abc", springs, strict=True):
        spring = k * (lengths - 0.4) ** 2 / 2
        exact = 20 * np.average(spring, weights=lengths**2 * np.exp(-spring / (BOLTZMANN * 100)))
        means = block_means(energy(f"{folder}/md.edr", "Potential").values)
        assert abs(means.mean() - exact) < 3.5 * means.std() / np.sqrt(len(means) - 1) < 0.15 * exact


@pytest.mark.skipif("PLUMED_KERNEL" not in os.environ, reason="PLUMED_KERNEL is not set")
def test_biases_of_plumed_exchange_and_no_trial_leaves_a_trace() -> None:
    argon({"ref_t": 100, "nsteps": 25}, {}, {})
    centres = {"a": 0.36, "b": 0.38}
    for folder, centre in centres.items():
        Path(folder, "plumed.dat").write_text(
            f"d: DISTANCE ATOMS=1,2\nRESTRAINT ARG=d AT={centre} KAPPA=2000 STRIDE=2\n"
            "METAD ARG=d SIGMA=1 HEIGHT=1e-9 PACE=5\nPRINT ARG=d FILE=d\n"
        )
    mdrun("-backend cpu -s md -deffnm apart -multidir a b -plumed plumed")
    a, b = (np.loadtxt(name)[11, 1] for name in ("a/d.0", "b/d.1"))
    mdrun("-backend cpu -deffnm md -multidir a b -plumed plumed -replex 10")
    wanted = 1000 * ((b - 0.36) ** 2 - (a - 0.36) ** 2 + (a - 0.38) ** 2 - (b - 0.38) ** 2) / (BOLTZMANN * 100)
    [term] = logged("a/md.log", r"dE_term = *(\S+)")
    assert float(term) == pytest.approx(wanted, rel=2e-3, abs=1e-3)
    assert (len(np.loadtxt("a/d.0")), len(np.loadtxt("a/HILLS.0"))) == (26, 5)
    Path("b/plumed.dat").write_text("COORDINATION GROUPA=1-9 R_0=0.3 NLIST NL_CUTOFF=1 NL_STRIDE=5\n")
    assert "uses NL_STRIDE" in mdrun("-backend cpu -deffnm md -multidir a b -plumed plumed -replex 10", status=1)


def block_means(series: Array) -> Array:
    """The first of the blocks is left for melting the lattice."""
    return np.array([block.mean() for block in np.array_split(series, 21)[1:]])


def test_acceptance_is_what_the_energies_of_gromacs_imply() -> None:
    ladder(SPARSE | {"nsteps": 21_000, "nstenergy": 10, "nstxout_compressed": 0})
    mdrun("-backend cpu -deffnm md -multidir a b c -replex 10")
    for folder in "abc":
        gmx_mdrun(f"-s {folder}/md -deffnm {folder}/gromacs")
    potentials = [energy(f"{folder}/gromacs.edr", "Potential").values for folder in "abc"]
    betas = 1 / (BOLTZMANN * np.array([100, 108, 117]))
    [summary] = logged("c/md.log", r"^Repl  average probabilities:\n.*\nRepl(.*)")
    for pair, folder in enumerate("ac"):
        costs = np.array(logged(f"{folder}/md.log", r"dE_term = *(\S+)"), float)
        expected_costs = (betas[pair] - betas[pair + 1]) * (potentials[pair + 1] - potentials[pair])
        chances, expected_chances = (np.exp(-np.maximum(series, 0)) for series in (costs, expected_costs))
        ours, theirs = block_means(chances), block_means(expected_chances)
        error = np.sqrt((ours.var(ddof=1) + theirs.var(ddof=1)) / len(ours))
        assert error < 0.03 and abs(ours.mean() - theirs.mean()) < 4 * error
        assert float(summary.split()[pair]) == pytest.approx(chances.mean(), abs=0.006)


@pytest.mark.parametrize("words", ["", "-nex 20"])
def test_exchanges_between_ranks_are_those_of_one_process(words: str) -> None:
    ladder({"nsteps": 200})
    mdrun(f"{EXCHANGE} -reprod {words}")
    expected = trajectories()
    assert logged("a/md.log", r"^Repl ex  0 x|^Accepted Exchanges: +[12]")
    for ranks in "23":
        run([*MPIRUN, ranks, *mdrun_command(f"{EXCHANGE} -reprod {words}")])
        assert trajectories() == expected


def test_replicas_of_two_ranks_each_exchange_as_those_of_one() -> None:
    argon({"nsteps": 40, "rcoulomb": 0.6, "rvdw": 0.6}, {"ref_t": 100}, {"ref_t": 101})
    words = "-backend cpu -s md -multidir a b -replex 10 -deffnm"
    mdrun(f"{words} whole")
    run([*MPIRUN, "4", *mdrun_command(f"{words} shared")])
    exchanges = logged("a/whole.log", "^Repl ex .*")
    assert "Repl ex  0 x  1" in exchanges and logged("a/shared.log", "^Repl ex .*") == exchanges
    for folder in "ab":
        assert largest_gap(frames(f"{folder}/shared.trr")[-1], frames(f"{folder}/whole.trr")[-1]) < 1e-4


def test_without_the_plug_in_several_copies_are_refused() -> None:
    ladder({})
    copy = shutil.copy(OCTOMD, str(Path("octomd").resolve()))
    assert "2 copies" in run([*MPIRUN, "2", copy, "mdrun"], status=1)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_replicas_that_are_killed_continue_as_if_unbroken(how: signal.Signals) -> None:
    ladder(SPARSE | {"nsteps": -1})
    with mdrun_in_background(f"{EXCHANGE} -reprod -cpt 0") as process:
        wait_until(Path("b/md_prev.cpt").exists, process)
        process.send_signal(how)
        process.wait()
    assert how == signal.SIGKILL or len({checkpoint_step(f"{folder}/md.cpt") for folder in "abc"}) == 1
    mdrun(f"{EXCHANGE} -reprod -cpi -nsteps 200")
    continued, end = trajectories(), checkpoint_step("a/md.cpt")
    mdrun(f"{EXCHANGE} -reprod -nsteps {end}")
    assert continued == trajectories()


def test_a_kill_between_two_replicas_checkpoints_costs_one_checkpoint() -> None:
    ladder(SPARSE | {"nsteps": 1000})
    mdrun(f"{EXCHANGE} -nsteps 100")
    Path("b/md.cpt").unlink()
    assert "all start from step 0" in mdrun(f"{EXCHANGE} -cpi -nsteps 200")
    mdrun(f"{EXCHANGE} -cpi -nsteps 100")
    Path("b/md_prev.cpt").rename("b/md.cpt")
    assert "all start from step 200" in mdrun(f"{EXCHANGE} -cpi -nsteps 200")
    for folder in "abc":
        assert steps(f"{folder}/md.xtc") == [0, 100, 200, 300, 400]
        assert [checkpoint_step(f"{folder}/{name}.cpt") for name in ("md_prev", "md")] == [200, 400]

    Path("b/md.cpt").unlink()
    assert "another replica is at step 0" in mdrun(f"{EXCHANGE} -cpi", status=1)
