"""The stand-in for gmx, and the workflow tools that call it or read its log."""

import os
import runpy
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest
from systems import BAROSTAT, THERMOSTAT, water
from tools import OCTOMD, energy, gmx, run


@pytest.fixture(autouse=True)
def stand_in(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user's data"))
    folder = run([OCTOMD, "stand-in"]).strip()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return Path(folder)


def writer_of(log: str) -> str:
    return "octomd" if Path(log).read_text().startswith("octomd ") else "GROMACS"


def python(script: str) -> str:
    return run([sys.executable, "-c", script], env={"HOME": str(Path.cwd())})


@pytest.mark.parametrize("words", ["gmx mdrun", "gmx -quiet -nobackup mdrun", "gmx_mpi mdrun"])
def test_mdrun_goes_to_octomd_and_all_else_to_gromacs(words: str, stand_in: Path) -> None:
    assert shutil.which("gmx") == str(stand_in / "gmx")
    water()
    run([*words.split(), "-deffnm", "md"])
    assert writer_of("md.log") == "octomd"
    assert "GROMACS version" in run([*words.split(), "-version"])
    assert "absent.tpr" in run([*words.split(), "-s", "absent"], status=1)


def test_a_normal_mode_input_reaches_gromacs() -> None:
    water("nm", {"integrator": "nm", "define": "-DFLEXIBLE", "constraints": "none", "coulombtype": "cut-off"})
    ours = [line for line in gmx("mdrun -deffnm nm -nt 1").splitlines() if "octomd" in line]
    assert ours == [
        "octomd: cannot run nm.tpr, since octomd does not support: integrator = nm. GROMACS runs it instead."
    ]
    assert writer_of("nm.log") == "GROMACS"
    assert Path("nm.mtx").stat().st_size > 0


def test_gromacs_gets_a_flag_that_only_it_knows_and_hears_signals() -> None:
    Path("real").mkdir()
    Path("real/gmx").write_text('#!/bin/sh\necho "got $*"\nexec grep SigBlk /proc/self/status\n')
    Path("real/gmx").chmod(0o755)
    own = run([OCTOMD, "stand-in"], env={"PATH": "real"}).strip()
    assert "got -quiet mdrun -newflag 3" in run([f"{own}/gmx", "-quiet", "mdrun", "-newflag", "3"])
    assert run([f"{own}/gmx", "mdrun", "-membed"]).split()[-1] == "0" * 16
    assert "got" not in run([f"{own}/gmx_mpi", "mdrun", "-membed"], status=1, env={"OMPI_COMM_WORLD_SIZE": "2"})

    shutil.copy("real/gmx", "real/gmx_mpi")
    own = run([OCTOMD, "stand-in"], env={"PATH": "real"}).strip()
    assert "got mdrun -membed" in run([f"{own}/gmx_mpi", "mdrun", "-membed"], env={"OMPI_COMM_WORLD_SIZE": "2"})


def test_the_stand_in_never_stands_in_for_itself_or_replaces_other_files(stand_in: Path) -> None:
    assert run([OCTOMD, "stand-in"]).strip() == str(stand_in)
    assert "no gmx or gmx_mpi on PATH" in run([OCTOMD, "stand-in"], status=1, env={"PATH": str(stand_in)})
    Path("gromacs/bin").mkdir(parents=True)
    Path("gromacs/bin/gmx").write_text("the real one")
    assert "holds other files" in run([OCTOMD, "stand-in", "gromacs"], status=1)
    assert Path("gromacs/bin/gmx").read_text() == "the real one"


def test_biobb() -> None:
    water()
    run([sys.executable, "-m", "zipfile", "-c", "top.zip", "water.top"])
    python("""
from biobb_gromacs.gromacs.grompp import grompp
from biobb_gromacs.gromacs.mdrun import mdrun
grompp(input_gro_path="water.gro", input_top_zip_path="top.zip", input_mdp_path="md.mdp", output_tpr_path="b.tpr")
mdrun(input_tpr_path="b.tpr", output_gro_path="b.gro", output_edr_path="b.edr", output_log_path="b.log",
      output_trr_path="b.trr", output_xtc_path="b.xtc", output_cpt_path="b.cpt", properties={"num_threads": 1})
""")
    assert writer_of("b.log") == "octomd"
    assert energy("b.edr", "Temperature").times[-1] == 0.08


def test_gromacswrapper() -> None:
    water()
    python("""
import gromacs, gromacs.run
gromacs.grompp(f="md.mdp", c="water.gro", p="water.top", o="w.tpr")
assert gromacs.run.MDrunner(deffnm="w", v=True).run_check()
gromacs.energy(f="w.edr", o="w.xvg", input=["Potential"])
""")
    assert writer_of("w.log") == "octomd"
    assert "Potential" in Path("w.xvg").read_text()


def test_physical_validation() -> None:
    water("md", THERMOSTAT | {"integrator": "md"})
    printed = python("""
from physical_validation.data import GromacsParser
from physical_validation.util.gromacs_interface import GromacsInterface
assert GromacsInterface().mdrun("md.tpr") == 0
data = GromacsParser().get_simulation_data(mdp="mdout.mdp", top="water.top", edr="md.edr", gro="md.gro")
print(data.system.natoms, data.observables.temperature[-1])
""")
    assert writer_of("md.log") == "octomd"
    assert [float(word) for word in printed.split()[-2:]] == pytest.approx(
        [648, energy("md.edr", "Temperature").values[-1]]
    )


def module_of(package: str, file: str) -> dict[str, Any]:
    """The parsers stand alone, and their packages would bring a database and a scheduler."""
    spec = find_spec(package)
    assert spec and spec.origin
    return runpy.run_path(str(Path(spec.origin).parent / file))


def test_aiida_and_mdbenchmark_read_the_log() -> None:
    water("md", THERMOSTAT | BAROSTAT | {"nsteps": 2000})
    speed = gmx("mdrun -deffnm md -backend cpu").split("Performance:")[1].split()[0]

    node = SimpleNamespace(retrieved=SimpleNamespace(base=SimpleNamespace(repository=SimpleNamespace(open=open))))
    record = module_of("aiida_gromacs", "utils/fileparsers.py")["parse_gromacs_logfile"](node, "md.log")
    assert record["Executable"] == OCTOMD
    assert record["Input Parameters"]["pcoupl"] == "C-rescale"
    assert record["Summary"]["total-steps"] == "2001"
    assert record["Summary"]["Performance"]["(ns/day)"] == speed
    assert float(record["Summary"]["Box-X"]) == pytest.approx(energy("md.edr", "Box-X").average, abs=2e-5)

    parsers, engine = module_of("mdbenchmark", "mdengines/utils.py"), SimpleNamespace(NAME="gromacs")
    with open("md.log") as log:
        assert parsers["parse_ns_day"](engine, log) == float(speed)
        log.seek(0)
        assert parsers["parse_ncores"](engine, log) == int(record["Running on"]["cores"]) > 0
