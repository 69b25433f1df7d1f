"""What happens when a device is there but cannot be used. The NVIDIA driver is a stand-in that the tests build."""

import re
from pathlib import Path

import pytest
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


def nvidia_machine(start_status: int = 0, lacking: str = "") -> dict[str, str]:
    """A CUDA 12 driver with an sm_90 and an sm_50, a CUDA 13 toolkit, and no OpenCL driver."""
    header = (Path(__file__).parent.parent / "src/device/cuda/driver.h").read_text()
    others = [name for name in re.findall(r'"(cu[A-Z]\w+)"', header) if f" {name}(" not in DRIVER and name != lacking]
    Path("driver.c").write_text(DRIVER + "".join(f"int {name}() {{ return 0; }}\n" for name in others))
    run(["cc", "-shared", "-fPIC", f"-DSTART_STATUS={start_status}", "driver.c", "-o", "libcuda.so.1"])
    Path("libnvrtc.so.13").touch()
    here = str(Path.cwd())
    return {"LD_LIBRARY_PATH": here, "OCTOMD_CUDA_LIBRARY_DIR": here, "OCL_ICD_VENDORS": here}


def assert_falls_back_or_fails(env: dict[str, str], cause: str, remedy: str) -> None:
    water()
    refusal = mdrun("-deffnm md -nsteps 0 -nb gpu", status=1, env=env)
    assert "there is no usable GPU" in refusal
    assert not Path("md.log").exists()
    mdrun("-deffnm md -nsteps 0", env=env)
    log = Path("md.log").read_text()
    assert re.search(r"^Device: .*\(cpu\)$", log, re.MULTILINE)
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


def test_a_device_that_computes_wrong_forces_is_refused_and_the_verdict_is_remembered() -> None:
    """Its compiler gets one coefficient of the Ewald correction wrong."""
    env = {"OCTOMD_KERNEL_DEFINES": "OPT_POLYNOMIAL_2=0.0f", "OCTOMD_CACHE_DIR": "cache"}
    water()
    first = mdrun("-deffnm md -backend opencl", status=1, env=env)
    assert "it fails the self-check, in which a force is off by" in first
    assert not Path("md.log").exists()
    assert mdrun("-deffnm md -backend opencl", status=1, env=env | {"OCTOMD_KEEP_KERNELS": "built"}) == first
    assert not Path("built").exists()
