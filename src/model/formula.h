#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace octomd {

#include "model/formula.inc"

/// A potential that the caller gives as arithmetic. Its energy is the value of the last node.
///
/// For listed atoms, the inputs are their coordinates, and each term has a row of parameters. For pairs, the one input
/// is the distance, each atom of the system has a row, and the second atom's parameters follow the first's.
struct Formula {
  std::vector<FormulaNode> nodes;
  std::vector<float> table, parameters;
  int parameters_each = 0;

  std::vector<int> atoms;
  int atoms_each = 0;  ///< 0 for pairs.

  /// Each pair with an atom from both lists counts once, within the cut-off.
  std::vector<int> first_atoms, second_atoms;
  double cutoff = 0;
  std::vector<int> exclusions;  ///< Two atoms for each.
};

/// Throws an input Error if there is no such operation.
FormulaNode formula_node(std::string_view operation, std::span<const int, 3> operands, double value);

/// Throws an input Error unless every index is in range and every number is finite. Globals are not checked.
void check_formula(const Formula& formula, int atom_count);

/// How many global parameters it needs.
int global_count(const Formula& formula);

}  // namespace octomd
