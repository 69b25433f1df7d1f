"""Runs the commands of the manual as a reader would type them."""

import os
import re
import sys
from pathlib import Path

import pytest
from systems import water
from tools import OCTOMD, ROOT, checkpoint_step, code_blocks, energy, run, steps


@pytest.fixture(autouse=True)
def _as_installed(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", f"{Path(OCTOMD).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("OCL_ICD_VENDORS", raising=False)


def follow(blocks: list[tuple[str, str]]) -> str:
    """All in one shell, so that each block finds the folder and the variables of those before it."""
    commands = {"sh": "{}", "python": "python - <<'PYTHON'\n{}PYTHON\n"}
    return run(["bash", "-e", "-c", "".join(commands[language].format(code) for language, code in blocks)])


def test_the_tutorial_and_then_the_readme() -> None:
    Path("examples").symlink_to(ROOT / "examples")
    assert "converged to Fmax < 1000" in follow(code_blocks("docs/tutorial.md"))
    os.chdir("build/tutorial")
    assert steps("md.xtc") == list(range(0, 10001, 100))
    assert energy("md.edr", "Temperature").average == pytest.approx(300, abs=8)
    assert energy("md.edr", "Density").average == pytest.approx(990, abs=30)
    assert Path("rmsd.png").stat().st_size > 0 and Path("runs.html").stat().st_size > 0

    follow(
        [(language, code) for language, code in code_blocks("README.md") if language == "sh" and "./dev" not in code]
    )
    assert Path("#md.log.2#").read_text().startswith("octomd ") and Path("md.log").read_text().startswith("octomd ")


def test_ci_runs_the_readmes_other_commands() -> None:
    """test_packages.py follows the block that installs the wheel, and those in Python."""
    lines = [line for _, code in code_blocks("README.md") if "./dev" in code for line in code.splitlines()]
    commands = [line.split("#")[0].strip() for line in lines]
    assert commands[:2] == ["./dev demo", "./dev test"]
    assert [command for command in commands[:2] if command not in (ROOT / ".ci/run").read_text()] == []
    assert [command.split()[:2] for command in commands[2:]] == [["./dev", "wheel"], ["pip", "install"]]


def test_the_slurm_script_submits_itself_until_the_run_is_done_or_fails(tmp_path: Path) -> None:
    [(_, script)] = code_blocks("docs/cluster.md")
    Path("octomd-env/bin").mkdir(parents=True)
    Path("octomd-env/bin/activate").write_text("sbatch() { echo submitted $1; }")
    water()

    def job(hours: float, status: int = 0) -> str:
        Path("job.sh").write_text(script.replace("-nb gpu", "-nb cpu").replace("23.9", str(hours)))
        return run(["bash", "job.sh"], status, env={"HOME": str(tmp_path)})

    assert "submitted job.sh" in job(1e-9)
    assert "submitted" not in job(1)
    assert checkpoint_step("md.cpt") == 40
    Path("md.gro").unlink()
    Path("md.tpr").unlink()
    assert "submitted" not in job(1, status=1)


def test_bench_compares_a_users_input_with_gromacs() -> None:
    water("own", {"nsteps": 1000})
    printed = run(
        [
            sys.executable,
            str(ROOT / "validation/bench.py"),
            "own.tpr",
            "--octomd",
            OCTOMD,
            "--on=cpu",
            "--seconds=0.1",
            "--repeat=1",
        ]
    )
    row = re.search(r"^\| own \| 648 \| (\S+) \| .* \| (\S+) \| (\S+) \|$", printed, re.MULTILINE)
    assert row, printed
    theirs, ours, ratio = (float(value.replace(",", "")) for value in row.groups())
    assert ratio == pytest.approx(ours / theirs, abs=0.02)


def test_the_manual_needs_nothing_outside_a_clone_and_names_this_release() -> None:
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    assert [page.name for page in pages if "../shared" in page.read_text()] == []
    release = run([OCTOMD, "--version"]).split()[1]
    for name in ("CITATION.cff", "packaging/conda/recipe.yaml"):
        assert f"version: {release}\n" in (ROOT / name).read_text()
