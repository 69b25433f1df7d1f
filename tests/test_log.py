"""The log records the run in the words of GROMACS's, which is the oracle here."""

import os
import re
from pathlib import Path

import pytest
from systems import DETERMINISTIC_NPT, Settings, water
from tools import gmx_mdrun, mdrun

TWO_GROUPS: Settings = {"tc_grps": "A B", "tau_t": "1 2", "ref_t": "300 310", "energygrps": "A B"}
ALCHEMY: Settings = {"free_energy": "yes", "init_lambda_state": 1, "coul_lambdas": "0 0.5 1", "sc_alpha": 0.4}
PULL: Settings = {
    "pull": "yes",
    "pull_ngroups": 2,
    "pull_group1_name": "A",
    "pull_group2_name": "C",
    "pull_coord1_groups": "1 2",
    "pull_coord1_k": 123,
    "pull_coord1_dim": "N N Y",
}
# These stand in GROMACS's list with the one value that octomd runs, or serve only what it refuses.
LEFT_OUT = r"QMMM|ngQM|rotation|interactiveMD|simulated-tempering|swapcoords|sc-r-power|sc-sigma-min|"
LEFT_OUT += "start"


def both_logs(settings: Settings) -> tuple[str, str]:
    groups = {"System": range(1, 649), "A": range(1, 4), "B": range(4, 649), "C": range(4, 7)}
    Path("groups.ndx").write_text(
        "".join(f"[ {name} ]\n{' '.join(map(str, atoms))}\n" for name, atoms in groups.items())
    )
    water("md", settings, "-n groups.ndx")
    mdrun("-deffnm md -backend cpu")
    gmx_mdrun("-s md -deffnm gmx")
    return Path("md.log").read_text(), Path("gmx.log").read_text()


def parameters(log: str) -> dict[str, list[str]]:
    section = log.split("Input Parameters:\n")[1].split("\n\n")[0]
    options = re.findall(r"^   (\S+) +=(.*)", section, re.MULTILINE)
    columns = re.findall(r"^ *(nrdf|ref-t|tau-t|annealing|annealing-npoints|nfreeze):(.*)", section, re.MULTILINE)
    tables = re.findall(r"^ *((?:ref-p|compressibility)\[ +\d\]|\w+-lambdas) *=(.*)", section, re.MULTILINE)
    return {key: value.replace("not available", "not-available").split() for key, value in options + columns + tables}


@pytest.mark.parametrize(
    "settings",
    [
        DETERMINISTIC_NPT
        | TWO_GROUPS
        | {"ld_seed": 424242, "pcoupltype": "semiisotropic", "ref_p": "1 2"}
        | {"compressibility": "4e-5 5e-5", "DispCorr": "EnerPres", "mts": "yes", "nstcalcenergy": 10},
        ALCHEMY | PULL | {"integrator": "sd", "tc_grps": "System", "tau_t": 2, "ref_t": 290},
        {"integrator": "steep", "emtol": 55, "coulombtype": "reaction-field", "epsilon_rf": 60, "gen_vel": "no"}
        | {"vdw_modifier": "force-switch", "rvdw_switch": 0.6},
    ],
)
def test_the_parameters_are_those_that_gromacs_lists(settings: Settings) -> None:
    ours, theirs = (parameters(log) for log in both_logs(settings | {"nsteps": 0}))
    wanted = {key: value for key, value in theirs.items() if not re.fullmatch(LEFT_OUT, key)}
    assert len(wanted) > 90
    assert {key: ours.get(key) for key in wanted} == wanted


def test_the_summary_is_that_of_gromacs() -> None:
    number = r"-?\d\.\d+e[+-]\d+"
    ours, theirs = (log.split("Energy conservation over")[1] for log in both_logs(DETERMINISTIC_NPT | TWO_GROUPS))
    assert ours.splitlines()[0] == theirs.splitlines()[0]
    drifts = [float(log.split("Conserved energy drift:")[1].split()[0]) for log in (ours, theirs)]
    assert drifts[0] == pytest.approx(drifts[1], abs=0.005)

    ours, theirs = (re.split("Timed over|M E G A", log[log.index("Box-X") :])[0] for log in (ours, theirs))
    assert re.sub(number, "", ours).split() == re.sub(number, "", theirs).split()
    values = [[float(value) for value in re.findall(number, log)] for log in (ours, theirs)]
    assert len(values[0]) == 3 + 9 + 9 + 6 + 2
    assert values[0][:3] == pytest.approx(values[1][:3], abs=1e-4)
    assert values[0][3:21] == pytest.approx(values[1][3:21], abs=10)
    assert values[0][21:] == pytest.approx(values[1][21:], rel=1e-3, abs=0.1)


def test_the_heading_has_the_hardware_and_a_command_that_can_be_pasted() -> None:
    water()
    mdrun("-s md -nsteps 7 -g it's")
    log = Path("it's.log").read_text()
    assert "Command line:\n  octomd mdrun -notunepme -s md -nsteps 7 -g 'it'\\''s'\n" in log
    assert re.search(rf"^Running on 1 node with total \d+ cores, {len(os.sched_getaffinity(0))} processing", log, re.M)
    assert parameters(log)["nsteps"] == ["7"]
