#include "formula_writer.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "lepton/CustomFunction.h"
#include "lepton/Operation.h"
#include "lepton/ParsedExpression.h"
#include "lepton/Parser.h"

namespace octomd_openmm {

FormulaWriter::FormulaWriter(const std::vector<std::string>& parameters, int atom_count, bool is_periodic)
    : formula_{.parameters_each = static_cast<int>(parameters.size()), .atoms_each = atom_count},
      is_periodic_(is_periodic) {
  for (int k = 0; const std::string& name : parameters) {
    if (atom_count > 0) {
      define(name, node("parameter", {}, k));
    } else {
      define(name + "1", node("parameter", {}, k));
      define(name + "2", node("parameter", {}, k + formula_.parameters_each));
    }
    ++k;
  }
}

bool FormulaWriter::add_table(const std::string& name, const OpenMM::TabulatedFunction& function) {
  std::vector<double> values;
  std::vector<int> sizes;
  if (const auto* line = dynamic_cast<const OpenMM::Discrete1DFunction*>(&function)) {
    line->getFunctionParameters(values);
    sizes = {static_cast<int>(values.size())};
  } else if (const auto* plane = dynamic_cast<const OpenMM::Discrete2DFunction*>(&function)) {
    sizes.resize(2);
    plane->getFunctionParameters(sizes[0], sizes[1], values);
  } else if (const auto* block = dynamic_cast<const OpenMM::Discrete3DFunction*>(&function)) {
    sizes.resize(3);
    block->getFunctionParameters(sizes[0], sizes[1], sizes[2], values);
  }
  tables_[name] = {static_cast<int>(formula_.table.size()), sizes};
  formula_.table.insert(formula_.table.end(), values.begin(), values.end());
  constexpr std::size_t whole_floats = 1 << 24;
  return !sizes.empty() && formula_.table.size() < whole_floats;
}

// Each operation is a literal, and so ends in a null.
int FormulaWriter::node(std::string_view operation, Triple operands, double value) {
  const auto [entry, is_new] = known_.try_emplace({operation, operands, value}, formula_.nodes.size());
  if (is_new) formula_.nodes.push_back({operation.data(), {operands[0], operands[1], operands[2]}, value});
  return entry->second;
}

int FormulaWriter::power(int base, int exponent) {
  const octomd_node given = formula_.nodes[exponent];
  constexpr double most_by_squaring = 64;
  if (std::string_view(given.operation) != "constant" || given.value != std::rint(given.value) ||
      std::abs(given.value) > most_by_squaring || given.value == 0) {
    return node("power", {base, exponent});
  }
  int product = -1, square = given.value < 0 ? divide(constant(1), base) : base;
  for (int bits = std::abs(static_cast<int>(given.value));; square = multiply(square, square)) {
    if (bits % 2 == 1) product = product < 0 ? square : multiply(product, square);
    bits /= 2;
    if (bits == 0) return product;
  }
}

int FormulaWriter::dot(Triple a, Triple b) {
  return add(add(multiply(a[0], b[0]), multiply(a[1], b[1])), multiply(a[2], b[2]));
}

FormulaWriter::Triple FormulaWriter::cross(Triple a, Triple b) {
  const auto minor = [&](int i, int j) { return subtract(multiply(a[i], b[j]), multiply(a[j], b[i])); };
  return {minor(1, 2), minor(2, 0), minor(0, 1)};
}

FormulaWriter::Triple FormulaWriter::position(int atom) {
  return {node("input", {}, 3 * atom), node("input", {}, 3 * atom + 1), node("input", {}, 3 * atom + 2)};
}

FormulaWriter::Triple FormulaWriter::link(Triple from, Triple to, bool takes_image) {
  const Triple d{subtract(to[0], from[0]), subtract(to[1], from[1]), subtract(to[2], from[2])};
  return takes_image ? Triple{node("image-x", d), node("image-y", d), node("image-z", d)} : d;
}

int FormulaWriter::measure(const std::vector<Triple>& points, bool takes_images) {
  std::vector<Triple> links;
  for (std::size_t k = 1; k < points.size(); ++k) links.push_back(link(points[k - 1], points[k], takes_images));
  const auto length = [&](Triple a) { return node("sqrt", {dot(a, a)}); };
  if (links.size() == 1) return length(links[0]);
  const Triple normal = cross(links[0], links[1]);
  if (links.size() == 2) return node("atan2", {length(normal), negate(dot(links[0], links[1]))});
  const Triple other = cross(links[1], links[2]);
  return node("atan2", {multiply(length(links[1]), dot(links[0], other)), dot(normal, other)});
}

int FormulaWriter::measure_atoms(const std::vector<int>& atoms) {
  std::vector<Triple> points;
  for (std::size_t k = 0; k < atoms.size(); ++k) {
    points.push_back(position(atoms[k]));
    if (k > 0) formula_.arms.emplace_back(atoms[k - 1], atoms[k]);
  }
  return measure(points, true);
}

int FormulaWriter::variable(const std::string& name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second;
  const std::size_t axis = std::string_view("xyz").find(name[0]);
  if (const auto atom = coordinates_.find(name.substr(1)); axis < 3 && atom != coordinates_.end()) {
    // octomd may hold any image of the atom. That which is nearest to its anchor is OpenMM's.
    formula_.has_anchors = true;
    Triple anchor{};
    for (int k = 0; k < 3; ++k) anchor[k] = node("parameter", {}, formula_.parameters_each + 3 * atom->second + k);
    return add(anchor[axis], link(anchor, position(atom->second), true)[axis]);
  }
  formula_.globals.push_back(name);
  return names_[name] = node("global", {}, static_cast<double>(formula_.globals.size() - 1));
}

// NOLINTBEGIN(misc-no-recursion): it follows a tree that the parser has built by recursion.
int FormulaWriter::call(const Lepton::ExpressionTreeNode& tree) {
  const std::string name = tree.getOperation().getName();
  const std::vector<Lepton::ExpressionTreeNode>& arguments = tree.getChildren();
  if (const auto table = tables_.find(name); table != tables_.end()) {
    int index = constant(table->second.first);
    for (int k = 0, stride = 1; const int size : table->second.sizes) {
      index = add(index, multiply(constant(stride), node("floor", {add(write(arguments[k++]), constant(0.5))})));
      stride *= size;
    }
    return node("lookup", {index});
  }
  if (arguments.size() <= 4) {
    std::vector<int> atoms;  // They are written p1, p2 and so on.
    atoms.reserve(arguments.size());
    for (const auto& atom : arguments) atoms.push_back(coordinates_.at(atom.getOperation().getName().substr(1)));
    return measure_atoms(atoms);
  }
  std::vector<Triple> points(arguments.size() / 3);
  for (std::size_t k = 0; k < arguments.size(); ++k) points[k / 3][k % 3] = write(arguments[k]);
  return measure(points, is_periodic_);
}

int FormulaWriter::write(const Lepton::ExpressionTreeNode& tree) {
  using Op = Lepton::Operation;
  const Op& operation = tree.getOperation();
  if (operation.getId() == Op::CONSTANT) return constant(dynamic_cast<const Op::Constant&>(operation).getValue());
  if (operation.getId() == Op::VARIABLE) return variable(operation.getName());
  if (operation.getId() == Op::CUSTOM) return call(tree);
  Triple operands{};
  for (int k = 0; const Lepton::ExpressionTreeNode& child : tree.getChildren()) operands[k++] = write(child);
  const int a = operands[0], b = operands[1];
  const auto of_a = [&](std::string_view name) { return node(name, {a}); };
  // clang-format off
  switch (operation.getId()) {
    case Op::ADD:        return add(a, b);
    case Op::SUBTRACT:   return subtract(a, b);
    case Op::MULTIPLY:   return multiply(a, b);
    case Op::DIVIDE:     return divide(a, b);
    case Op::POWER:      return power(a, b);
    case Op::NEGATE:     return std::string_view(formula_.nodes[a].operation) == "constant" ? constant(-formula_.nodes[a].value) : negate(a);
    case Op::SQRT:       return of_a("sqrt");
    case Op::EXP:        return of_a("exp");
    case Op::LOG:        return of_a("log");
    case Op::SIN:        return of_a("sin");
    case Op::COS:        return of_a("cos");
    case Op::SEC:        return divide(constant(1), of_a("cos"));
    case Op::CSC:        return divide(constant(1), of_a("sin"));
    case Op::TAN:        return divide(of_a("sin"), of_a("cos"));
    case Op::COT:        return divide(of_a("cos"), of_a("sin"));
    case Op::ASIN:       return of_a("asin");
    case Op::ACOS:       return of_a("acos");
    case Op::ATAN:       return node("atan2", {a, constant(1)});
    case Op::ATAN2:      return node("atan2", operands);
    case Op::SINH:       return multiply(of_a("tanh"), multiply(constant(0.5), add(of_a("exp"), node("exp", {negate(a)}))));
    case Op::COSH:       return multiply(constant(0.5), add(of_a("exp"), node("exp", {negate(a)})));
    case Op::TANH:       return of_a("tanh");
    case Op::ERF:        return of_a("erf");
    case Op::ERFC:       return of_a("erfc");
    case Op::STEP:       return of_a("step");
    case Op::DELTA:      return node("select", {a, constant(0), constant(1)});
    case Op::SQUARE:     return power(a, constant(2));
    case Op::CUBE:       return power(a, constant(3));
    case Op::RECIPROCAL: return divide(constant(1), a);
    case Op::MIN:        return if_negative(subtract(a, b), a, b);
    case Op::MAX:        return if_negative(subtract(a, b), b, a);
    case Op::ABS:        return if_negative(a, negate(a), a);
    case Op::FLOOR:      return of_a("floor");
    case Op::CEIL:       return negate(node("floor", {negate(a)}));
    case Op::SELECT:     return node("select", operands);
    default:             throw OpenMM::OpenMMException("octomd does not support the operation " + operation.getName());
  }
  // clang-format on
}
// NOLINTEND(misc-no-recursion)

int FormulaWriter::expression(const std::string& text) {
  std::deque<Lepton::PlaceholderFunction> placeholders;
  std::map<std::string, Lepton::CustomFunction*> functions;
  for (const auto& [name, count] : {std::pair{"distance", 2},
                                    {"angle", 3},
                                    {"dihedral", 4},
                                    {"periodicdistance", 6},
                                    {"pointdistance", 6},
                                    {"pointangle", 9},
                                    {"pointdihedral", 12}}) {
    functions[name] = &placeholders.emplace_back(count);
  }
  for (const auto& [name, table] : tables_) functions[name] = &placeholders.emplace_back(table.sizes.size());
  return write(Lepton::Parser::parse(text, functions).getRootNode());
}

// Counted from the cut-off, the polynomial loses no digits where it is small.
int FormulaWriter::switched(int energy, int r, double start, double cutoff) {
  const int t = multiply(subtract(constant(cutoff), r), constant(1 / (cutoff - start)));
  const int inner = add(constant(10), multiply(t, add(constant(-15), multiply(t, constant(6)))));
  return multiply(energy, if_negative(subtract(t, constant(1)), multiply(power(t, constant(3)), inner), constant(1)));
}

std::optional<Formula> FormulaWriter::finish(int energy) && {
  formula_.nodes.resize(energy + 1);  // It depends on none of the later ones.
  constexpr int most_nodes = 512, most_atoms = 8;
  if (energy >= most_nodes || formula_.atoms_each > most_atoms) return std::nullopt;
  return std::move(formula_);
}

}  // namespace octomd_openmm
