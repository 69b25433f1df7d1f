#pragma once

#include <set>
#include <string>

#include "model/system.h"

namespace octomd {

inline bool is_tabulated(InteractionKind kind) {
  return kind >= InteractionKind::tabulated_bond && kind <= InteractionKind::tabulated_dihedral;
}

/// As in the names of the tables' files: b, a or d, and the number.
std::string table_name(const System& system, const Interaction& interaction);

/// The names of all tables that the system's interactions use.
std::set<std::string> needed_tables(const System& system);

}  // namespace octomd
