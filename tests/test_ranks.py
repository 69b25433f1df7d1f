"""One simulation that mpirun shares among ranks."""

import re
from pathlib import Path

import pytest
from systems import BAROSTAT, THERMOSTAT, water
from tools import all_files, assert_same_run, mdrun, mdrun_command, run


def on_ranks(count: int, words: str, status: int = 0) -> str:
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(count)]
    return run(launcher + mdrun_command(f"-backend cpu {words}"), status)


def test_a_checkpoint_continues_on_any_number_of_ranks() -> None:
    water("md", THERMOSTAT | BAROSTAT | {"nsteps": 60})
    mdrun("-s md -deffnm whole")
    on_ranks(3, "-deffnm md -nsteps 13")
    mdrun("-deffnm md -nsteps 18 -cpi")
    on_ranks(4, "-deffnm md -cpi -dd 1 2 2 -nstlist 10")
    assert_same_run("md", "whole")
    assert re.findall("Domain decomposition grid (.*)", Path("md.log").read_text()) == ["3 x 1 x 1", "1 x 2 x 2"]


@pytest.mark.parametrize(
    ("ranks", "words", "message"),
    [
        (5, "", "too small for 5 ranks(.|\n)*4 ranks would do"),
        (2, "-dd 2 2 1", "one domain for each of the 2 ranks"),
        (2, "-dd 2 x 1", "-dd takes the numbers"),
        (2, "-reprod", "-reprod with several ranks"),
    ],
)
def test_what_cannot_be_shared_is_refused_once(ranks: int, words: str, message: str) -> None:
    water()
    before = all_files()
    printed = on_ranks(ranks, f"-deffnm md {words}", status=1)
    assert printed.count("error: ") == 1 and re.search(message, printed)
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
