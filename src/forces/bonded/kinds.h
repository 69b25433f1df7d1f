#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "domain/ledger.h"
#include "forces/bonded/bonded.h"
#include "model/interactions.h"
#include "model/run_params.h"
#include "physics/host_dialect.h"

namespace octomd::bonded {

#include "forces/bonded/layout.inc"

/// A form's parameters, as layout.inc lists them.
using Parameters = std::array<float, std::size_t{4} * parameter_set_float4s>;
using ModelParameters = std::array<double, max_interaction_parameters>;

/// How a kind of interaction is computed and booked.
struct Treatment {
  int form = form_none;
  EnergyTerm term{};  ///< For a pair, that of its LJ part.
};

/// Empty for constraints and virtual sites.
std::optional<Treatment> treatment_of(InteractionKind kind);

TimeScale time_scale_of(InteractionKind kind, const MultipleTimeStepping& stepping);

/// For each AtomId, whether it is perturbed; empty without free energy.
std::vector<bool> perturbed_atoms(const System& system, const RunParams& params);

/// Whether an interaction is left to the free-energy term. Its atoms are counted from `first_atom`.
bool depends_on_lambda(const Interaction& interaction, const System& system, const std::vector<bool>& perturbed,
                       AtomId first_atom = 0);

inline int atom_count_of(int form) {
  int count = 0;
  for (const int first : {form_position_restraint, form_bond, form_angle, form_fourier_dihedral, form_cmap}) {
    if (form >= first) ++count;
  }
  return count;
}

/// The Coulomb prefactor of a listed pair, in kJ/mol nm/e^2.
double coulomb_factor(const RunParams& params);

/// The parameters of the kind's form, as far as they follow from the interaction's own. A Ryckaert-Bellemans dihedral
/// becomes a Fourier series.
Parameters convert(InteractionKind kind, const ModelParameters& values, const System& system, const RunParams& params);

/// A periodic dihedral as a Fourier series, unless its multiplicity is too high.
std::optional<Parameters> periodic_as_fourier(const ModelParameters& values);

/// The axes along which a flat-bottomed restraint acts, or nothing for an unknown geometry.
std::optional<Vec3f> flat_bottom_axes(double geometry);

/// Fills in the reference of a position restraint of either form. `centres` are those of the same state.
void set_reference(Parameters& parameters, Vec3f reference, AtomId atom, const std::vector<Vec3>& centres,
                   const System& system, const RunParams& params);

}  // namespace octomd::bonded
