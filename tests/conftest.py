import ctypes
import shutil
import sys
from pathlib import Path

import pytest
from tools import OCTOMD, run


def pytest_configure() -> None:
    """Gives this process the system's OpenCL drivers, before OpenMM's import can make the loader choose.

    Intel's runtime needs a newer C++ library than the one that Python has loaded.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OCL_ICD_VENDORS", raising=False)
        ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GMX_MAXBACKUP", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # The systems are tiny.


@pytest.fixture(scope="session")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Holds the Python package as a wheel lays it out, and lets it be imported."""
    folder, build = tmp_path_factory.mktemp("prefix"), str(Path(OCTOMD).parent)
    run(["cmake", "--build", build, "--target", "octomd_library"])
    shutil.copytree(Path(__file__).parents[1] / "python", folder / "python")
    shutil.copy(f"{build}/liboctomd.so", folder / "python/octomd")
    sys.path.insert(0, str(folder / "python"))
    return folder
