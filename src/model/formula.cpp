#include "model/formula.h"

#include <algorithm>
#include <array>

#include "model/require.h"

namespace octomd {
namespace {

constexpr auto operation_names = std::to_array<std::string_view>(
    {"constant", "input",    "parameter", "global", "lookup", "sqrt",   "exp",     "log",     "sin",
     "cos",      "asin",     "acos",      "tanh",   "erf",    "erfc",   "step",    "floor",   "add",
     "subtract", "multiply", "divide",    "power",  "atan2",  "select", "image-x", "image-y", "image-z"});
static_assert(operation_names.size() == formula_operation_count);

int operand_count(int operation) {
  return operation < formula_lookup ? 0 : operation < formula_add ? 1 : operation < formula_select ? 2 : 3;
}

void check_nodes(const Formula& formula) {
  require(!formula.nodes.empty() && formula.nodes.size() <= formula_most_nodes,
          "a formula has {} nodes, but needs 1 to {}", formula.nodes.size(), int{formula_most_nodes});
  const bool is_for_pairs = formula.atoms_each == 0;
  for (int k = 0; const auto& [operation, a, b, c, value] : formula.nodes) {
    const std::string_view name = operation_names[operation];
    for (const int operand : {a, b, c}) {
      require(operand_count(operation) == 0 || (operand >= 0 && operand < k),
              "node {} ({}) has the operand {}, which is no earlier node", k, name, operand);
    }
    constexpr int most_globals = 1 << 16;
    const int count = operation == formula_input       ? (is_for_pairs ? 1 : 3 * formula.atoms_each)
                      : operation == formula_parameter ? formula.parameters_each * (is_for_pairs ? 2 : 1)
                                                       : most_globals;
    const bool has_index = operation >= formula_input && operation <= formula_global;
    require(!has_index || (value >= 0 && value < static_cast<float>(count) && value == std::rint(value)),
            "node {} is {} {:g}, but there are {}", k, name, value, count);
    require(operation != formula_lookup || !formula.table.empty(), "node {} is a lookup, but there is no table", k);
    ++k;
  }
}

}  // namespace

FormulaNode formula_node(std::string_view operation, std::span<const int, 3> operands, double value) {
  const auto* found = std::ranges::find(operation_names, operation);
  require(found != operation_names.end(), "'{}' is no operation of a formula", operation);
  require(fits_float(value), "a {} of a formula has the value {:g}", operation, value);
  const auto index = static_cast<int>(found - operation_names.begin());
  const auto operand = [&](int k) { return k < operand_count(index) ? operands[k] : 0; };
  return {index, operand(0), operand(1), operand(2), static_cast<float>(value)};
}

void check_formula(const Formula& formula, int atom_count) {
  require(formula.atoms_each <= formula_most_atoms, "a formula has {} particles, of at most {}", formula.atoms_each,
          int{formula_most_atoms});
  check_nodes(formula);
  require(std::ranges::all_of(formula.table, fits_float) && std::ranges::all_of(formula.parameters, fits_float),
          "a formula has a parameter or an entry of its table that is not finite");
  for (const auto* list : {&formula.atoms, &formula.first_atoms, &formula.second_atoms, &formula.exclusions}) {
    for (const int atom : *list) {
      require(atom >= 0 && atom < atom_count, "a formula has particle {}, but the particles are 0 to {}", atom,
              atom_count - 1);
    }
  }
  if (formula.atoms_each > 0) return;
  constexpr double most_pairs = 1e11;
  const double pairs =
      static_cast<double>(formula.first_atoms.size()) * static_cast<double>(formula.second_atoms.size());
  require(pairs <= most_pairs, "a formula has {:g} pairs, of at most {:g}", pairs, most_pairs);
  require(formula.cutoff > 0 && fits_float(formula.cutoff * formula.cutoff), "a formula's cut-off is {:g}",
          formula.cutoff);
}

int global_count(const Formula& formula) {
  int count = 0;
  for (const FormulaNode& node : formula.nodes) {
    if (node.operation == formula_global) count = std::max(count, static_cast<int>(node.value) + 1);
  }
  return count;
}

}  // namespace octomd
