"""Importing this registers octomd as a platform of OpenMM: `Platform.getPlatformByName("octomd")`."""

import ctypes
from pathlib import Path

import openmm

_PREFIX = "liboctomd_openmm_"


def _register() -> None:
    # OpenMM's binary interface changes with each release, and a plug-in for another one could crash.
    plugins = {path.stem.removeprefix(_PREFIX): path for path in Path(__file__).parent.glob(f"{_PREFIX}*.so")}
    release = openmm.version.short_version
    if release not in plugins:
        remedies = [f"install openmm=={other}" for other in plugins]
        remedies.append("build octomd beside this OpenMM, with `pip install --no-build-isolation .` in its source")
        raise ImportError(f"this octomd has no platform for OpenMM {release}: {', or '.join(remedies)}")
    ctypes.CDLL("libOpenMM.so", ctypes.RTLD_GLOBAL)  # It is loaded already; this shows its symbols to the plug-in.
    openmm.Platform.loadPluginLibrary(str(plugins[release]))


_register()
