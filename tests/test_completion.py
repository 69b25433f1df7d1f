from pathlib import Path

import pytest
from tools import OCTOMD, run

SCRIPT = Path(__file__).resolve().parents[1] / "shell/octomd.bash"
PRESS_TAB = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _octomd "$1"; echo "${COMPREPLY[@]}"'


@pytest.mark.parametrize(
    ("typed", "offers"),
    [
        ("md", "mdrun"),
        ("help re", "report"),
        ("mdrun -s md.tpr -def", "-deffnm"),
        ("mdrun -noapp", "-noappend"),
        ("mdrun -pin o", "on off"),
        ("bench -nste", "-nsteps"),
        ("check -", "-h -help -s"),
        ("mdrun -memb", ""),  # It is refused.
        ("mdrun -s ", ""),  # The shell offers files.
    ],
)
def test_bash_offers_what_the_flag_tables_hold(typed: str, offers: str) -> None:
    assert sorted(run(["bash", "-c", PRESS_TAB, str(SCRIPT), OCTOMD, *typed.split(" ")]).split()) == sorted(
        offers.split()
    )
