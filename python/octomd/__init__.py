"""Molecular dynamics of GROMACS run inputs, and of systems built in code. Units are nm, ps, kJ/mol, K, bar and e."""

import ctypes
import enum
import itertools
import os
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._dlpack import DeviceArray, borrow_vectors
from ._library import Atom, Device, Error, Force, Observer, c, check, copy_rows, create, own, word, words
from ._library import array as _array
from ._system import System

__all__ = [
    "Atoms",
    "DeviceArray",
    "DeviceFrame",
    "Error",
    "Fields",
    "Frame",
    "Input",
    "Nonbonded",
    "Simulation",
    "Snapshot",
    "System",
    "run_together",
]
__version__: str = c.octomd_version().decode()

_Path = str | os.PathLike[str]
_ForceResult = tuple[float, Any] | tuple[float, Any, ArrayLike]
_ON_DEVICE = 16


class Fields(enum.IntFlag):
    """What a frame holds. Join them with |."""

    ENERGIES = 1
    POSITIONS = 2
    VELOCITIES = 4
    FORCES = 8


@dataclass(frozen=True, eq=False)
class Frame:
    """A copy of what is known of one step. A field that was not asked for may be empty."""

    step: int
    time: float
    box: NDArray[np.float64]
    """A row for each box vector."""
    energies: dict[str, float]
    """Named as in an .edr file, with temperature, virial and pressure."""
    positions: NDArray[np.float32]
    velocities: NDArray[np.float32]
    forces: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class DeviceFrame:
    """A copy of one step's vectors, on the device."""

    step: int
    positions: DeviceArray
    velocities: DeviceArray
    forces: DeviceArray


class _FrameOwner:
    """Frees a frame with itself. Until then it keeps the simulation, whose device holds the vectors."""

    def __init__(self, handle: ctypes.c_void_p, simulation: "Simulation") -> None:
        finalizer = weakref.finalize(self, lambda _: c.octomd_frame_free(handle), simulation)
        finalizer.atexit = False  # type: ignore[misc]  # The stub omits the property.


def _copy_frame(handle: object) -> Frame:
    def vectors(field: Fields) -> NDArray[np.float32]:
        return copy_rows(c.octomd_frame_vectors(handle, field), atom_count, np.float32)

    atom_count, names, values = c.octomd_frame_atom_count(handle), ctypes.c_char_p(), ctypes.POINTER(ctypes.c_double)()
    count = c.octomd_frame_energies(handle, names, values)
    return Frame(
        step=c.octomd_frame_step(handle),
        time=c.octomd_frame_time(handle),
        box=copy_rows(c.octomd_frame_box(handle), 3, np.float64),
        energies=dict(zip((names.value or b"").decode(errors="replace").splitlines(), values[:count], strict=True)),
        positions=vectors(Fields.POSITIONS),
        velocities=vectors(Fields.VELOCITIES),
        forces=vectors(Fields.FORCES),
    )


def _take_frame(handle: object) -> Frame:
    try:
        return _copy_frame(handle)
    finally:
        c.octomd_frame_free(handle)


@dataclass(frozen=True, eq=False)
class Atoms:
    """Arrays with an entry for each atom."""

    masses: NDArray[np.float64]
    charges: NDArray[np.float64]
    names: NDArray[np.str_]
    residue_names: NDArray[np.str_]
    residue_numbers: NDArray[np.int32]


class Input:
    """A run input: a file from `gmx grompp`, or what `from_system` makes."""

    def __init__(self, path: _Path) -> None:
        self._handle = own(self, c.octomd_input_free, create(c.octomd_input_read, os.fsencode(path)))

    @classmethod
    def from_system(
        cls,
        system: System,
        positions: ArrayLike,
        *,
        box: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        **settings: object,
    ) -> "Input":
        """Does what grompp does. The settings are .mdp options, with _ for -.

        The box is three vectors, or the three sides of a rectangular one. With none, the boundaries are open.
        """
        places = _array("positions", positions, np.float32, -1, 3)
        speeds = None if velocities is None else _array("velocities", velocities, np.float32, len(places), 3).ctypes
        if box is not None and np.shape(box) == (3,):
            box = np.diag(np.asarray(box))
        cell = None if box is None else _array("box", box, np.float64, 3, 3).ctypes
        handle = create(
            c.octomd_input_create, system._handle, places.ctypes, speeds, len(places), cell, words(settings)
        )
        made = cls.__new__(cls)
        made._handle = own(made, c.octomd_input_free, handle)
        return made

    def set(self, key: str, value: object) -> None:
        """Changes a setting, named as in an .mdp file."""
        check(c.octomd_input_set(self._handle, word(key), word(value)))

    @property
    def atom_count(self) -> int:
        return int(c.octomd_input_atom_count(self._handle))

    @property
    def last_step(self) -> int:
        """The step at which `nsteps` ends a run of the command; -1 for none."""
        return int(c.octomd_input_last_step(self._handle))

    def atoms(self) -> Atoms:
        atoms = (Atom * self.atom_count)()
        check(c.octomd_input_atoms(self._handle, atoms, len(atoms)))
        return Atoms(
            masses=np.array([atom.mass for atom in atoms]),
            charges=np.array([atom.charge for atom in atoms]),
            names=np.array([atom.name.decode(errors="replace") for atom in atoms]),
            residue_names=np.array([atom.residue_name.decode(errors="replace") for atom in atoms]),
            residue_numbers=np.array([atom.residue_number for atom in atoms], np.int32),
        )

    def make_whole(self, positions: ArrayLike, box: ArrayLike) -> NDArray[np.float32]:
        """A copy of the positions in which each molecule is in one piece."""
        values, cell = _array("positions", positions, np.float32, -1, 3).copy(), _array("box", box, np.float64, 3, 3)
        check(c.octomd_input_make_whole(self._handle, values.ctypes, len(values), cell.ctypes))
        return values


class Snapshot:
    """What a checkpoint would hold, in memory. `Simulation.snapshot` makes one, and it never changes."""

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self._handle = own(self, c.octomd_snapshot_free, handle)


class Simulation:
    """A simulation of a copy of `input`. The options are backend, gpu_id, nt, tunepme and reprod, as for mdrun."""

    def __init__(self, input: Input, **options: object) -> None:
        handle = create(c.octomd_simulation_create, input._handle, words(options))
        self._handle = own(self, c.octomd_simulation_free, handle)
        self._callbacks: list[object] = []
        self._failures: list[BaseException] = []
        self._stop_lock, self._stop_requested = threading.RLock(), False
        self._piece = 100

    @property
    def step(self) -> int:
        """The next step to be taken."""
        return int(c.octomd_simulation_step(self._handle))

    def run(self, steps: int) -> None:
        """Takes the steps without holding the GIL. A callback's exception stops the run, and is raised here."""
        _run_in_pieces([self], steps, lambda piece: c.octomd_simulation_run(self._handle, piece))

    def rerun(self, trajectory: _Path, name: _Path | None = None) -> None:
        """Evaluates the frames for the observers. With a name, it writes what `mdrun -deffnm name -rerun` does."""
        files = None if name is None else os.fsencode(name)
        status = c.octomd_simulation_rerun(self._handle, os.fsencode(trajectory), files)
        self._take_stop_request()
        self._check(status)

    def _check(self, status: int) -> None:
        """For a call that may have run callbacks."""
        _check_callbacks([self], status)

    def _take_stop_request(self) -> bool:
        """A piece may reach its end before it sees a request, or just before one is made."""
        with self._stop_lock:
            requested, self._stop_requested = self._stop_requested, False
            if requested:
                # Takes the library's own copy of the request, if that is still there.
                c.octomd_simulation_run(self._handle, 0)
        return requested

    def request_stop(self) -> None:
        """Makes the present or the next run return early. It may be called from an observer or another thread."""
        with self._stop_lock:
            self._stop_requested = True
            c.octomd_simulation_request_stop(self._handle)

    def every(self, interval: int, fields: Fields, observe: Callable[[Frame], object]) -> None:
        """Has `observe` called, maybe from another thread, for each step that is a multiple of `interval`."""
        failures, simulation = self._failures, self._handle

        def call(frame: int, _: object) -> None:
            try:
                if not failures:
                    observe(_copy_frame(frame))
            except BaseException as failure:
                failures.append(failure)
                c.octomd_simulation_request_stop(simulation)

        self._callbacks.append(Observer(call))
        check(c.octomd_simulation_every(self._handle, interval, fields, self._callbacks[-1], None))

    def add_force(
        self,
        atoms: ArrayLike,
        compute: Callable[[int, Any, NDArray[np.float64]], _ForceResult],
        *,
        on_device: bool = False,
    ) -> None:
        """Has `compute(step, positions, box)` called once for each step, with the positions of `atoms`.

        It returns the energy, the forces on these atoms and, if the pressure is to include them, their virial.
        With `on_device`, the positions are a `DeviceArray` for that call, and the forces any array with DLPack there.
        """
        indices, failures = _array("atoms", atoms, np.int32, -1), self._failures
        count, device, borrowed = len(indices), self._device() if on_device else None, [object()]

        def call(pointer: Any, _: object) -> int:
            try:
                raw = pointer.contents
                positions: DeviceArray | NDArray[np.float32]
                if device is None:
                    positions = copy_rows(raw.positions, count, np.float32)
                else:
                    positions = DeviceArray(raw.positions, count, device, None)
                raw.energy, forces, *virial = compute(raw.step, positions, np.array(raw.box.contents).reshape(3, 3))
                if device is None:
                    values = _array("forces", forces, np.float32, count, 3)
                    ctypes.memmove(raw.forces, values.ctypes.data, values.nbytes)
                else:
                    raw.forces, borrowed[0] = borrow_vectors("forces", forces, count, device)
                if virial:
                    raw.virial[:] = _array("virial", virial[0], np.float64, 3, 3).ravel()
            except BaseException as failure:
                failures.append(failure)
                return 1
            return 0

        self._callbacks.append(Force(call))
        add = c.octomd_simulation_add_device_force if on_device else c.octomd_simulation_add_force
        check(add(self._handle, indices.ctypes, count, self._callbacks[-1], None))

    def _device(self) -> Device:
        device = Device()
        check(c.octomd_simulation_device(self._handle, device))
        return device

    def add_plumed(self, script: _Path, log: _Path = "PLUMED.OUT") -> None:
        """Adds a script for the PLUMED that PLUMED_KERNEL names."""
        check(c.octomd_simulation_add_plumed(self._handle, os.fsencode(script), os.fsencode(log)))

    def frame(
        self, fields: Fields = Fields.POSITIONS | Fields.VELOCITIES, modules: Sequence[str] | None = None
    ) -> Frame:
        """The frame of the next step. With some of `modules()`, it has only their forces and potential energies."""
        return _take_frame(self._frame(fields, modules))

    def device_frame(self, modules: Sequence[str] | None = None) -> DeviceFrame:
        """The vectors of that frame, without their way to the host."""
        device, fields = self._device(), (Fields.POSITIONS, Fields.VELOCITIES, Fields.FORCES)
        handle = self._frame(sum(fields) + _ON_DEVICE, modules)
        owner, count = _FrameOwner(handle, self), c.octomd_frame_atom_count(handle)
        starts = (c.octomd_frame_vectors(handle, field) for field in fields)
        return DeviceFrame(self.step, *(DeviceArray(start, count, device, owner) for start in starts))

    def _frame(self, fields: int, modules: Sequence[str] | None) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        if modules is None:
            self._check(c.octomd_simulation_frame(self._handle, fields, ctypes.byref(handle)))
        else:
            names = (ctypes.c_char_p * (len(modules) + 1))(*map(word, modules))
            self._check(c.octomd_simulation_frame_of(self._handle, fields, names, ctypes.byref(handle)))
        return handle

    def modules(self) -> list[str]:
        """The parts of the potential that `frame` can evaluate alone."""
        names = ctypes.POINTER(ctypes.c_char_p)()
        self._check(c.octomd_simulation_modules(self._handle, ctypes.byref(names)))
        return [name.decode() for name in itertools.takewhile(bool, (names[k] for k in itertools.count()))]

    def draw_velocities(self, temperature: float, seed: int | None = None) -> None:
        """Draws from Maxwell's distribution, and applies the constraints. Without a seed, each call differs."""
        number = int.from_bytes(os.urandom(7), "big") if seed is None else seed
        self._check(c.octomd_simulation_draw_velocities(self._handle, temperature, number))

    def set_positions(self, positions: ArrayLike) -> None:
        values = _array("positions", positions, np.float32, -1, 3)
        check(c.octomd_simulation_set_positions(self._handle, values.ctypes, len(values)))

    def set_velocities(self, velocities: ArrayLike) -> None:
        values = _array("velocities", velocities, np.float32, -1, 3)
        check(c.octomd_simulation_set_velocities(self._handle, values.ctypes, len(values)))

    def set_box(self, box: ArrayLike) -> None:
        """The positions are not scaled."""
        check(c.octomd_simulation_set_box(self._handle, _array("box", box, np.float64, 3, 3).ctypes))

    def set_step(self, step: int) -> None:
        """Random numbers and the time follow from the step."""
        check(c.octomd_simulation_set_step(self._handle, step))

    def set_time(self, time: float) -> None:
        """Changes `tinit` so that the next step has this time."""
        check(c.octomd_simulation_set_time(self._handle, time))

    def set(self, key: str, value: object) -> None:
        """As `Input.set`, from the next step on."""
        check(c.octomd_simulation_set(self._handle, word(key), word(value)))

    def snapshot(self) -> Snapshot:
        return Snapshot(create(c.octomd_simulation_snapshot, self._handle))

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to a snapshot, step included. It may be of another simulation with the same atoms and coupling."""
        check(c.octomd_simulation_restore(self._handle, snapshot._handle))

    def save_checkpoint(self, path: _Path) -> None:
        check(c.octomd_simulation_save_checkpoint(self._handle, os.fsencode(path)))

    def load_checkpoint(self, path: _Path) -> None:
        check(c.octomd_simulation_load_checkpoint(self._handle, os.fsencode(path)))

    def write_files(self, name: _Path, **options: object) -> None:
        """From now on, writes what `mdrun -deffnm name` writes.

        The options are cpi, append, cpt, cpnum, confout and backup, as for mdrun. `cpi=True` stands for NAME.cpt.
        """
        self._check(c.octomd_simulation_write_files_with(self._handle, os.fsencode(name), words(options)))

    def finish_files(self) -> None:
        """Ends those files with the next step's frame, and writes the checkpoint and the final structure."""
        self._check(c.octomd_simulation_finish_files(self._handle))


def run_together(simulations: Sequence[Simulation], steps: int, **options: object) -> None:
    """Runs the simulations at once, each on a thread of its own. The options are mdrun's replex, nex and reseed."""
    handles = (ctypes.c_void_p * len(simulations))(*(simulation._handle for simulation in simulations))
    _run_in_pieces(
        simulations, steps, lambda piece: c.octomd_run_together(handles, len(handles), piece, words(options))
    )


def _run_in_pieces(simulations: Sequence[Simulation], steps: int, run: Callable[[int], int]) -> None:
    """Python sees Ctrl-C only between calls, so a run goes in pieces of up to about a second."""
    piece = min((simulation._piece for simulation in simulations), default=100)
    while True:
        started, before = time.monotonic(), [simulation.step for simulation in simulations]
        # They end on round steps, where the engine pauses for free.
        count = min(steps, piece - max(before, default=0) % 100)
        _check_callbacks(simulations, run(count))
        steps -= count
        stops = [simulation._take_stop_request() for simulation in simulations]
        have_ended = all(simulation.step < step + count for simulation, step in zip(simulations, before, strict=True))
        if any(stops) or have_ended or steps == 0:
            return
        seconds = time.monotonic() - started
        piece = 2 * piece if seconds < 0.5 else 100 if seconds > 2 else piece
        for simulation in simulations:
            simulation._piece = piece


def _check_callbacks(simulations: Sequence[Simulation], status: int) -> None:
    """Raises the first exception of a callback, or else the library's error."""
    failures = [failure for simulation in simulations for failure in simulation._failures]
    for simulation in simulations:
        simulation._failures.clear()
    if failures:
        raise failures[0]
    check(status)


class Nonbonded:
    """The non-bonded forces alone. `lj_types` index the square tables `c6` and `c12`; `exclusions` are atom pairs."""

    def __init__(
        self,
        *,
        charges: ArrayLike,
        lj_types: ArrayLike,
        c6: ArrayLike,
        c12: ArrayLike,
        box: ArrayLike,
        exclusions: ArrayLike = (),
        **options: object,
    ) -> None:
        atoms, types = np.size(charges), len(np.atleast_1d(c6))
        pairs = _array("exclusions", exclusions if np.size(exclusions) else np.empty((0, 2)), np.int32, -1, 2)
        handle = create(
            c.octomd_nonbonded_create,
            atoms,
            _array("charges", charges, np.float64, atoms).ctypes,
            _array("lj_types", lj_types, np.int32, atoms).ctypes,
            types,
            _array("c6", c6, np.float64, types, types).ctypes,
            _array("c12", c12, np.float64, types, types).ctypes,
            len(pairs),
            pairs.ctypes,
            _array("box", box, np.float64, 3, 3).ctypes,
            words(options),
        )
        self._handle = own(self, c.octomd_nonbonded_free, handle)

    def compute(self, positions: ArrayLike, box: ArrayLike) -> Frame:
        """Forces and energies, which include Potential and Vir-XX to Vir-ZZ."""
        values, cell = _array("positions", positions, np.float32, -1, 3), _array("box", box, np.float64, 3, 3)
        return _take_frame(create(c.octomd_nonbonded_compute, self._handle, values.ctypes, len(values), cell.ctypes))
