"""Loads the C interface and declares its functions."""

import ctypes
import weakref
from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class ForceCall(ctypes.Structure):
    _fields_ = (
        ("step", c_int64),
        ("box", POINTER(c_double * 9)),
        ("positions", c_void_p),
        ("forces", c_void_p),
        ("energy", c_double),
        ("virial", c_double * 9),
    )


class Atom(ctypes.Structure):
    _fields_ = (
        ("mass", c_double),
        ("charge", c_double),
        ("name", c_char_p),
        ("residue_name", c_char_p),
        ("residue_number", c_int32),
    )


class Device(ctypes.Structure):
    _fields_ = (("type", c_int32), ("index", c_int32), ("stream", c_void_p))


Observer = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
Force = ctypes.CFUNCTYPE(c_int, POINTER(ForceCall), c_void_p)
_Words = POINTER(c_char_p)
# The result and the parameters. Handles and the arrays that are passed in are plain addresses.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "last_error": (c_char_p,),
    "system_create": (c_int, c_int64, c_void_p, c_void_p, c_void_p, c_int32, c_void_p, c_void_p, c_void_p),
    "system_set_state_b": (c_int, c_void_p, c_int64, c_void_p, c_void_p, c_void_p),
    "system_set_names": (c_int, c_void_p, c_int64, _Words, _Words, c_void_p),
    "system_add": (c_int, c_void_p, c_char_p, c_int64, c_void_p, c_int32, c_void_p, c_int32),
    "system_exclude": (c_int, c_void_p, c_int64, c_void_p),
    "system_add_cmap": (c_int, c_void_p, c_int32, c_void_p, c_void_p),
    "system_add_group": (c_int, c_void_p, c_char_p, c_void_p, c_int64),
    "system_free": (None, c_void_p),
    "input_create": (c_int, c_void_p, c_void_p, c_void_p, c_int64, c_void_p, _Words, c_void_p),
    "input_read": (c_int, c_char_p, c_void_p),
    "input_set": (c_int, c_void_p, c_char_p, c_char_p),
    "input_atom_count": (c_int64, c_void_p),
    "input_last_step": (c_int64, c_void_p),
    "input_atoms": (c_int, c_void_p, POINTER(Atom), c_int64),
    "input_make_whole": (c_int, c_void_p, c_void_p, c_int64, c_void_p),
    "input_free": (None, c_void_p),
    "simulation_create": (c_int, c_void_p, _Words, c_void_p),
    "simulation_run": (c_int, c_void_p, c_int64),
    "simulation_rerun": (c_int, c_void_p, c_char_p, c_char_p),
    "run_together": (c_int, c_void_p, c_int64, c_int64, _Words),
    "simulation_request_stop": (None, c_void_p),
    "simulation_step": (c_int64, c_void_p),
    "simulation_every": (c_int, c_void_p, c_int64, c_int, Observer, c_void_p),
    "simulation_add_force": (c_int, c_void_p, c_void_p, c_int64, Force, c_void_p),
    "simulation_add_device_force": (c_int, c_void_p, c_void_p, c_int64, Force, c_void_p),
    "simulation_frame_of": (c_int, c_void_p, c_int, _Words, c_void_p),
    "simulation_modules": (c_int, c_void_p, c_void_p),
    "simulation_device": (c_int, c_void_p, POINTER(Device)),
    "simulation_draw_velocities": (c_int, c_void_p, c_double, c_int64),
    "simulation_add_plumed": (c_int, c_void_p, c_char_p, c_char_p),
    "simulation_frame": (c_int, c_void_p, c_int, c_void_p),
    "simulation_set_positions": (c_int, c_void_p, c_void_p, c_int64),
    "simulation_set_velocities": (c_int, c_void_p, c_void_p, c_int64),
    "simulation_set_box": (c_int, c_void_p, c_void_p),
    "simulation_set_step": (c_int, c_void_p, c_int64),
    "simulation_set_time": (c_int, c_void_p, c_double),
    "simulation_set": (c_int, c_void_p, c_char_p, c_char_p),
    "simulation_snapshot": (c_int, c_void_p, c_void_p),
    "simulation_restore": (c_int, c_void_p, c_void_p),
    "snapshot_free": (None, c_void_p),
    "simulation_save_checkpoint": (c_int, c_void_p, c_char_p),
    "simulation_load_checkpoint": (c_int, c_void_p, c_char_p),
    "simulation_write_files_with": (c_int, c_void_p, c_char_p, _Words),
    "simulation_finish_files": (c_int, c_void_p),
    "simulation_free": (None, c_void_p),
    "frame_step": (c_int64, c_void_p),
    "frame_time": (c_double, c_void_p),
    "frame_box": (c_void_p, c_void_p),
    "frame_atom_count": (c_int64, c_void_p),
    "frame_vectors": (c_void_p, c_void_p, c_int),
    "frame_energies": (c_int, c_void_p, POINTER(c_char_p), POINTER(POINTER(c_double))),
    "frame_free": (None, c_void_p),
    "nonbonded_create": (
        *(c_int, c_int64, c_void_p, c_void_p, c_int32, c_void_p, c_void_p),
        *(c_int64, c_void_p, c_void_p, _Words, c_void_p),
    ),
    "nonbonded_compute": (c_int, c_void_p, c_void_p, c_int64, c_void_p, c_void_p),
    "nonbonded_free": (None, c_void_p),
}
_KINDS = ("usage", "input", "unsupported", "io", "device", "unstable", "other")

c = ctypes.CDLL(str(Path(__file__).with_name("liboctomd.so")))
for _name, (_result, *_parameters) in _SIGNATURES.items():
    _function = getattr(c, f"octomd_{_name}")
    _function.restype, _function.argtypes = _result, _parameters


class Error(RuntimeError):
    """A failure. `kind` is usage, input, unsupported, io, device, unstable or other."""

    def __init__(self, message: str, kind: str = "other") -> None:
        super().__init__(message)
        self.kind = kind


def check(status: int) -> None:
    if status != 0:
        raise Error(c.octomd_last_error().decode(errors="replace"), _KINDS[status - 1])


def create(function: Any, *arguments: object) -> c_void_p:
    """Calls a function whose last parameter receives a new object."""
    handle = c_void_p()
    check(function(*arguments, ctypes.byref(handle)))
    return handle


def own(owner: object, free: Any, handle: c_void_p) -> c_void_p:
    """Frees the handle with its owner, but not at exit, when a driver may be gone or a run going on."""
    weakref.finalize(owner, free, handle).atexit = False  # type: ignore[misc]  # The stub omits the property.
    return handle


def array(name: str, values: ArrayLike, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """A C array of the given shape, where -1 stands for any length."""
    given = np.asarray(values)
    if given.ndim != len(shape) or any(size not in (-1, found) for size, found in zip(shape, given.shape, strict=True)):
        raise Error(f"{name} has the shape {given.shape}, but needs {shape}".replace("-1", "n"), "usage")
    converted = np.ascontiguousarray(given, dtype)
    if converted.dtype.kind == "i" and not np.array_equal(converted, given):
        raise Error(f"{name} must hold indices", "usage")
    return converted


def copy_rows(address: int | None, count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Rows of three values, or none from a null address."""
    rows = np.empty((count if address else 0, 3), dtype)
    if address:
        ctypes.memmove(rows.ctypes.data, address, rows.nbytes)
    return rows


def word(value: object) -> bytes:
    """A value as an .mdp file has it."""
    if isinstance(value, np.ndarray | np.bool_):
        return word(value.tolist())
    if isinstance(value, bool):
        return b"yes" if value else b"no"
    return b" ".join(map(word, value)) if isinstance(value, list | tuple) else str(value).encode()


def words(options: Mapping[str, object]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * (2 * len(options) + 1))(*(word(part) for option in options.items() for part in option))
