"""One simulation that is shared among the ranks of mpirun, or among the devices of -gpu_id."""

import os
import re
from pathlib import Path

import pytest
from systems import BAROSTAT, FROM_CENTRE, THERMOSTAT, Settings, water, well
from test_awh import SHORT, along_lambda, along_radius
from test_expanded_ensemble import EXPANDED, TEMPERING
from test_plumed import METADYNAMICS, with_script
from test_reproducibility import SEAM, assert_same_files
from tools import (
    OCTOMD,
    all_files,
    assert_same_run,
    energy,
    energy_names,
    frames,
    largest_gap,
    mdrun,
    mdrun_command,
    run,
    table,
)


def on_ranks(count: int, words: str, status: int = 0) -> str:
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(count)]
    return run(launcher + mdrun_command(f"-backend cpu {words}"), status)


def on_devices(count: int, words: str) -> str:
    return mdrun(f"-backend opencl -gpu_id {'0' * count} {words}")


def test_a_checkpoint_continues_on_any_number_of_ranks_or_devices() -> None:
    water("md", THERMOSTAT | BAROSTAT | {"nsteps": 60})
    mdrun("-s md -deffnm whole")
    on_ranks(3, "-deffnm md -nsteps 13")
    mdrun("-deffnm md -nsteps 8 -cpi")
    on_devices(2, "-deffnm md -nsteps 10 -cpi")
    on_ranks(4, "-deffnm md -cpi -dd 1 2 2 -nstlist 10")
    assert_same_run("md", "whole")
    log = Path("md.log").read_text()
    assert re.findall("Domain decomposition grid (.*);", log) == ["3 x 1 x 1", "2 x 1 x 1", "1 x 4 x 1"]
    assert log.count("Checked the exchanges; the forces differ from one device's by") == 1


SHORT_WELL: Settings = {"nsteps": 60, "dt": 0.002, "nstenergy": 10, "nstxout": 60, "nstlog": 60}
METHODS: dict[str, Settings] = {
    "stochastic dynamics": {"integrator": "sd", "tcoupl": "no"},
    "expanded ensemble": EXPANDED,
    "tempering": EXPANDED | TEMPERING,
    "awh": along_radius() | SHORT | {"awh_nstout": 60},
    "awh on lambda": along_lambda() | SHORT | {"awh_nstout": 60, "awh_nstsample": 10},
    "pull constraint": FROM_CENTRE | {"pull_coord1_type": "constraint", "pull_coord1_init": 0.1, "continuation": "no"},
    "deform": {"deform": "0.05 0 0.02 0.3 0.1 0", "deform_init_flow": "yes", "integrator": "md", "tcoupl": "no"},
}


@pytest.mark.parametrize("method", METHODS)
def test_a_method_takes_the_path_of_one_rank(method: str) -> None:
    well("md", METHODS[method] | SHORT_WELL)
    mdrun("-s md -deffnm whole")
    on_ranks(3, "-deffnm md")
    assert largest_gap(frames("md.trr")[-1], frames("whole.trr")[-1]) < 1e-5
    assert energy_names("md.edr") == energy_names("whole.edr")
    for term in ("Potential", "Kinetic-En."):
        assert energy("md.edr", term).values == pytest.approx(energy("whole.edr", term).values, abs=0.01)
    if Path("whole.xvg").exists():
        assert table("md.xvg") == pytest.approx(table("whole.xvg"), abs=0.01)


@pytest.mark.skipif("PLUMED_KERNEL" not in os.environ, reason="PLUMED_KERNEL is not set")
def test_plumed_sees_and_pushes_the_atoms_of_all_ranks() -> None:
    water("md", THERMOSTAT | BAROSTAT)
    script = METADYNAMICS + "e: ENERGY\nRESTRAINT ARG=e AT=0 SLOPE=-0.1\nPRINT ARG=e FILE={name}.energy\n"
    mdrun(with_script("whole", script))
    on_ranks(3, with_script("shared", script))
    assert_same_run("shared", "whole")
    for extension, tolerance in (("colvar", 0.01), ("dipole", 1e-3), ("energy", 0.2)):
        assert table(f"shared.{extension}") == pytest.approx(table(f"whole.{extension}"), abs=tolerance)


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_reproducible_run_continues_bit_for_bit(backend: str) -> None:
    water("md", THERMOSTAT | BAROSTAT | {"nsteps": 130})
    on_two = on_ranks if backend == "cpu" else on_devices
    on_two(2, "-s md -deffnm whole -reprod")
    on_two(2, "-s md -deffnm parts -reprod -nsteps 113")
    assert SEAM not in on_two(2, "-s md -deffnm parts -reprod -cpi")
    assert_same_files("parts", "whole", {".edr", ".gro", ".trr"})
    assert SEAM in on_ranks(3, "-s md -deffnm parts -reprod -cpi -nsteps 10")


def test_tiles_serve_several_devices() -> None:
    water("md", THERMOSTAT | BAROSTAT)
    mdrun("-s md -deffnm whole")
    on_devices(2, "-deffnm md -pairkernel tiles")
    assert_same_run("md", "whole")


def test_bench_compares_several_devices_with_one() -> None:
    water("md", THERMOSTAT | BAROSTAT)
    printed = run([OCTOMD, "bench", "md", "-backend", "opencl", "-gpu_id", "0,0", "-nsteps", "10", "-notunepme"])
    several, one = printed.split("The same on the first GPU alone")
    assert "post_positions" in several and "post_positions" not in one
    assert re.search(r"^2 GPUs run at [\d.]+ times the speed of one$", one, re.MULTILINE)


@pytest.mark.parametrize(
    ("words", "message"),
    [("-dd 2 2 1", "one domain for each of the 2 ranks"), ("-dd 2 x 1", "-dd takes the numbers")],
)
def test_what_cannot_be_shared_is_refused_once(words: str, message: str) -> None:
    water()
    before = all_files()
    printed = on_ranks(2, f"-deffnm md {words}", status=1)
    assert printed.count("error: ") == 1 and message in printed
    assert all_files() == before


def test_without_shared_windows_the_ranks_use_messages(monkeypatch: pytest.MonkeyPatch) -> None:
    water("md", THERMOSTAT | BAROSTAT)
    mdrun("-s md -deffnm whole")
    monkeypatch.setenv("OMPI_MCA_osc", "ucx")
    on_ranks(2, "-deffnm md")
    assert_same_run("md", "whole")


def test_a_rank_that_lacks_its_gpu_is_named() -> None:
    water()
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe"]
    first, second = (["-n", "1", *mdrun_command(f"-deffnm md {words}")] for words in ("-nb cpu", "-gpu_id 97,"))
    assert re.search(r"error: rank 1 on \S+: with -gpu_id 97", run([*launcher, *first, ":", *second], status=1))


def test_a_blow_up_ends_all_ranks_with_one_message_and_a_structure() -> None:
    water("md", {"gen_temp": 3e6, "verlet_buffer_tolerance": -1, "rlist": 0.9})
    printed = on_ranks(3, "-deffnm md", status=1)
    assert printed.count("error: ") == 1
    assert not Path("md.gro").exists()
