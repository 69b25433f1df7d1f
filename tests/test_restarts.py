"""A run that is stopped, killed or handed to GROMACS goes on as if nothing had happened."""

import random
import re
import signal
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from systems import BAROSTAT, DETERMINISTIC_NPT, LAMBDA_STATES, THERMOSTAT, Settings, grompp, water
from tools import (
    Array,
    all_files,
    assert_same_run,
    checkpoint_step,
    energy,
    energy_names,
    frames,
    gmx,
    gmx_mdrun,
    largest_gap,
    mdrun,
    mdrun_command,
    mdrun_in_background,
    run,
    size_of,
    steps,
    wait_until,
)

Engine = Callable[[str], str]


def assert_evenly_spaced(last: int) -> None:
    assert steps("md.xtc") == list(range(0, last + 1, 10))
    assert steps("md.trr") == list(range(0, last + 1, 20))
    assert energy("md.edr", "Potential").times / 0.002 == pytest.approx(sorted({*range(0, last, 20), last}))


@pytest.mark.parametrize("coupling", [THERMOSTAT | BAROSTAT, DETERMINISTIC_NPT], ids=["stochastic", "deterministic"])
def test_stops_between_outputs_change_nothing(coupling: Settings) -> None:
    water("md", coupling | {"init_step": 500, "nsteps": 60})
    mdrun("-s md -deffnm whole")
    for words in ("-nsteps 13", "-nsteps 18 -cpi", "-cpi md.cpt -append"):
        mdrun(f"-deffnm md {words}")
    assert_same_run("md", "whole")


@pytest.mark.parametrize(("first", "second"), [(mdrun, gmx_mdrun), (gmx_mdrun, mdrun)], ids=["to", "from"])
def test_a_run_is_handed_over_to_and_from_gromacs(first: Engine, second: Engine) -> None:
    Path("index.ndx").write_text(f"[ System ]\n{' '.join(map(str, range(1, 649)))}\n[ One ]\n1 2 3\n[ Two ]\n4 5 6\n")
    water("md", DETERMINISTIC_NPT | {"DispCorr": "EnerPres", "energygrps": "One Two"}, "-n index.ndx")
    gmx_mdrun("-s md -deffnm whole")
    first("-deffnm md -nsteps 26")
    second("-deffnm md -cpi md.cpt -append")
    assert_same_run("md", "whole")
    assert energy_names("md.edr") == energy_names("whole.edr")


BERENDSEN = THERMOSTAT | BAROSTAT | {"tcoupl": "berendsen", "pcoupl": "berendsen"}
# The run stops between the two halves of a chain's step.
CHAINS = THERMOSTAT | {"tcoupl": "nose-hoover", "nsttcouple": 5, "nh_chain_length": 3}
# With an acceleration group, GROMACS takes its legacy simulator.
LEGACY: Settings = {"acc_grps": "One", "accelerate": "1e-6 0 0"}


@pytest.mark.parametrize(("first", "second"), [(mdrun, gmx_mdrun), (gmx_mdrun, mdrun)], ids=["to", "from"])
@pytest.mark.parametrize(
    "settings", [BERENDSEN, CHAINS, CHAINS | LEGACY], ids=["berendsen", "chains", "legacy simulator"]
)
def test_velocity_verlet_is_handed_over(settings: Settings, first: Engine, second: Engine) -> None:
    Path("index.ndx").write_text("[ System ]\n" + " ".join(map(str, range(1, 649))) + "\n[ One ]\n1 2 3\n")
    water("md", settings | {"integrator": "md-vv"}, "-n index.ndx")
    gmx_mdrun("-s md -deffnm whole")
    first("-deffnm md -nsteps 26")
    second("-deffnm md -cpi md.cpt -append")
    assert largest_gap(frames("md.trr")[-1], frames("whole.trr")[-1]) < 1e-4
    got, wanted = energy("md.edr", "Conserved-En."), energy("whole.edr", "Conserved-En.")
    assert got.values == pytest.approx(wanted.values, abs=1)


@pytest.mark.parametrize(("first", "second"), [(mdrun, gmx_mdrun), (gmx_mdrun, mdrun)], ids=["to", "from"])
def test_free_energy_samples_that_wait_for_an_energy_frame_are_handed_over(first: Engine, second: Engine) -> None:
    def samples(name: str) -> Array:
        gmx(f"energy -f {name}.edr -s md.tpr -odh samples.xvg")
        return np.loadtxt("samples.xvg", comments=("#", "@"))

    water("md", LAMBDA_STATES | {"separate_dhdl_file": "no", "dhdl_print_energy": "total"})
    gmx_mdrun("-s md -deffnm whole")
    first("-deffnm md -nsteps 32")
    second("-deffnm md -cpi md.cpt -append")
    assert len(samples("whole")) == 9
    assert samples("md") == pytest.approx(samples("whole"), rel=1e-4)


def test_a_tpr_that_gains_or_loses_an_energy_term_is_not_appended() -> None:
    water("plain")
    water("corrected", {"DispCorr": "Ener"})
    for first, second, words in [("plain", "corrected", "no place for"), ("corrected", "plain", "does not compute")]:
        mdrun(f"-s {first} -deffnm md -nsteps 12")
        assert re.search(f"{words} .* term 'Disper. corr.'", mdrun(f"-s {second} -deffnm md -cpi", status=1))
        mdrun(f"-s {second} -deffnm md -cpi -noappend")
        assert ("Disper. corr." in energy_names("md.part0002.edr")) == (second == "corrected")


def test_grompp_takes_the_state_from_a_checkpoint() -> None:
    water("md", DETERMINISTIC_NPT)
    mdrun("-deffnm md")
    grompp("next", "-c water.gro -p water.top -t md.cpt", DETERMINISTIC_NPT | {"continuation": "yes", "nsteps": 0})
    gmx_mdrun("-deffnm next")
    end, start = frames("md.trr")[-1], frames("next.trr")[0]
    assert largest_gap(start, end) < 1e-6
    assert start.box == pytest.approx(end.box)
    assert start.velocities == pytest.approx(end.velocities, abs=1e-5)


def test_cpi_without_a_checkpoint_starts_afresh_unless_it_must_append() -> None:
    water()
    before = all_files()
    assert "md.cpt does not exist" in mdrun("-deffnm md -cpi -append", status=1)
    assert all_files() == before
    mdrun("-deffnm md -cpi")
    assert_evenly_spaced(40)


def test_a_checkpoint_under_another_extension_is_not_taken_for_missing() -> None:
    water()
    mdrun("-deffnm md -nsteps 10")
    Path("md.cpt").rename("md.cpt.bak")
    assert "Checkpoint: md.cpt.bak, step 10" in mdrun("-deffnm md -cpi md.cpt.bak")


def test_a_vanished_folder_ends_the_run_with_its_cause() -> None:
    water()
    Path("out").mkdir()
    with mdrun_in_background("-s md -deffnm out/md -nsteps -1 -cpt 0") as process:
        wait_until(Path("out/md.cpt").exists, process)
        Path("out").rename("elsewhere")
        assert re.search(r"cannot write out/md\w*.cpt: No such file or directory", process.communicate()[1])
        assert process.returncode == 1
    assert checkpoint_step("elsewhere/md.cpt") > 0


def test_a_finished_run_continues_without_effect_and_an_extended_one_goes_on() -> None:
    water()
    mdrun("-deffnm md")
    mdrun("-deffnm md -cpi")
    assert_evenly_spaced(40)
    gmx("convert-tpr -s md.tpr -o longer.tpr -nsteps 60")
    mdrun("-deffnm md -s longer -cpi")
    assert_evenly_spaced(60)
    assert (checkpoint_step("md_prev.cpt"), checkpoint_step("md.cpt")) == (40, 60)
    assert "the checkpoint is at step 60, but md.tpr ends at step 40" in mdrun("-deffnm md -cpi", status=1)


def test_noappend_numbers_the_parts_and_later_parts_follow_suit() -> None:
    water()
    mdrun("-deffnm md -nsteps 15")
    mdrun("-deffnm md -nsteps 15 -cpi -noappend")
    mdrun("-deffnm md -cpi")
    parts = [steps(f"md{part}.xtc") for part in ("", ".part0002", ".part0003")]
    assert parts == [[0, 10], [20, 30], [30, 40]]
    assert Path("md.part0003.gro").exists()


def test_maxh_exits_0_with_a_checkpoint_and_no_structure() -> None:
    water()
    mdrun("-deffnm md -nsteps -1 -maxh 0.0005")
    assert not Path("md.gro").exists()
    stop = checkpoint_step("md.cpt")
    mdrun("-deffnm md -cpi -nsteps 25")
    assert_evenly_spaced(stop + 25)


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_exits_1_with_a_checkpoint_and_a_second_run_is_refused_meanwhile(stop_signal: signal.Signals) -> None:
    water()
    with mdrun_in_background("-deffnm md -nsteps -1") as process:
        wait_until(lambda: size_of("md.xtc") > 0, process)
        for words in ("", "-cpi", "-g other"):
            assert "another run is writing md." in mdrun(f"-deffnm md {words}", status=1)
        process.send_signal(stop_signal)
        assert f"Received {stop_signal.name}" in process.communicate()[1]
        assert process.returncode == 1
    assert not [*Path().glob("md.gro"), *Path().glob("#*"), *Path().glob("other*")]
    stop = checkpoint_step("md.cpt")
    mdrun("-deffnm md -cpi -nsteps 25")
    assert_evenly_spaced(stop + 25)


def test_kills_at_random_moments_lose_and_double_no_frame() -> None:
    water()
    mdrun("-deffnm md -nsteps 5")
    moments = random.Random(1)
    for _ in range(15):
        old = Path("md.cpt").read_bytes()

        def has_new_checkpoint(old: bytes = old) -> bool:
            return Path("md.cpt").read_bytes() != old

        with mdrun_in_background("-deffnm md -cpi -append -nsteps -1 -cpt 0 -nstlist 10") as process:
            wait_until(has_new_checkpoint, process)
            time.sleep(moments.uniform(0, 0.1))
    stop = checkpoint_step("md.cpt")
    mdrun("-deffnm md -cpi -append -nsteps 25")
    assert_evenly_spaced(stop + 25)


def test_a_full_disk_names_the_file_and_the_run_continues_once_there_is_room() -> None:
    water("md", {"nsteps": 200})
    words = "-deffnm md -cpi -cpt 0 -nstlist 10"
    mdrun("-s md -deffnm warm -nstlist 10")  # The limit would also hit the kernel compiler's files.
    message = run(["bash", "-c", 'ulimit -f 60; exec "$@"', "bash", *mdrun_command(words)], status=1)
    assert "cannot write md.trr: File too large" in message
    assert steps("md.trr") == [0, 20, 40]
    assert not Path("md.gro").exists()

    mdrun(f"{words} -append")
    assert_evenly_spaced(200)


def test_a_truncated_checkpoint_is_refused_and_the_one_before_it_serves() -> None:
    water()
    mdrun("-deffnm md -nsteps 10")
    mdrun("-deffnm md -nsteps 20 -cpi")
    Path("md.cpt").write_bytes(Path("md.cpt").read_bytes()[:-40])
    before = all_files()
    assert "-cpi md_prev.cpt" in mdrun("-deffnm md -cpi", status=1)
    assert all_files() == before
    mdrun("-deffnm md -cpi md_prev.cpt")
    assert_evenly_spaced(40)
