"""How a GPU is found, and what happens when it cannot be used. The drivers are stand-ins that the tests build."""

import re
from pathlib import Path

import pytest
from stand_ins import build_driver, build_library
from systems import water
from tools import OCTOMD, mdrun, run

DRIVER = r"""
#include <stdlib.h>
#include <string.h>
int cuInit(unsigned flags) {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  return visible && !*visible ? 100 : START_STATUS;
}
int cuGetErrorString(int status, const char** text) { *text = "driver mismatch"; return 0; }
int cuDriverGetVersion(int* version) { *version = 12040; return 0; }
int cuDeviceGetCount(int* count) { *count = 2; return 0; }
int cuDeviceGet(int* device, int index) { *device = index; return 0; }
int cuDeviceGetName(char* name, int size, int device) { strcpy(name, device ? "Old GPU" : "New GPU"); return 0; }
int cuDeviceGetAttribute(int* value, int what, int device) { *value = what != 75 ? 0 : device ? 5 : 9; return 0; }
"""

NVRTC = r"""
int nvrtcVersion(int* major, int* minor) { *major = 12; *minor = 4; return 0; }
int nvrtcGetNumSupportedArchs(int* count) { *count = 1; return 0; }
int nvrtcGetSupportedArchs(int* known) { *known = ARCHITECTURE; return 0; }
"""

HIP_RUNTIME = r"""
#include <string.h>
int hipGetDeviceCount(int* count) { *count = 1; return 0; }
int hipDeviceGetName(char* name, int size, int device) { strcpy(name, "A Radeon"); return 0; }
"""

WARNING = "\nWARNING: a GPU or its driver cannot be used, so the run is on the CPU"


def nvidia_machine(start_status: int = 0, lacking: str = "") -> dict[str, str]:
    """A CUDA 12 driver with an sm_90 and an sm_50, a CUDA 13 toolkit, and no OpenCL driver."""
    build_driver("libcuda.so.1", "cu", f"#define START_STATUS {start_status}\n{DRIVER}", lacking)
    Path("libnvrtc.so.13").touch()
    here = str(Path.cwd())
    return dict.fromkeys(
        ("LD_LIBRARY_PATH", "OCTOMD_CUDA_LIBRARY_DIR", "OCTOMD_HIP_LIBRARY_DIR", "OCL_ICD_VENDORS"), here
    )


def install_nvrtc(folder: str, architecture: int = 90) -> None:
    build_library(f"{folder}/libnvrtc.so.12", NVRTC, f"-DARCHITECTURE={architecture}")
    build_library(f"{folder}/libnvrtc-builtins.so.12.4", "")


def assert_falls_back_or_fails(env: dict[str, str], cause: str, remedy: str) -> None:
    water()
    refusal = mdrun("-deffnm md -nsteps 0 -nb gpu", status=1, env=env)
    assert "there is no usable GPU" in refusal
    assert not Path("md.log").exists()
    assert WARNING in mdrun("-deffnm md -nsteps 0 -quiet", env=env)
    log = Path("md.log").read_text()
    assert re.search(r"^Device: .*\(cpu\)$", log, re.MULTILINE)
    assert WARNING in log
    for printed in (refusal, log, run([OCTOMD, "devices"], env=env)):
        assert cause in printed
        assert remedy in printed


def test_a_driver_that_cannot_be_loaded_is_named() -> None:
    env = nvidia_machine()
    Path("libcuda.so.1").write_bytes(b"")
    assert_falls_back_or_fails(env, "cannot load the NVIDIA driver", "install driver 525 or later")


def test_gpus_hidden_by_cuda_visible_devices_are_explained() -> None:
    env = nvidia_machine() | {"CUDA_VISIBLE_DEVICES": ""}
    assert_falls_back_or_fails(env, "the NVIDIA driver finds no GPU", "check CUDA_VISIBLE_DEVICES, which is ''")


def test_a_driver_older_than_the_toolkit_says_which_toolkit_it_needs() -> None:
    assert_falls_back_or_fails(nvidia_machine(), "libnvrtc.so.12", "need NVRTC from CUDA 12:")


def test_a_driver_older_than_octomd_needs_is_named() -> None:
    env = nvidia_machine(lacking="cuGraphAddKernelNode_v2")
    assert_falls_back_or_fails(env, "the NVIDIA driver is too old", "install driver 525 or later")


@pytest.mark.parametrize(
    ("status", "cause", "remedy"),
    [(34, "the toolkit's stub", "take the stubs folder out"), (803, "driver mismatch (error 803)", "nvidia-smi")],
)
def test_a_driver_that_does_not_start_says_why(status: int, cause: str, remedy: str) -> None:
    assert_falls_back_or_fails(nvidia_machine(start_status=status), cause, remedy)


def test_gpu_id_asks_for_that_gpu_and_no_other() -> None:
    env = nvidia_machine()
    water()
    printed = mdrun("-deffnm md -gpu_id 1", status=1, env=env)
    assert "cuda device 1 (Old GPU): it is sm_50" in printed
    assert "New GPU" not in printed
    assert "cuda: there is no device 2" in mdrun("-deffnm md -gpu_id 2", status=1, env=env)


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("CUDA_HOME", "lib64"),
        ("CUDA_PATH", "lib64"),
        ("CONDA_PREFIX", "lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"),
        ("HOME", ".local/lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib"),
        ("PYTHONPATH", "nvidia/cuda_nvrtc/lib"),
    ],
)
def test_nvrtc_is_found_where_users_install_it(variable: str, folder: str) -> None:
    """One that is too old for the GPU comes first, on the loader's path."""
    env = nvidia_machine() | {"OCTOMD_CUDA_LIBRARY_DIR": "", variable: str(Path("root").resolve())}
    install_nvrtc(".", architecture=80)
    install_nvrtc(f"root/{folder}")
    assert "cuda 0: New GPU (GPU" in run([OCTOMD, "devices"], env=env)


def test_an_nvrtc_that_is_too_old_for_the_gpu_is_named() -> None:
    install_nvrtc(".", architecture=80)
    assert_falls_back_or_fails(nvidia_machine(), "NVRTC 12.4 cannot compile for sm_90", "install a CUDA toolkit")


def test_an_amd_gpu_without_hiprtc_says_what_to_install() -> None:
    build_driver("libamdhip64.so.6", "hip", HIP_RUNTIME)
    env = nvidia_machine(start_status=100)
    assert_falls_back_or_fails(env, "cannot load HIP's run-time compiler hiprtc", "install ROCm 6 or 7")


def test_a_machine_without_a_gpu_gets_one_quiet_line() -> None:
    """It has NVIDIA's driver, as the CPU nodes of a cluster do, and OpenCL for its CPU."""
    if any(kind.read_text().startswith("0x03") for kind in Path("/sys/bus/pci/devices").glob("*/class")):
        pytest.skip("this machine has a display controller")
    env = nvidia_machine(start_status=100)
    del env["OCL_ICD_VENDORS"]
    water()
    for printed in (mdrun("-deffnm md -nsteps 0", env=env), Path("md.log").read_text()):
        assert re.findall(r"^(?:Note|WARNING).*", printed, re.MULTILINE) == [
            "Note: no GPU was found, so the run is on the CPU"
        ]
