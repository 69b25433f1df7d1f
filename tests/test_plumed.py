"""-plumed with the real PLUMED that PLUMED_KERNEL names, beside GROMACS with the same."""

import os
from pathlib import Path

import numpy as np
import pytest
from systems import DETERMINISTIC_NPT, THERMOSTAT, Settings, water
from tools import (
    Array,
    all_files,
    checkpoint_step,
    energy,
    frames,
    gmx_mdrun,
    largest_gap,
    mdrun,
    mdrun_command,
    run,
    steps,
)

pytestmark = pytest.mark.skipif("PLUMED_KERNEL" not in os.environ, reason="PLUMED_KERNEL is not set")

# The hills need the temperature, the centre the masses, and the dipole the charges and, at some steps, more atoms.
METADYNAMICS = """centre: COM ATOMS=4-6
d: DISTANCE ATOMS=1,centre
v: VOLUME
far: DIPOLE GROUP=601-603
meta: METAD ARG=d SIGMA=0.005 HEIGHT=3 PACE=4 BIASFACTOR=5 FILE={name}.hills
RESTRAINT ARG=d,v AT=0.5,6 KAPPA=1000,200
PRINT ARG=d,v,meta.bias FILE={name}.colvar
PRINT ARG=far STRIDE=7 FILE={name}.dipole
"""


def table(name: str) -> Array:
    return np.loadtxt(name, ndmin=2)


def with_script(name: str, script: str = METADYNAMICS) -> str:
    Path(f"{name}.dat").write_text(script.format(name=name))
    return f"-s md -deffnm {name} -plumed {name}.dat"


def test_metadynamics_follows_gromacs_and_continues_from_a_checkpoint() -> None:
    water(settings=DETERMINISTIC_NPT | {"nstenergy": 5, "verlet_buffer_tolerance": 1e-6})
    for name, program in (("ours", mdrun), ("theirs", gmx_mdrun)):
        program(f"{with_script(name)} -nsteps 20")
        program(f"{with_script(name)} -cpi")
    assert len(table("ours.colvar")) == 42  # Both parts have step 20.
    assert len(table("ours.hills")) == 10
    assert table("ours.colvar")[:, :3] == pytest.approx(table("theirs.colvar")[:, :3], abs=2e-5)
    assert table("ours.colvar")[:, 3] == pytest.approx(table("theirs.colvar")[:, 3], abs=0.01)
    assert table("ours.colvar")[:, 3].max() > 2
    for extension in ("hills", "dipole"):
        assert table(f"ours.{extension}") == pytest.approx(table(f"theirs.{extension}"), abs=1e-3)
    for term in ("Potential", "Vir-XX", "Vir-XY"):
        assert energy("ours.edr", term).values == pytest.approx(energy("theirs.edr", term).values, abs=0.5)
    assert largest_gap(frames("ours.trr")[-1], frames("theirs.trr")[-1]) < 1e-3


@pytest.mark.parametrize(
    ("settings", "has_temperature"),
    [
        ({"ref_t": "300 300"}, True),
        ({"ref_t": "400 300"}, False),
        ({"ref_t": "400 350", "ensemble_temperature_setting": "constant", "ensemble_temperature": 300}, True),
    ],
)
def test_it_gets_a_temperature_only_if_the_run_has_one(settings: Settings, has_temperature: bool) -> None:
    halves = {"A": range(1, 325), "B": range(325, 649)}
    Path("index.ndx").write_text("".join(f"[ {n} ]\n" + "".join(f"{k}\n" for k in ks) for n, ks in halves.items()))
    water(settings=THERMOSTAT | {"tc_grps": "A B", "tau_t": "1 1", "nsteps": 0} | settings, words="-n index.ndx")
    script = "d: DISTANCE ATOMS=1,4\nMETAD ARG=d SIGMA=0.1 HEIGHT=1 PACE=4 BIASFACTOR=5\n"
    printed = mdrun(with_script("md", script), status=0 if has_temperature else 1)
    assert "KbT: 2.494" in Path("PLUMED.OUT").read_text() if has_temperature else "TEMP" in printed


def test_it_loads_after_the_search_for_a_device_has_loaded_other_drivers(monkeypatch: pytest.MonkeyPatch) -> None:
    water()
    monkeypatch.delenv("OCL_ICD_VENDORS", raising=False)  # Debian's PoCL brings an older libstdc++ than conda's.
    mdrun(with_script("md", "d: DISTANCE ATOMS=1,4\nPRINT ARG=d FILE=distances\n"))
    assert len(table("distances")) == 41


def test_its_files_are_on_disk_with_each_checkpoint() -> None:
    water()
    grid = "GRID_MIN=0 GRID_MAX=2 GRID_BIN=50 GRID_WFILE=grid GRID_WSTRIDE=1000"
    mdrun(with_script("md", f"d: DISTANCE ATOMS=1,4\nMETAD ARG=d SIGMA=0.1 HEIGHT=1 PACE=4 {grid}\n"))
    assert table("grid")[:, 1].max() > 9


SPRING = "d: DISTANCE ATOMS=1,4\nr: RESTRAINT ARG=d AT={at} KAPPA=5000\nPRINT ARG=d,r.bias FILE={{name}}.colvar\n"


def test_a_rerun_gives_the_variables_and_forces_of_the_run() -> None:
    water(settings={"nstxout": 10, "nstfout": 10})
    mdrun(with_script("md", SPRING.format(at=0.1)))
    mdrun(f"{with_script('again', SPRING.format(at=0.1))} -rerun md.trr")
    assert table("again.colvar") == pytest.approx(table("md.colvar")[::10], abs=1e-2)
    for ours, theirs in zip(frames("again.trr"), frames("md.trr"), strict=True):
        assert ours.forces == pytest.approx(theirs.forces, abs=0.5)


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_bias_on_the_energy_scales_the_forces(backend: str) -> None:
    water(settings={"nsteps": 10, "nstfout": 10, "nstenergy": 5})
    mdrun(f"-s md -deffnm plain -backend {backend}")
    script = "e: ENERGY\nRESTRAINT ARG=e AT=0 SLOPE=-0.25\nPRINT ARG=e STRIDE=5 FILE={name}.colvar\n"
    mdrun(f"{with_script('md', script)} -backend {backend}")
    assert table("md.colvar")[:, 1] == pytest.approx(energy("md.edr", "Potential").values, abs=0.02)
    assert frames("md.trr")[0].forces == pytest.approx(0.75 * frames("plain.trr")[0].forces, abs=0.01)


def test_a_minimisation_counts_the_bias() -> None:
    water(settings={"integrator": "steep", "nsteps": 30, "gen_vel": "no"})
    mdrun(with_script("md", SPRING.format(at=0.3)))
    tried, bias = table("md.colvar"), energy("md.edr", "External")
    assert len(tried) == 31
    assert bias.values == pytest.approx(tried[bias.times.astype(int), 2], rel=1e-4, abs=1e-3)
    assert bias.values[-1] < bias.values[0] / 2


def test_each_folder_has_its_own_script_and_files() -> None:
    water(settings={"nsteps": 10})
    for folder, at in (("a", 0.1), ("b", 0.9)):
        Path(folder).mkdir()
        Path(folder, "plumed.dat").write_text(SPRING.format(at=at).format(name="md"))
        mdrun(with_script(folder, SPRING.format(at=at)))
    mdrun("-s ../md -multidir a b -plumed")
    for number, folder in enumerate("ab"):
        assert table(f"{folder}/md.colvar.{number}") == pytest.approx(table(f"{folder}.colvar"), rel=1e-4)
        assert Path(folder, "PLUMED.OUT").exists()
    mdrun("-s ../md -multidir a b -cpi -append -nsteps 5")


def test_folders_share_a_script_with_values_for_each_replica_and_their_walkers_share_hills() -> None:
    water(settings={"nsteps": 200})
    Path("spring.inc").write_text(
        "r: RESTRAINT ...\nARG=d,e AT=@replicas:{\n{0.1,0.2}\n{0.3,0.4} } KAPPA=2,{@replicas:4,6}\n..."
    )
    Path("plumed.dat").write_text(
        "d: DISTANCE ATOMS=1,4  # @replicas:\ne: DISTANCE ATOMS=1,7\nINCLUDE FILE=../spring.inc\n"
        "m: METAD ARG=d SIGMA=9 HEIGHT=1 PACE=10 WALKERS_N=2 WALKERS_ID=@replicas:0,1 "
        "WALKERS_DIR=.. WALKERS_RSTRIDE=5\n"
        "PRINT ARG=d,e,r.bias,m.bias FILE=../COLVAR\n"
    )
    for folder in "ab":
        Path(folder).mkdir()
    mdrun("-s ../md -multidir a b -plumed ../plumed.dat")
    for name, (d0, e0, k) in {"COLVAR.0": (0.1, 0.2, 4), "COLVAR.1": (0.3, 0.4, 6)}.items():
        _, d, e, spring, _ = table(name).T
        assert spring == pytest.approx((d - d0) ** 2 + k / 2 * (e - e0) ** 2, abs=2e-5)
    assert len(table("HILLS.0")) == len(table("HILLS.1")) == 20
    assert max(table(f"COLVAR.{number}")[-1, 4] for number in "01") > 25  # Its own hills give 19.


def test_walkers_that_ask_for_mpi_share_their_hills_in_the_first_folder() -> None:
    water(settings={"nsteps": 400})
    Path("plumed.dat").write_text(
        "d: DISTANCE ATOMS=1,4\nm: METAD ARG=d SIGMA=9 HEIGHT=1 PACE=10 WALKERS_MPI\nPRINT ARG=m.bias FILE=../COLVAR\n"
    )
    for folder in ("a 1", "b"):
        Path(folder).mkdir()
    run([*mdrun_command("-s ../md -plumed ../plumed.dat -multidir"), "a 1", "b"])
    assert len(table("a 1/HILLS.0")) == len(table("a 1/HILLS.1")) == 40
    assert max(table(f"COLVAR.{number}")[-1, 1] for number in "01") > 50  # Its own hills give 39.


def test_a_stop_request_makes_its_step_the_last() -> None:
    water()
    stop = "t: TIME\nCOMMITTOR ARG=t STRIDE=1 BASIN_LL1=0.025 BASIN_UL1=1\nPRINT ARG=t FILE=times\n"
    assert "PLUMED ends the run at step 13" in mdrun(with_script("md", stop))
    assert len(table("times")) == 14
    assert steps("md.xtc")[-1] == 10
    assert checkpoint_step("md.cpt") == 13
    assert Path("md.gro").exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("d: DISTANCE ATOMS=1,9999", "out of range"),
        ("DISTANTS ATOMS=1,2", "cannot understand line"),
        ("d: DISTANCE ATOMS=1,4\nMETAD ARG=d SIGMA=1 HEIGHT=1 PACE=1 GRID_MIN=5 GRID_MAX=6", "outside the grid"),
    ],
)
def test_its_errors_are_messages(script: str, message: str) -> None:
    water()
    assert message in mdrun(with_script("md", script), status=1)


def test_what_cannot_work_is_refused_and_leaves_no_file() -> None:
    water()
    words = with_script("md")
    Path("walkers.dat").write_text("d: DISTANCE ATOMS=1,4\nOPES_METAD ARG=d PACE=1 BARRIER=9 WALKERS_MPI\n")
    before = all_files()
    assert "PLUMED_KERNEL" in mdrun(words, status=1, env={"PLUMED_KERNEL": ""})
    assert "not PLUMED's kernel" in mdrun(words, status=1, env={"PLUMED_KERNEL": "libm.so.6"})
    assert "cannot read plumed.dat" in mdrun("-s md -plumed", status=1)
    assert "uses OPES_METAD" in mdrun("-s md -plumed walkers -multidir . .", status=1)
    assert all_files() == before
