from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GMX_MAXBACKUP", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # The systems are tiny.
