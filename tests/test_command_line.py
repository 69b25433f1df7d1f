"""What scripts pass to gmx mdrun works, or is refused by name before anything is touched."""

import re
from pathlib import Path

import pytest
from systems import water
from tools import OCTOMD, all_files, checkpoint_step, mdrun, run, steps


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-defnm md", "did you mean -deffnm?"),
        ("-cpi -noapend", "did you mean -noappend?"),
        ("-nosuchflag", "no flag -nosuchflag"),
        ("-nsteps 1e3", "-nsteps takes a whole number, not '1e3'"),
        ("-nsteps -3", "-nsteps is -3"),
        ("-maxh -v", "-maxh takes a number"),
        ("-nb gup", "-nb takes one of auto|cpu|gpu"),
        ("-s a -s b", "-s is given twice"),
        ("-v md.tpr", "'md.tpr' belongs to no flag"),
        ("-membed", "-membed (membrane embedding)"),
        ("-s absent", "absent.tpr"),
    ],
)
def test_a_wrong_command_line_says_what_is_wrong(words: str, message: str) -> None:
    assert message in mdrun(words, status=1)
    assert not all_files()


def test_all_that_is_unsupported_is_refused_at_once_and_no_output_is_touched() -> None:
    water("md", {"integrator": "bd", "tc_grps": "System", "tau_t": 1, "ref_t": 300, "dt": 1e-5, "coulombtype": "ewald"})
    Path("md.log").write_text("an earlier run")
    before = all_files()
    message = mdrun("-deffnm md -membed -c out.g96", status=1)
    for name in ("integrator = bd", "coulombtype", "-membed", "out.g96"):
        assert name in message
    assert all_files() == before


@pytest.mark.parametrize(
    ("words", "env", "message"),
    [
        ("-backend none", {}, "none"),
        ("-c absent/out", {}, "cannot write absent/out.gro: No such file or directory"),
        ("", {"OMPI_COMM_WORLD_SIZE": "2"}, "2 copies"),
        ("", {"SLURM_STEP_NUM_TASKS": "4"}, "4 copies"),
        ("", {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "1", "SLURM_PTY_PORT": "1"}, "4 copies"),
        ("", {"MV2_COMM_WORLD_SIZE": "3"}, "3 copies"),
        ("", {"PMI_ID": "0", "MPI_LOCALNRANKS": "2"}, "at least 2 copies"),
        ("", {"PALS_RANKID": "0", "PALS_LOCAL_SIZE": "4"}, "at least 4 copies"),
        ("", {"ALPS_APP_PE": "5"}, "at least 6 copies"),
    ],
)
def test_a_run_that_cannot_start_leaves_no_trace(words: str, env: dict[str, str], message: str) -> None:
    water()
    Path("md.edr").write_text("an earlier run")
    before = all_files()
    assert message in mdrun(f"-deffnm md {words}", status=1, env=env)
    assert all_files() == before


def test_flags_for_gromacs_own_work_split_are_noted_in_the_log() -> None:
    water()
    flags = ["-pme gpu", "-update cpu", "-ntmpi 4", "-npme -1", "-dd 2 2 1", "-dlb yes"]
    mdrun(f"-deffnm md -nsteps 0 -nice 1 {' '.join(flags)}")
    log = Path("md.log").read_text()
    for flag in flags:
        assert f"Note: {flag}: " in log


def test_threads_are_counted_as_gromacs_counts_them() -> None:
    water()
    assert "2 threads" in mdrun("-deffnm md -nsteps 0 -nb cpu -ntmpi 2 -ntomp 1 -pin off")
    assert "2 threads" in mdrun("-deffnm md -nsteps 0 -nb cpu -ntmpi 2 -pin off", env={"OMP_NUM_THREADS": "1"})


@pytest.mark.parametrize("words", ["-pin on -pinoffset 5000", "-pinoffset -1", "-nt 2 -pinstride 5000"])
def test_threads_that_cannot_be_pinned_run_unpinned(words: str) -> None:
    water()
    mdrun(f"-deffnm md -nsteps 0 -nb cpu {words}")
    assert "Note: the threads are not pinned" in Path("md.log").read_text()


@pytest.mark.parametrize(
    "env",
    [
        {"SLURM_STEP_NUM_TASKS": "8", "PMI_SIZE": "8", "SLURM_PROCID": "0", "SLURM_PTY_PORT": "1"},
        {"SLURM_STEP_NUM_TASKS": "1", "PMIX_RANK": "0"},
        {"PALS_RANKID": "0", "PALS_LOCAL_SIZE": "1"},
        {"PALS_RANKID": "3", "PMI_SIZE": "1"},
    ],
)
def test_one_copy_runs_in_a_shell_of_srun_or_alone_under_a_launcher(env: dict[str, str]) -> None:
    water()
    mdrun("-deffnm md -nsteps 10 -backend cpu", env=env)
    assert checkpoint_step("md.cpt") == 10


def test_the_flags_that_gmx_takes_before_its_command_work_there() -> None:
    water()
    words = ["mdrun", "-deffnm", "md", "-nsteps", "0", "-backend", "cpu"]
    assert "Device" in run([OCTOMD, "-nocopyright", "-nice", "1", *words])
    assert "Device" not in run([OCTOMD, "-nobackup", "-quiet", *words])
    assert not list(Path().glob("#*"))


def test_files_are_named_with_or_without_extension_or_by_default() -> None:
    water("run.1")
    inputs = set(all_files())
    mdrun("-s run.1 -nsteps 10 -x a.b -e a.edr -cpo a -cpnum yes")
    written = {"md.log", "traj.trr", "confout.gro", "a.b.xtc", "a.edr", "a.cpt", "a_step10.cpt"}
    assert set(all_files()) - inputs == written
    assert checkpoint_step("a_step10.cpt") == 10


def test_noconfout_and_a_negative_cpt_leave_out_their_files() -> None:
    water()
    mdrun("-s md -deffnm a -nsteps 10 -noconfout")
    mdrun("-s md -deffnm b -nsteps 10 -cpt -1")
    assert {path.name for path in Path().glob("[ab].[cg]*")} == {"b.gro"}


def test_old_outputs_are_backed_up_as_gmx_maxbackup_says() -> None:
    water()
    mdrun("-deffnm md -nsteps 10")
    assert "Backed up md.xtc to #md.xtc.1#" in mdrun("-deffnm md -nsteps 0")
    assert "GMX_MAXBACKUP" in mdrun("-deffnm md", status=1, env={"GMX_MAXBACKUP": "1"})
    mdrun("-deffnm md -nsteps 20", env={"GMX_MAXBACKUP": "-1"})
    assert {path.name for path in Path().glob("#*")} == {
        f"#md.{kind}.1#" for kind in ("log", "edr", "trr", "xtc", "gro")
    }
    assert steps("md.xtc") == [0, 10, 20]


def test_bench_prints_the_speed_and_the_kernels_and_writes_no_file() -> None:
    water()
    before = all_files()
    printed = run([OCTOMD, "bench", "md", "-nsteps", "20", "-notunepme"])
    assert re.search(r"^Performance: +\d", printed, re.MULTILINE)
    assert re.search(r"^ \w+ +1\.000 +[\d.]+ +[\d.]+ +[\d.]+$", printed, re.MULTILINE)
    per_pair = re.search(r"([\d.]+) ps per pair inside the cut-off \((\S+) pairs", printed)
    assert per_pair and float(per_pair[1]) > 0
    assert float(per_pair[2]) == pytest.approx(648 * 100 * 2 / 3 * 3.14 * 0.8**3, rel=0.1)  # 100 atoms per nm^3
    assert all_files() == before


def test_devices_lists_one_that_can_be_used() -> None:
    assert re.search(r"^\w+ \d+: .* sub-group width \d+", run([OCTOMD, "devices"]), re.MULTILINE)


def test_the_manual_has_every_flag_of_the_help() -> None:
    def flags(text: str) -> set[str]:
        return set(re.findall(r"(?<![\w-])-(?:\[no\]|no)?([a-z]\w*)", text))

    manual = (Path(__file__).parent.parent / "docs" / "mdrun.md").read_text()
    assert flags(run([OCTOMD, "mdrun", "-h"])) - flags(manual) == set()


def test_check_names_the_methods_and_explains_other_files() -> None:
    water("md", {"free_energy": "yes", "init_lambda_state": 1, "coul_lambdas": "0 0.5 1", "DispCorr": "EnerPres"})
    printed = run([OCTOMD, "check", "-s", "md"])
    assert "Free energy: lambda state 1 of 0 to 2\nMethods: SETTLE, dispersion correction\n" in printed
    assert "md.mdp is not a run input: it holds only the settings" in run([OCTOMD, "check", "md.mdp"], status=1)
    Path("notes.txt").write_text("This is no run input.")
    assert "notes.txt is not a GROMACS run input" in run([OCTOMD, "check", "notes.txt"], status=1)
