#pragma once

#include <array>
#include <map>
#include <string_view>
#include <tuple>

#include "lepton/ExpressionTreeNode.h"
#include "part.h"

namespace octomd_openmm {

/// Turns an expression of OpenMM into a Formula. A value is the index of its node, and equal nodes are written once.
class FormulaWriter {
 public:
  using Triple = std::array<int, 3>;

  /// `parameters` are the names of a term's own, and `atom_count` is 0 for pairs.
  FormulaWriter(const std::vector<std::string>& parameters, int atom_count, bool is_periodic);

  /// Returns false if the table is not a discrete one.
  bool add_table(const std::string& name, const OpenMM::TabulatedFunction& function);
  /// A name that has no definition is a global parameter.
  void define(const std::string& name, int value) { names_[name] = value; }
  /// Defines the names of an atom's x, y and z.
  void define_coordinates(const std::string& suffix, int atom) { coordinates_[suffix] = atom; }

  int node(std::string_view operation, Triple operands = {}, double value = 0);
  int constant(double value) { return node("constant", {}, value); }
  /// The distance, the angle or the dihedral of these atoms of a term.
  int measure_atoms(const std::vector<int>& atoms);
  int expression(const std::string& text);
  /// OpenMM's switching function of the distance `r`.
  int switched(int energy, int r, double start, double cutoff);

  /// None if it is too long for octomd.
  std::optional<Formula> finish(int energy) &&;

 private:
  struct Table {
    int first = 0;
    std::vector<int> sizes;
  };

  int add(int a, int b) { return node("add", {a, b}); }
  int subtract(int a, int b) { return node("subtract", {a, b}); }
  int multiply(int a, int b) { return node("multiply", {a, b}); }
  int divide(int a, int b) { return node("divide", {a, b}); }
  int negate(int a) { return subtract(constant(0), a); }
  int if_negative(int test, int then, int otherwise) { return node("select", {node("step", {test}), otherwise, then}); }
  int power(int base, int exponent);
  int dot(Triple a, Triple b);
  Triple cross(Triple a, Triple b);
  Triple position(int atom);
  Triple link(Triple from, Triple to, bool takes_image);
  int measure(const std::vector<Triple>& points, bool takes_images);
  int variable(const std::string& name);
  int call(const Lepton::ExpressionTreeNode& tree);
  int write(const Lepton::ExpressionTreeNode& tree);

  Formula formula_;
  bool is_periodic_;
  std::map<std::string, int> names_, coordinates_;
  std::map<std::string, Table> tables_;
  std::map<std::tuple<std::string_view, Triple, double>, int> known_;
};

}  // namespace octomd_openmm
