// The pair lists' entries, shared by the host and the kernels.
#pragma once

#include "domain/layout.inc"

enum {
  // An entry is a slot, with the code of a periodic shift above it.
  entry_slot_bits = 26,
  // The code of the entries that pad a row. It moves an atom out of everyone's reach.
  shift_away = shift_count,
  // An atom's kind is its LJ type, with its energy group above it. Type 0 has no LJ interaction with any type.
  kind_type_bits = 16,
  // The ages of a list that the watch tells apart. To mix up two only makes it stricter.
  watched_ages = 256,
};

// For each cluster, the room in the outer list, in its row, and for the exclusion masks of that row.
typedef struct {
  int outer, row, masked;
} ListSizes;

// A row holds the atoms within `coulomb` of an i-atom, and those with LJ within `lj`. Beyond `far`, unless that is 0,
// they are far entries. The first two exceed their cut-offs by `buffer`. `outer` is the outer list's radius.
typedef struct {
  float coulomb, lj, far, buffer, outer;
} RowRadii;

// A cluster's row lists single j-atoms: first those with exclusions, then those with LJ, then the rest. In a GPU's list
// with far entries, those are the rest, and all near atoms count as having LJ. A CPU's row has a *tail* from `near_end`
// on: whole rounds of far entries, or else of atoms that only LJ reaches.
typedef struct {
  int masked_end, lj_end, near_end;
  int end;       // Padded to whole sub-groups.
  int lj_atoms;  // The cluster's own atoms with LJ, which are its first.
} RowExtent;
