#pragma once

#include <compare>
#include <cstdint>

namespace octomd {

/// What a step does. Steps of equal kind at the same place in a batch share their tasks.
struct StepKind {
  bool search = false;           ///< Atoms are sorted into new slots, and the pair list is made anew.
  bool energy = false;           ///< Potential energies are added to the ledger. It implies `virial`.
  bool virial = false;           ///< The virial is added to the ledger.
  bool slow_forces = true;       ///< False on the steps where multiple time stepping leaves the slow forces out.
  bool frame = false;            ///< Positions, velocities and forces are copied out.
  bool watch = false;            ///< The atoms' displacements are checked against the pair list.
  bool tries_volume = false;     ///< A Monte Carlo barostat tries a move, after the forces. The next step must search.
  bool is_trial = false;         ///< It is a batch of its own, which is undone: the step is only looked at.
  bool spare_rows = false;       ///< The inner list is in the rows that pruning ahead has besides the search's.
  std::uint8_t prune = 0;        ///< The part of the pair list that is pruned, counted from 1.
  std::uint8_t periods = 0;      ///< The bits from Registry::every whose interval divides the step's number.
  std::uint32_t integrator = 0;  ///< The integrator's own flags.
  std::uint32_t omitted = 0;     ///< A bit for each of ForceField::module_names whose forces a trial leaves out.

  friend auto operator<=>(const StepKind&, const StepKind&) = default;
};

struct MeshPotential;

/// One step of a batch. In a kernel its number is `controls->step + offset`.
struct Step : StepKind {
  int offset = 0;
  bool ends_batch = false;
  const MeshPotential* potential = nullptr;  ///< If it is set, the mesh leaves the gathering to the update.
};

}  // namespace octomd
