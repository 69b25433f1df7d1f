"""Each variable of GROMACS is obeyed, refused by name, or noted as having no effect."""

import re
from pathlib import Path

import pytest
from systems import water
from tools import all_files, checkpoint_step, mdrun, run

PAGE = (Path(__file__).parent.parent / "docs" / "variables.md").read_text()


def test_all_that_the_manual_calls_refused_are_named_at_once() -> None:
    water()
    before = all_files()
    names = re.findall(r"`(GMX_\w+)`", PAGE.partition("## Refused")[2].partition("\n## ")[0])
    assert "GMX_DISRE_ENSEMBLE_SIZE" in names
    printed = mdrun("-deffnm md", status=1, env=dict.fromkeys(names, "2"))
    assert sorted(re.findall(r"the variable (\w+)", printed)) == sorted(names)
    assert all_files() == before


def test_harmless_ones_run_and_are_noted() -> None:
    water()
    mdrun("-deffnm md -nsteps 0", env={"GMX_CUDA_GRAPH": "1", "GMX_DISRE_ENSEMBLE_SIZE": "1", "GMX_NO_QUOTES": ""})
    assert re.findall(r"(GMX_\w+): this variable has no effect", Path("md.log").read_text()) == ["GMX_CUDA_GRAPH"]


@pytest.mark.parametrize(
    ("words", "name", "value", "message"),
    [
        ("", "GMX_GPU_ID", "97,98", "with GMX_GPU_ID 97,98"),
        ("", "GMX_GPUTASKS", "97,", "with GMX_GPUTASKS 97,"),
        ("", "GMX_GPU_ID", "a", "GMX_GPU_ID takes numbers of GPUs"),
        ("-gpu_id 0", "GMX_GPU_ID", "0", "both -gpu_id and GMX_GPU_ID"),
        ("-nb gpu", "GMX_DISABLE_GPU_DETECTION", "", "GMX_DISABLE_GPU_DETECTION for none"),
        ("", "GMX_VERLET_BUFFER_PRESSURE_TOLERANCE", "low", "'low', which is not a number"),
    ],
)
def test_what_cannot_be_obeyed_names_the_variable(words: str, name: str, value: str, message: str) -> None:
    water()
    assert message in mdrun(f"-deffnm md {words}", status=1, env={name: value})


def test_a_variable_can_keep_the_run_off_the_gpus() -> None:
    water()
    mdrun("-deffnm md -nsteps 0", env={"GMX_DISABLE_GPU_DETECTION": "1", "GMX_GPU_ID": "7"})
    assert "GMX_DISABLE_GPU_DETECTION: no GPU is used" in Path("md.log").read_text()


def test_a_blow_up_leaves_no_structure_if_dumps_are_suppressed() -> None:
    water("md", {"gen_temp": 3e7, "verlet_buffer_tolerance": -1, "rlist": 0.9})
    mdrun("-deffnm md", status=1, env={"GMX_SUPPRESS_DUMP": "1"})
    assert not list(Path().glob("*blow_up*"))
    mdrun("-deffnm md", status=1)
    assert list(Path().glob("*blow_up*"))


def test_a_failed_fsync_ends_the_run_unless_it_is_to_be_ignored() -> None:
    water()
    Path("fail.c").write_text("#include <errno.h>\nint fsync(int file) { errno = EIO; return -1; }\n")
    run(["cc", "-shared", "-fPIC", "-o", "fail.so", "fail.c"])
    failing = {"LD_PRELOAD": str(Path("fail.so").resolve())}
    assert "Input/output error" in mdrun("-deffnm md -nsteps 0 -backend cpu", status=1, env=failing)
    mdrun("-deffnm md -nsteps 10 -backend cpu", env=failing | {"GMX_IGNORE_FSYNC_FAILURE": "1"})
    assert checkpoint_step("md.cpt") == 10
