#pragma once

#include <span>
#include <string_view>

#include "model/interactions.h"

namespace octomd {

/// A kind of interaction as a caller writes it, with the parameters of a topology file.
struct InteractionForm {
  InteractionKind kind;
  std::string_view name;
  int atom_count;
  std::string_view parameters;  ///< Their names, with spaces between.
  bool has_state_b = false;

  int parameter_count() const;
  std::string_view parameter_name(int index) const;
};

/// Throws a usage Error that lists all names, if there is no such one.
const InteractionForm& form_named(std::string_view name);

/// The parameters as InteractionKind has them. A restraint's reference position must have been taken off.
std::array<double, max_interaction_parameters> stored_parameters(InteractionKind kind, std::span<const double> given);

bool is_virtual_site(InteractionKind kind);
bool is_constraint(InteractionKind kind);
/// Whether it is a restraint whose first three parameters are a position.
bool has_reference(InteractionKind kind);

}  // namespace octomd
