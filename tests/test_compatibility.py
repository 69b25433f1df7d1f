"""Holds docs/compatibility.md against `gmx grompp` and `octomd check`."""

import fnmatch
import re
from pathlib import Path

import pytest
from tools import OCTOMD, gmx, run

ROOT = Path(__file__).resolve().parents[1]
TOPOLOGY = """#include "amber99sb-ildn.ff/forcefield.itp"
#include "amber99sb-ildn.ff/spce.itp"
[ system ]
Water
[ molecules ]
SOL 6
"""
OXYGENS = [(1.0, 1.0, 1.0), (1.3, 1.1, 1.4), (1.6, 1.5, 1.2), (1.2, 1.7, 1.6), (1.8, 1.9, 1.9), (2.1, 1.4, 1.7)]
BASE = "tc-grps = System; tau-t = 1; ref-t = 300; ld-seed = 1; verlet-buffer-tolerance = -1; rlist = 1.1"
PRESSURE = "tcoupl = v-rescale; tau-p = 5; ref-p = 1; compressibility = 4.5e-5"
WALLS = "pbc = xy; nwall = 2; wall-atomtype = OW OW; wall-density = 10 10"
PULL = (
    "pull = yes; pull-ngroups = 4; pull-coord1-groups = 1 2; pull-coord1-vec = 0 0 1; pull-cylinder-r = 1; "
    + "; ".join(f"pull-group{n}-name = Water{n}" for n in range(1, 5))
)
VERLET = "integrator = md-vv; nstcalcenergy = 1; nstcomm = 1; nsttcouple = 1; nstpcouple = 1; define = -DFLEXIBLE"
LAMBDAS = "init-lambda-state = 0; fep-lambdas = 0 1; temperature-lambdas = 0 1; nstexpanded = 100; tcoupl = v-rescale"
# What else a setting needs before grompp takes it. The first pattern that matches counts.
COMPANIONS = {
    "integrator = md-vv-avek": VERLET,
    "integrator = l-bfgs": "define = -DFLEXIBLE",
    "integrator = nm": "define = -DFLEXIBLE",
    "integrator = cg": "define = -DFLEXIBLE",
    "mts = yes": "coulombtype = PME",
    "ewald-geometry = *": "coulombtype = PME",
    "coulombtype = PME-Switch": "rcoulomb-switch = 0.98; verlet-buffer-tolerance = -1; rlist = 1.1",
    "vdw-modifier = *-switch": "rvdw-switch = 0.8",
    "tcoupl = andersen*": VERLET,
    "pcoupl = MTTK": f"{PRESSURE}; {VERLET}; tcoupl = nose-hoover",
    "pcoupl = *": PRESSURE,
    "pbc = xy": WALLS,
    "wall-type = *": WALLS,
    "free-energy = yes": LAMBDAS,
    "separate-dhdl-file = no": f"{LAMBDAS}; free-energy = yes",
    "free-energy = expanded": f"{LAMBDAS}; integrator = md-vv",
    "simulated-tempering = *": f"{LAMBDAS}; integrator = md-vv; sim-temp-high = 320",
    "pull-coord1-geometry = angle": f"{PULL}; pull-coord1-groups = 1 2 3 4",
    "pull-coord1-geometry = direction-relative": f"{PULL}; pull-coord1-groups = 1 2 3 4",
    "pull-coord1-geometry = dihedral": f"{PULL}; pull-coord1-groups = 1 2 2 3 3 4",
    "pull-coord1-geometry = transformation": f"{PULL}; pull-coord1-groups = ; pull-coord1-expression = 1",
    "pull-group1-pbcatom = -1": f"{PULL}; pull-coord1-dim = N N Y",
    "pull*": PULL,
    "density-guided-*": "density-guided-simulation-group = Water1",
}
# grompp cannot write these from an .mdp file alone. test_awh.py and tests/data/refused.tpr cover the first four.
NEEDS_MORE = [
    "awh = yes",
    "rotation = yes",
    "swapcoords = Z",
    "pull-coord1-type = external-potential",
    "integrator = tpi",
    "integrator = tpic",
    "integrator = mimic",
    "colvars-active = yes",
    "qmmm-cp2k-active = yes",
    "nnpot-active = yes",
    "cutoff-scheme = group",
    "pbc = no",
    "pbc = screw",
    "QMMM = yes",
]


def listed(chapter: str, section: str) -> list[str]:
    """The words in backquotes in one section of the page."""
    page = (ROOT / "docs/compatibility.md").read_text()
    text = page.split(f"\n## {chapter}\n")[1].split(f"\n### {section}\n")[1].split("\n#")[0]
    return [re.sub(r"(?<=group|coord)N", "1", word) for word in re.findall(r"`([^`]+)`", text)]


def flags_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])-(?:\[no\])?([a-z]\w*)", text))


def settings_in(section: str) -> list[str]:
    return [word for word in listed(".mdp options", section) if " = " in word and word not in NEEDS_MORE]


def grompp(setting: str) -> None:
    """Writes topol.tpr for six waters."""
    atoms = [
        f"{n:5d}SOL  {name:>5}{3 * n - 2 + k:5d}{x + dx:8.3f}{y + dy:8.3f}{z:8.3f}\n"
        for n, (x, y, z) in enumerate(OXYGENS, start=1)
        for k, (name, dx, dy) in enumerate([("OW", 0.0, 0.0), ("HW1", 0.1, 0.0), ("HW2", -0.033, 0.094)])
    ]
    Path("conf.gro").write_text(f"Water\n{len(atoms)}\n{''.join(atoms)}3 3 3\n")
    Path("topol.top").write_text(TOPOLOGY)
    groups = {"System": range(1, 19)} | {f"Water{n}": range(3 * n - 2, 3 * n + 1) for n in range(1, 5)}
    Path("index.ndx").write_text("".join(f"[ {name} ]\n{' '.join(map(str, ids))}\n" for name, ids in groups.items()))

    companions = next((more for pattern, more in COMPANIONS.items() if fnmatch.fnmatch(setting, pattern)), BASE)
    options = dict(entry.split(" = ") for entry in f"{BASE}; {companions}; {setting}".split("; "))
    Path("grompp.mdp").write_text("".join(f"{key} = {value}\n" for key, value in options.items()))
    gmx("grompp -n index.ndx -maxwarn 10")


def test_every_mdp_option_is_listed() -> None:
    def plain(option: str) -> str:
        """grompp takes no notice of case, dashes and underscores."""
        return re.sub(r"(?<=group)\d", "1", re.sub("[-_]", "", option).lower())

    grompp("pull = yes")
    options = re.findall(r"^([\w-]+) *=", Path("mdout.mdp").read_text(), flags=re.MULTILINE)
    words = [word for section in ("Supported", "Accepted", "Refused") for word in listed(".mdp options", section)]
    patterns = [plain(word.split(" = ")[0]) for word in words]
    assert len(options) > 200
    assert [name for name in options if not any(fnmatch.fnmatch(plain(name), pattern) for pattern in patterns)] == []


@pytest.mark.parametrize("setting", settings_in("Supported"))
def test_a_supported_setting_passes(setting: str) -> None:
    grompp(setting)
    assert "can run this input" in run([OCTOMD, "check", "topol.tpr"])


@pytest.mark.parametrize("setting", settings_in("Refused"))
def test_a_refused_setting_is_refused_by_name(setting: str) -> None:
    grompp(setting)
    assert setting in run([OCTOMD, "check", "topol.tpr"], status=1)


def test_flags_are_listed_as_the_program_has_them() -> None:
    working, accepted, refused = re.split(r"\nAccepted, .*\n|\nRefused, .*\n", run([OCTOMD, "mdrun", "-h"]))
    working = " ".join(re.findall(r"^  (-\S+)", working, flags=re.MULTILINE))
    for section, flags in {"Supported": working, "Accepted": accepted, "Refused": refused}.items():
        assert flags_in(" ".join(listed("mdrun flags", section))) == flags_in(flags)


def test_every_flag_of_gromacs_is_known() -> None:
    theirs = re.findall(r"^ (-\S+)", gmx("mdrun -h"), flags=re.MULTILINE)
    assert len(theirs) > 50
    assert flags_in(" ".join(theirs)) <= flags_in(run([OCTOMD, "mdrun", "-h"]))
