"""Simulations whose copies of PLUMED talk through MPI, with the build that MPI_PLUMED_KERNEL names."""

import os
from pathlib import Path

import pytest
from systems import water
from tools import MPIRUN, checkpoint_step, mdrun, mdrun_command, run, table

pytestmark = pytest.mark.skipif("MPI_PLUMED_KERNEL" not in os.environ, reason="MPI_PLUMED_KERNEL is not set")

FOLDERS = "-s ../md -plumed ../plumed.dat -multidir a b"
# The springs pull the replicas apart, so that their mean is neither's own distance.
SCRIPT = """d: DISTANCE ATOMS=1,4
RESTRAINT ARG=d AT=@replicas:0.3,0.9 KAPPA=2000
mean: ENSEMBLE ARG=d
PRINT ARG=d,mean.d FILE=../COLVAR
"""


def prepare(script: str = SCRIPT, **settings: object) -> None:
    water(settings={"nsteps": 60} | settings)
    Path("plumed.dat").write_text(script)
    for folder in "ab":
        Path(folder).mkdir()


def joined(words: str = "", status: int = 0, ranks: int = 2, kernel: str = "MPI_PLUMED_KERNEL") -> str:
    command = [*MPIRUN, str(ranks), *mdrun_command(f"{FOLDERS} {words}")]
    return run(command, status, env={"PLUMED_KERNEL": os.environ[kernel]})


def assert_both_know_the_mean(rows: int) -> None:
    first, second = table("COLVAR.0"), table("COLVAR.1")
    assert len(first) == len(second) == rows
    assert abs(first[-1, 1] - second[-1, 1]) > 0.01
    for own in (first, second):
        assert own[:, 2] == pytest.approx((first[:, 1] + second[:, 1]) / 2, abs=2e-6)


@pytest.mark.parametrize("ranks", [2, 4])
def test_an_ensemble_average_holds_on_every_step_and_after_a_restart(ranks: int) -> None:
    prepare()
    joined("-nsteps 40", ranks=ranks)
    assert_both_know_the_mean(41)
    joined("-cpi", ranks=ranks)
    assert_both_know_the_mean(41 + 21)


def test_they_stop_at_one_step() -> None:
    prepare(nsteps=-1)
    joined("-maxh 0.001")
    last = checkpoint_step("a/state.cpt")
    assert checkpoint_step("b/state.cpt") == last
    assert len(table("COLVAR.0")) == len(table("COLVAR.1")) == last + 1


def test_their_walkers_share_each_hill_at_once() -> None:
    prepare(SCRIPT + "m: METAD ARG=d SIGMA=90 HEIGHT=1 PACE=10 WALKERS_MPI\nPRINT ARG=m.bias FILE=../BIAS\n")
    joined()
    for number in "01":
        assert table(f"BIAS.{number}")[[10, 11, 60], 1] == pytest.approx([0, 2, 10], abs=1e-3)


def test_a_failure_in_one_ends_the_other() -> None:
    prepare(SCRIPT + "t: TIME\nCOMMITTOR ARG=t STRIDE=1 BASIN_LL1=@replicas:9,0.025 BASIN_UL1=10\n")
    assert "PLUMED cannot end the run of one replica" in joined(status=1)


def test_what_cannot_be_joined_is_refused_and_leaves_no_file() -> None:
    prepare()
    assert "mpirun -n 2" in mdrun(FOLDERS, status=1)
    assert "must be built with octomd's MPI" in joined(status=1, kernel="PLUMED_KERNEL")
    assert "drop -replex" in joined("-replex 10", status=1)
    assert "only dynamics" in joined("-rerun ../conf.gro", status=1)
    for folder, steps in (("a", 10), ("b", 20)):
        run(["gmx", "convert-tpr", "-s", "md", "-o", f"{folder}.tpr", "-nsteps", str(steps)])
        Path(f"{folder}.tpr").rename(f"{folder}/own.tpr")
    command = [*MPIRUN, "2", *mdrun_command(FOLDERS.replace("../md", "own"))]
    assert "from step 0 to step 10, and another from step 0 to step 20" in run(command, status=1)
    assert {path.name for folder in "ab" for path in Path(folder).iterdir()} == {"own.tpr"}
