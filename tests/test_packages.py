"""Installs the C++ package and a wheel outside the checkout, and runs each example against them."""

import sys
from pathlib import Path

import pytest
from tools import OCTOMD, gmx, run

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
DEMO = str(EXAMPLES / "demo.tpr")
SHELL_FILES = [
    "bash-completion/completions/octomd",
    "zsh/site-functions/_octomd",
    "fish/vendor_completions.d/octomd.fish",
]


def check_command(prefix: Path) -> None:
    run([str(prefix / "bin/octomd"), "mdrun", "-s", DEMO, "-nsteps", "10", "-backend", "cpu"])
    assert "Last frame" in gmx("check -f traj_comp.xtc")
    assert [name for name in SHELL_FILES if not (prefix / "share" / name).is_file()] == []


def test_every_example_is_run_below() -> None:
    programs = [path.name for path in EXAMPLES.iterdir() if path.suffix in (".c", ".cpp", ".py")]
    assert sorted(programs) == ["end_to_end.py", "heat.cpp", "madelung.c", "tether.cpp"]


def test_the_cmake_package(tmp_path: Path) -> None:
    prefix = tmp_path / "prefix"
    run(["cmake", "--install", str(Path(OCTOMD).parent), "--prefix", str(prefix)])
    check_command(prefix)
    run(["cmake", "-S", str(EXAMPLES), "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}"])
    run(["cmake", "--build", ".", "--parallel", "2"])
    assert float(run(["./madelung"])) == pytest.approx(1.747565, abs=5e-5)
    assert float(run(["./heat", DEMO]).split()[-2]) == pytest.approx(350, abs=25)
    assert "Last frame" in gmx("check -f heat.xtc")
    assert float(run(["./tether", DEMO]).split()[-2]) == pytest.approx(0.3, abs=0.1)


def test_the_wheel(tmp_path: Path) -> None:
    # Beside build/ and with its compiler, the build finds nearly all of its objects in ccache.
    build = f"--config-settings=build-dir={ROOT / 'build-wheel'}"
    run([sys.executable, "-m", "pip", "wheel", "--no-deps", build, str(ROOT)], env={"CC": "cc", "CXX": "c++"})
    prefix = tmp_path / "environment"
    run([sys.executable, "-m", "venv", "--without-pip", str(prefix)])
    python, wheel = str(prefix / "bin/python"), next(tmp_path.glob("octomd-*.whl"))
    run([sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", str(wheel)])
    check_command(prefix)
    assert run([python, str(EXAMPLES / "end_to_end.py"), DEMO]).count(" nm\n") == 5
    assert len(list(prefix.rglob("octomd/py.typed"))) == 1
