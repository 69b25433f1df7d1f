#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/tpr/stream.h"
#include "model/interactions.h"

namespace octomd::tpr {

/// What a .tpr stores for one kind of interaction.
struct FunctionType {
  std::string_view name;  ///< As a topology would ask for it. Empty for a kind that is only an energy term.
  std::optional<InteractionKind> kind;
  int atom_count = 0;
  /// A character for each stored field. A to F: a real for that parameter of both states; a to f: for the B state.
  /// 0 to 5: an integer for that parameter. '.' and ',': a real and an integer that the model does without.
  std::string_view layout;
};

inline constexpr std::string_view lennard_jones_name = "Lennard-Jones";
inline constexpr std::string_view buckingham_name = "Buckingham potential (nbfunc 2)";

/// The types of the stream's version, indexed as its file numbers them.
std::vector<FunctionType> function_types(const Stream& in);

InteractionParams read_parameters(Stream& in, const FunctionType& type);

}  // namespace octomd::tpr
