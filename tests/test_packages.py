"""Installs each package outside the checkout, and runs the demo and the examples against it."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from tools import OCTOMD, ROOT, code_blocks, gmx, run

EXAMPLES = ROOT / "examples"
DEMO = str(EXAMPLES / "demo.tpr")
SHELL_FILES = [
    "bash-completion/completions/octomd",
    "zsh/site-functions/_octomd",
    "fish/vendor_completions.d/octomd.fish",
]


def check_command(prefix: Path) -> None:
    run([str(prefix / "bin/octomd"), "mdrun", "-s", DEMO, "-backend", "cpu"])
    assert "Last frame" in gmx("check -f traj_comp.xtc")
    assert [name for name in SHELL_FILES if not (prefix / "share" / name).is_file()] == []


def test_every_example_is_run_below() -> None:
    programs = [path.name for path in EXAMPLES.iterdir() if path.suffix in (".c", ".cpp", ".py")]
    assert sorted(programs) == [
        "dimer.cpp",
        "end_to_end.py",
        "heat.cpp",
        "lennard_jones.py",
        "madelung.c",
        "tether.cpp",
        "weighted_ensemble.py",
    ]


def test_the_cmake_package(tmp_path: Path) -> None:
    prefix = tmp_path / "prefix"
    run(["cmake", "--install", str(Path(OCTOMD).parent), "--prefix", str(prefix)])
    check_command(prefix)
    run(["cmake", "-S", str(EXAMPLES), "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}"])
    run(["cmake", "--build", ".", "--parallel", "2"])
    assert float(run(["./madelung"])) == pytest.approx(1.747565, abs=5e-5)
    assert float(run(["./dimer"])) == pytest.approx(2 * 3.14159 * (7 / 1.4e6) ** 0.5, rel=2e-3)
    assert float(run(["./heat", DEMO]).split()[-2]) == pytest.approx(350, abs=25)
    assert "Last frame" in gmx("check -f heat.xtc")
    assert float(run(["./tether", DEMO]).split()[-2]) == pytest.approx(0.3, abs=0.1)


def new_environment(prefix: Path) -> list[str]:
    """Returns its pip."""
    run([sys.executable, "-m", "venv", "--without-pip", str(prefix)])
    return [sys.executable, "-m", "pip", "--python", str(prefix / "bin/python")]


def check_python_package(prefix: Path) -> None:
    check_command(prefix)
    assert run([str(prefix / "bin/python"), str(EXAMPLES / "end_to_end.py"), DEMO]).count(" nm\n") == 5
    assert "round 2" in run([str(prefix / "bin/python"), str(EXAMPLES / "weighted_ensemble.py"), DEMO, "2", "5"])
    assert len(list(prefix.rglob("octomd/py.typed"))) >= 1


def check_openmm(prefix: Path) -> None:
    """An exception has to cross from the platform to OpenMM and on to Python."""
    [start] = [code for language, code in code_blocks("README.md") if language == "python"]
    rest = """
import openmm
system = openmm.System()
system.addParticle(1)
system.addParticle(1)
system.addForce(openmm.HarmonicBondForce())
system.getForce(0).addBond(0, 1, 0.1, 200)
for backend in ("cpu", "absent"):
    try:
        context = openmm.Context(system, openmm.VerletIntegrator(0.001), platform, {"Backend": backend})
        context.setPositions([(0, 0, 0), (0.3, 0, 0)])
        print(round(context.getState(energy=True).getPotentialEnergy()._value, 3))
    except openmm.OpenMMException as error:
        print(error)
"""
    energy, message = run([str(prefix / "bin/python"), "-c", start + rest]).split("\n", 1)
    assert energy == "4.0"
    assert "absent" in message


def check_two_ranks(prefix: Path, mpirun: str) -> None:
    start = [mpirun, "--allow-run-as-root", "--oversubscribe", "-n", "2", str(prefix / "bin/octomd")]
    run([*start, "mdrun", "-s", DEMO, "-nsteps", "10", "-backend", "cpu", "-g", "ranks"])
    assert "Domain decomposition grid" in Path("ranks.log").read_text()


def test_pip_builds_from_git(tmp_path: Path) -> None:
    # With the same compiler, flags and relative paths as build/, this finds nearly all of its objects in ccache.
    cached = {"CC": "cc", "CXX": "c++", "TMPDIR": str(tmp_path), "CCACHE_BASEDIR": str(tmp_path)}
    pip = new_environment(tmp_path / "environment")
    run(
        [
            *pip,
            "install",
            "--config-settings=build-dir=build",
            "--config-settings=cmake.define.OCTOMD_WERROR=ON",
            f"git+file://{ROOT}",
        ],
        env=cached,
    )
    check_python_package(tmp_path / "environment")
    check_two_ranks(tmp_path / "environment", "mpirun")


def test_the_wheel_as_the_readme_installs_it(tmp_path: Path) -> None:
    [commands] = [code for _, code in code_blocks("README.md") if "./dev wheel" in code]
    prefix = tmp_path / "environment"
    pip = " ".join(new_environment(prefix))
    run(["bash", "-e", "-c", f'cd "{ROOT}"; pip() {{ {pip} "$@"; }}\n{commands}'], seconds=3600)
    check_python_package(prefix)
    assert list(prefix.rglob("libnvrtc.so.12"))

    [wheel] = (ROOT / "build/dist").glob("octomd-*.whl")
    run([*pip.split(), "install", "--no-compile", f"{wheel}[openmm]"])
    check_openmm(prefix)

    verdict = re.search(
        r'platform tag:\s+"manylinux_2_(\d+)_',
        run([sys.executable, "-m", "auditwheel", "show", str(wheel)]).replace("\n", " "),
    )
    assert verdict and int(verdict[1]) <= 28
    for binary in (prefix / "bin/octomd", *prefix.rglob("liboctomd.so")):
        assert not re.search("RPATH|RUNPATH", run(["readelf", "--dynamic", str(binary)]))
    run([str(prefix / "bin/octomd"), "report", "ener.edr"])
    assert "Dygraph" in Path("ener.html").read_text()


def test_the_conda_package(tmp_path: Path) -> None:
    run([str(ROOT / "dev"), "conda"], seconds=3600)
    prefix = tmp_path / "environment"
    channels = ["--override-channels", "-c", str(ROOT / "build/dist/conda"), "-c", "conda-forge"]
    run(
        [
            "micromamba",
            "create",
            "--yes",
            "--prefix",
            str(prefix),
            *channels,
            "octomd",
            "openmpi",
            "openmm=8.6.1",
            "python=3.12",
        ]
    )
    check_openmm(prefix)
    check_python_package(prefix)
    check_two_ranks(prefix, str(prefix / "bin/mpirun"))


def configure(*flags: str, status: int = 0) -> str:
    return " ".join(
        run(["cmake", "-S", str(ROOT), "-B", "build", "-DOCTOMD_SYCL_COMPILER=OFF", *flags], status).split()
    )


def test_a_library_that_is_too_old_is_named_at_once() -> None:
    Path("old/include/hwy").mkdir(parents=True)
    Path("old/include/hwy/highway.h").write_text("#define HWY_MAJOR 0\n#define HWY_MINOR 16\n#define HWY_PATCH 0\n")
    assert "Highway 1.0.3 or later is needed" in configure(f"-DCMAKE_PREFIX_PATH={Path('old').resolve()}", status=1)
    configure("-DCMAKE_PREFIX_PATH=")


def test_an_mpi_without_its_headers_is_left_out() -> None:
    wrapper = Path("mpicc").resolve()
    wrapper.write_text(f"""#!/bin/sh
case $1 in
  -showme:compile) echo -I/absent/include ;;
  -showme:link) echo -L/absent/lib -lmpi ;;
  *) exec {shutil.which("cc")} -I/absent/include "$@" ;;
esac
""")
    wrapper.chmod(0o755)
    assert "No plug-in for MPI" in configure(f"-DMPI_C_COMPILER={wrapper}")
