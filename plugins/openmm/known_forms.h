#pragma once

#include "lepton/ExpressionProgram.h"
#include "part.h"

// Custom forces whose values are those of one of octomd's tuned terms, however their expressions are spelt.
namespace octomd_openmm {

struct CustomTerms {
  struct Row {
    std::vector<int> atoms;
    std::vector<double> parameters;
  };
  std::vector<std::string> names;  ///< Of the parameters.
  std::vector<Row> rows;
};

/// Lepton's compiled expressions cannot be used: their layout depends on how OpenMM was built.
Lepton::ExpressionProgram program_with_tables(const OpenMM::CustomNonbondedForce& force);

// The expressions of these two must have no global parameters.
std::optional<Part> as_lennard_jones_pairs(const std::string& expression, const CustomTerms& terms);
std::optional<Part> as_impropers(const std::string& expression, const CustomTerms& terms);

/// It must have the cut-off, the switch and the exclusions of the NonbondedForce.
std::optional<Part> as_lennard_jones_table(const OpenMM::CustomNonbondedForce& force, const OpenMM::System& system);

}  // namespace octomd_openmm
