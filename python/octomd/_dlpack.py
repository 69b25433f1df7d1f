"""Arrays that stay on the device, passed to and from other libraries by the DLPack protocol."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

import numpy as np

from ._library import Device, Error

_CPU = 1
_FLOAT32 = (2, 32, 1)
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class _Tensor(ctypes.Structure):
    """DLTensor."""

    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_index", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


def _tensor_in(capsule: object) -> _Tensor:
    return _Tensor.from_address(_capsule_pointer(capsule, b"dltensor"))


class DeviceArray:
    """An (atoms, 3) array of float32 on the device. `torch.from_dlpack` or `cupy.from_dlpack` takes it with no copy."""

    def __init__(self, address: int, count: int, device: Device, owner: object) -> None:
        floats: Any = (ctypes.c_float * (3 * count)).from_address(address)
        floats.owner = owner
        # NumPy never looks at the values. It writes the capsules, which keep the owner alive.
        self._view = np.frombuffer(floats, np.float32).reshape(count, 3)
        self._device = device

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device.type, self._device.index

    def __dlpack__(self, *, stream: object = None, **options: Any) -> object:
        """The values are complete, so any stream may read them."""
        if self._device.type == _CPU:
            return self._view.__dlpack__(**options)
        if options.get("copy") or options.get("dl_device") not in (None, self.__dlpack_device__()):
            raise BufferError("the array can only be shared on its own device")
        capsule = self._view.__dlpack__()
        tensor = _tensor_in(capsule)
        tensor.device_type, tensor.device_index = self.__dlpack_device__()
        return capsule


def borrow_vectors(name: str, array: Any, count: int, device: Device) -> tuple[int, object]:
    """The address of another library's vectors, which the device's stream then waits for, and what keeps them alive."""
    if tuple(array.__dlpack_device__()) != (device.type, device.index):
        raise Error(f"{name} must be on the simulation's device", "usage")
    capsule = array.__dlpack__(stream=device.stream)
    tensor = _tensor_in(capsule)
    is_dense = not tensor.strides or (tensor.strides[1] == 1 and (count == 1 or tensor.strides[0] == 3))
    if (
        tensor.shape[: tensor.ndim] != [count, 3]
        or (tensor.code, tensor.bits, tensor.lanes) != _FLOAT32
        or not is_dense
    ):
        raise Error(f"{name} must be a contiguous ({count}, 3) array of float32", "usage")
    return tensor.data + tensor.byte_offset, capsule
