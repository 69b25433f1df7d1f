"""Systems that are built in code."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._library import Error, array, c, check, create, own, word


def _each(name: str, values: ArrayLike, dtype: DTypeLike, count: int) -> NDArray[Any]:
    """One value stands for all."""
    return array(name, np.full(count, values) if np.ndim(values) == 0 else values, dtype, count)


def _rows(name: str, values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    return array(name, np.atleast_2d(values) if np.size(values) else np.empty((0, 0)), dtype, -1, -1)


def _lorentz_berthelot(sigma: ArrayLike, epsilon: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    sizes = array("sigma", np.atleast_1d(sigma), np.float64, -1)
    depths = _each("epsilon", epsilon, np.float64, len(sizes))
    for name, values in (("sigma", sizes), ("epsilon", depths)):
        for index in np.flatnonzero(~(values >= 0)):
            raise Error(f"type {index} has {name} = {values[index]:g}, which must be 0 or more", "input")
    power = (np.add.outer(sizes, sizes) / 2) ** 6
    c6 = 4 * np.sqrt(np.outer(depths, depths)) * power
    return c6, c6 * power


class System:
    """Particles and their interactions: what a topology and an index file would say. Particles are counted from 0.

    A virtual site has mass 0. `lj_types` index either the square tables `c6` and `c12`, or `sigma` and `epsilon`, which
    are combined by the Lorentz-Berthelot rules.
    """

    def __init__(
        self,
        masses: ArrayLike,
        *,
        charges: ArrayLike = 0,
        lj_types: ArrayLike = 0,
        sigma: ArrayLike | None = None,
        epsilon: ArrayLike | None = None,
        c6: ArrayLike | None = None,
        c12: ArrayLike | None = None,
    ) -> None:
        if sigma is not None and epsilon is not None and c6 is None and c12 is None:
            c6, c12 = _lorentz_berthelot(sigma, epsilon)
        elif sigma is not None or epsilon is not None or (c6 is None) != (c12 is None):
            raise Error("give either sigma and epsilon, or c6 and c12", "usage")
        tables = [np.atleast_2d(0 if table is None else table) for table in (c6, c12)]
        types = len(tables[0])
        self._count = len(np.atleast_1d(masses))
        self._state_a = (np.array(masses), np.array(charges), np.array(lj_types))
        handle = create(
            c.octomd_system_create,
            *self._particles(*self._state_a),
            types,
            array("c6", tables[0], np.float64, types, types).ctypes,
            array("c12", tables[1], np.float64, types, types).ctypes,
        )
        self._handle = own(self, c.octomd_system_free, handle)

    def _particles(self, masses: ArrayLike, charges: ArrayLike, lj_types: ArrayLike) -> tuple[object, ...]:
        return (
            self._count,
            _each("masses", masses, np.float64, self._count).ctypes,
            _each("charges", charges, np.float64, self._count).ctypes,
            _each("lj_types", lj_types, np.int32, self._count).ctypes,
        )

    def set_state_b(
        self, *, masses: ArrayLike | None = None, charges: ArrayLike | None = None, lj_types: ArrayLike | None = None
    ) -> None:
        """The particles at lambda = 1, for `free_energy`. What is not given is as in state A."""
        values = [a if b is None else b for a, b in zip(self._state_a, (masses, charges, lj_types), strict=True)]
        check(c.octomd_system_set_state_b(self._handle, *self._particles(*values)))

    def set_names(
        self, names: Sequence[str], residue_names: Sequence[str] | str = "UNK", residue_numbers: ArrayLike = 1
    ) -> None:
        """For structure files and messages. A residue ends where its name or its number changes."""

        def strings(name: str, values: Sequence[str] | str) -> "ctypes.Array[ctypes.c_char_p]":
            return (ctypes.c_char_p * self._count)(*map(word, _each(name, values, np.str_, self._count)))

        numbers = _each("residue_numbers", residue_numbers, np.int32, self._count)
        texts = strings("names", names), strings("residue_names", residue_names)
        check(c.octomd_system_set_names(self._handle, self._count, *texts, numbers.ctypes))

    def add(self, kind: str, atoms: ArrayLike, parameters: ArrayLike = ()) -> None:
        """Adds interactions, constraints or virtual sites of one kind, such as "bond", with a row of `atoms` for each.

        One row of parameters stands for all. A row may go on with the parameters of state B.
        """
        rows, values = _rows("atoms", atoms, np.int32), _rows("parameters", parameters, np.float64)
        if len(values) <= 1:
            values = np.tile(values.ravel(), (len(rows), 1))
        values = array("parameters", values, np.float64, len(rows), -1)
        check(
            c.octomd_system_add(
                self._handle, word(kind), len(rows), rows.ctypes, rows.shape[1], values.ctypes, values.shape[1]
            )
        )

    def exclude(self, pairs: ArrayLike) -> None:
        """Pairs with no non-bonded interaction, besides those that follow from `nrexcl`."""
        if np.size(pairs):
            rows = array("pairs", np.atleast_2d(pairs), np.int32, -1, 2)
            check(c.octomd_system_exclude(self._handle, len(rows), rows.ctypes))

    def add_cmap(self, energies: ArrayLike) -> int:
        """Takes energies[phi, psi] from -180 degrees on, and returns the parameter by which a "cmap" names them."""
        size, index = len(np.atleast_1d(energies)), ctypes.c_int32()
        values = array("energies", energies, np.float64, size, size)
        check(c.octomd_system_add_cmap(self._handle, size, values.ctypes, ctypes.byref(index)))
        return index.value

    def add_group(self, name: str, atoms: ArrayLike) -> None:
        """A group that settings such as `tc_grps` can name. "System" is there already."""
        members = array("atoms", atoms, np.int32, -1)
        check(c.octomd_system_add_group(self._handle, word(name), members.ctypes, len(members)))
