"""With -reprod, the files do not depend on the thread count, on stops or on kills."""

import hashlib
import os
import random
import struct
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from systems import BAROSTAT, DETERMINISTIC_NPT, THERMOSTAT, WATER_TOPOLOGY, Settings, grompp, water
from test_applied_forces import umbrella_in_water
from tools import OCTOMD, checkpoint_step, energy, gmx, mdrun, mdrun_in_background, run, wait_until

KILLS = int(os.environ.get("OCTOMD_TEST_KILLS", "12"))
SEAM = "the bits will differ from an unbroken run's"
CPU = "-reprod -backend cpu"


def assert_same_files(name: str, reference: str, kinds: set[str]) -> None:
    def contents(stem: str) -> dict[str, bytes]:
        paths = [path for path in Path().glob(f"{stem}*") if path.suffix in {".edr", ".gro", ".trr", ".xtc", ".xvg"}]
        return {path.name.removeprefix(stem): path.read_bytes() for path in paths}

    got, wanted = contents(name), contents(reference)
    assert got.keys() == wanted.keys() >= kinds
    assert [kind for kind in wanted if got[kind] != wanted[kind]] == []


def record_of(name: str) -> bytes:
    """What follows GROMACS's end marker."""
    _, marker, rest = Path(name).read_bytes().partition(struct.pack(">i", 171819) + b"OCTR")
    assert marker
    return b"OCTR" + rest


def plain_water(settings: Settings) -> None:
    water("md", settings)


def four_site_water(settings: Settings) -> None:
    gmx("solvate -cs tip4p.gro -box 1.86824 -o water.gro")
    Path("water.top").write_text(WATER_TOPOLOGY.replace("spce", "tip4pew"))
    grompp("md", "-c water.gro -p water.top", settings)


def ion_in_water(settings: Settings) -> None:
    """The last water becomes an ion."""
    water()
    title, _, *atoms, oxygen, _, _, box = Path("water.gro").read_text().splitlines()
    lines = [title, str(len(atoms) + 1), *atoms, oxygen.replace("SOL     OW", "NA      NA"), box]
    Path("ion.gro").write_text("\n".join(lines) + "\n")
    topology = WATER_TOPOLOGY.replace("[ system ]", '#include "amber99sb-ildn.ff/ions.itp"\n[ system ]')
    Path("ion.top").write_text(topology.replace("SOL 216", "SOL 215\nNA 1"))
    grompp("md", "-c ion.gro -p ion.top", settings)


NPT = THERMOSTAT | BAROSTAT
SLOW_GROWTH: Settings = {
    "free_energy": "yes",
    "couple_moltype": "NA",
    "couple_lambda1": "vdw",
    "init_lambda": 0.1,
    "delta_lambda": 1e-4,
    "nstdhdl": 10,
}
FEATURES: dict[str, tuple[Callable[[Settings], None], Settings]] = {
    "v-rescale, c-rescale": (plain_water, NPT),
    "Nose-Hoover, Parrinello-Rahman": (plain_water, DETERMINISTIC_NPT),
    "Berendsen, mts": (plain_water, NPT | {"tcoupl": "berendsen", "pcoupl": "berendsen", "mts": "yes"}),
    "md-vv": (plain_water, THERMOSTAT | {"integrator": "md-vv", "tcoupl": "nose-hoover"}),
    "sd, sites, LJ-PME": (four_site_water, NPT | {"integrator": "sd", "tcoupl": "no", "vdwtype": "pme"}),
    "pull": (umbrella_in_water, THERMOSTAT),
    "free energy": (ion_in_water, NPT | SLOW_GROWTH),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_stops_and_threads_change_no_bit(feature: str) -> None:
    prepare, settings = FEATURES[feature]
    prepare(settings | {"init_step": 500, "nsteps": 1000, "nstcalcenergy": 10, "nstfout": 100})
    mdrun(f"{CPU} -s md -deffnm whole -nt 1")
    for words in ("-nsteps 137 -nt 2", "-nsteps 474 -cpi -nt 1", "-cpi -append -nt 3"):
        assert SEAM not in mdrun(f"{CPU} -deffnm md {words}")
    assert_same_files("md", "whole", {".edr", ".gro", ".trr", ".xtc"})
    assert record_of("md.cpt") == record_of("whole.cpt")


def test_checkpoints_differ_only_in_the_part_and_the_log_and_gromacs_reads_them() -> None:
    water("md", NPT | {"nsteps": 60})
    dumps = []
    for folder, parts in (("whole", [""]), ("pieces", ["-nsteps 37", "-cpi"])):
        Path(folder).mkdir()
        os.chdir(folder)
        for words in parts:
            run([OCTOMD, "mdrun", *f"{CPU} -s ../md -deffnm md -tunepme {words}".split()])
        dumps.append(gmx("dump -cp md.cpt").splitlines())
        os.chdir("..")
    whole, pieces = dumps
    log = whole.index("output filename = md.log")
    changed = {n for n, (a, b) in enumerate(zip(whole, pieces, strict=True)) if a != b}
    assert changed == {whole.index("simulation part # = 1"), log + 2, log + 3, log + 4}
    record = record_of("whole/md.cpt")
    assert hashlib.md5(record[:-16]).digest() == record[-16:]


def test_a_list_is_shortened_at_the_same_step_when_the_box_shrinks() -> None:
    sites = [(x * 0.6, y * 0.6, z * 0.6) for x in range(4) for y in range(4) for z in range(4)]
    rows = "".join(f"{n:5}AR      AR{n:5}{x:8.3f}{y:8.3f}{z:8.3f}\n" for n, (x, y, z) in enumerate(sites, 1))
    Path("gas.gro").write_text(f"A light gas\n64\n{rows}2.4 2.4 2.4\n")
    Path("gas.top").write_text(
        "[ defaults ]\n1 2\n[ atomtypes ]\nAR 20 0 A 0.2 1\n[ moleculetype ]\nAR 1\n[ atoms ]\n1 AR 1 AR AR 1\n"
        "[ system ]\nA light gas\n[ molecules ]\nAR 64\n"
    )
    squeeze: Settings = {"pcoupl": "berendsen", "ref_p": 8500, "tau_p": 1, "compressibility": 4.5e-5, "dt": 0.005}
    cutoffs: Settings = {"coulombtype": "cut-off", "rcoulomb": 0.6, "rvdw": 0.6, "gen_vel": "yes", "nsteps": 1000}
    grompp("md", "-c gas.gro -p gas.top", NPT | squeeze | cutoffs)
    mdrun(f"{CPU} -s md -deffnm whole -nstlist 200")
    for words in ("-nsteps 137", *["-nsteps 170 -cpi"] * 5, "-cpi"):
        assert SEAM not in mdrun(f"{CPU} -deffnm md -nstlist 200 {words}")
    assert_same_files("md", "whole", {".edr", ".gro", ".trr", ".xtc"})
    assert "Changes of the pair lists" in Path("whole.log").read_text()


@pytest.mark.parametrize("cause", ["no record", "damage", "temperature", "charges"])
def test_a_checkpoint_that_cannot_be_replayed_continues_with_a_note(cause: str) -> None:
    water("md", THERMOSTAT)
    mdrun(f"{CPU} -deffnm md -nsteps 27")
    ordinary = Path("md.cpt").read_bytes().removesuffix(record_of("md.cpt"))
    Path("ordinary.cpt").write_bytes(ordinary)
    if cause == "no record":
        Path("md.cpt").write_bytes(ordinary)
    elif cause == "damage":
        Path("md.cpt").write_bytes(Path("md.cpt").read_bytes()[:-100])
    elif cause == "temperature":
        water("md", THERMOSTAT | {"ref_t": 350})
    else:
        gmx("convert-tpr -s md.tpr -o same.tpr -nsteps 40")
        charges = (struct.pack(">f", charge) for charge in (0.4238, 0.42, -0.8476, -0.84))
        data = Path("same.tpr").read_bytes()
        Path("md.tpr").write_bytes(data.replace(next(charges), next(charges)).replace(next(charges), next(charges)))
    assert SEAM in mdrun(f"{CPU} -s md -deffnm ours -cpi md.cpt -noappend")
    mdrun(f"{CPU} -s md -deffnm plain -cpi ordinary.cpt -noappend")
    assert_same_files("ours", "plain", {".part0002.trr"})


def test_minimising_from_a_clash_and_a_rerun_do_not_depend_on_the_threads() -> None:
    water("md", {"nstfout": 20})
    lines = Path("water.gro").read_text().splitlines(keepends=True)
    shift = [float(lines[2][20 + 8 * axis :][:8]) - float(lines[5][20 + 8 * axis :][:8]) + 0.012 for axis in range(3)]
    for n in range(5, 8):
        lines[n] = (
            lines[n][:20] + "".join(f"{float(lines[n][20 + 8 * k :][:8]) + shift[k]:8.3f}" for k in range(3)) + "\n"
        )
    Path("clash.gro").write_text("".join(line[:44].rstrip() + "\n" for line in lines))
    grompp("em", "-c clash.gro -p water.top", {"integrator": "steep", "nsteps": 200, "emtol": 2000})
    mdrun("-deffnm md")
    for threads in (1, 3):
        mdrun(f"{CPU} -s em -deffnm minimum{threads} -nt {threads}")
        mdrun(f"{CPU} -s md -rerun md.trr -deffnm rerun{threads} -nt {threads}")
    potential = energy("minimum1.edr", "Potential").values
    assert potential[0] > 1e12
    assert potential[-1] < 0
    assert_same_files("minimum1", "minimum3", {".edr", ".gro", ".trr"})
    assert_same_files("rerun1", "rerun3", {".edr", ".trr"})


def test_kills_at_random_moments_change_no_bit() -> None:
    umbrella_in_water(NPT)
    words = f"{CPU} -deffnm md -cpi -nstlist 10"
    # The moments span the start, the replay, and about as long again of steps, output and checkpoints.
    mdrun(f"{words} -nsteps 99")
    before = Path("md.cpt").read_bytes()
    start = time.monotonic()
    with mdrun_in_background(f"{words} -nsteps -1 -cpt 0") as process:
        wait_until(lambda: Path("md.cpt").read_bytes() != before, process)
    span = 2.5 * (time.monotonic() - start)

    moments = random.Random(1)
    for _ in range(KILLS):
        with mdrun_in_background(f"{words} -nsteps -1 -cpt 0 -nt {moments.choice([1, 2])}") as process:
            time.sleep(moments.uniform(0, span))
            assert process.poll() is None, process.communicate()[1]
    last = checkpoint_step("md.cpt") + 25
    print(f"{KILLS} kills in {last} steps")
    mdrun(f"{words} -nsteps 25")
    mdrun(f"{CPU} -s md -deffnm whole -nstlist 10 -nsteps {last}")
    assert SEAM not in Path("md.log").read_text()
    assert_same_files("md", "whole", {".edr", ".gro", ".trr", ".xtc", "_pullx.xvg", "_pullf.xvg"})
    assert record_of("md.cpt") == record_of("whole.cpt")
