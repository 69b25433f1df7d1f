#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "domain/force_sums.h"
#include "engine/tuning.h"
#include "forces/distant_pairs/long_molecules.h"
#include "forces/force_term.h"
#include "pairs/pair_list.h"

namespace octomd {

class HostForce;
class HostForces;
class VirtualSites;

/// All that turns positions into forces: virtual sites, the pair list and every term. It must not outlive its Domain.
class ForceField {
 public:
  /// It loads the state's atoms, box and step into the domain. With `multiple_time_steps`, the input's slow forces go
  /// to slow_forces() instead of the domain's. The grids are laid out for the box and density of `origin`, if there is
  /// one.
  ForceField(Domain& domain, const System& system, const RunParams& params, const State& state, const Tuning& tuning,
             const std::vector<HostForce*>& host_forces, bool multiple_time_steps, const State* origin = nullptr);
  ~ForceField();

  void add_tasks(Plan& plan, Step step) const;
  /// They follow the integrator's.
  void add_last_tasks(Plan& plan, Step step) const;

  /// The parts that Step::omitted can leave out.
  const std::vector<std::string>& module_names() const { return module_names_; }
  /// Null if there are none.
  HostForces* host_forces() const { return host_.get(); }

  /// As in Domain, for the present lists.
  bool lay_out();

  /// Follows the integrator's tasks on a step with a frame.
  void add_site_velocities_to_frame(Plan& plan) const;

  /// Zeroes the forces and waits. Steps that ran on after trouble may have left anything in the fillers' slots.
  void clear() const;

  /// Places the virtual sites, so that the positions can be read. The second runs that, and waits.
  void place_sites(Plan& plan) const;
  void place_sites() const;

  /// The entries of an energy file up to "Potential", which is the last.
  std::vector<Observable> potential_energies(Record record) const;
  /// The entries that come after those of the dynamics.
  std::vector<Observable> extra_energies(Record record) const;

  /// As in ForceTerm, for every term.
  void start(const State& state);
  void meet(const AllGather& all_gather);
  bool follow_parameters(const RunParams& params);

  /// The cure for trouble_exclusion_stretched, as in LongMolecules. Earlier plans are then void, and lay_out must
  /// follow.
  void widen(int molecule_type);
  const LongMolecules& long_molecules() const { return long_molecules_; }

  const AtomKinds& kinds() const { return kinds_; }
  PairList& pair_list() { return pair_list_; }
  const PairList& pair_list() const { return pair_list_; }
  /// Null if the mesh's forces are needed before the update, or if the order of the sums counts.
  const MeshPotential* potential() const;
  const Buffer<Float4>& slow_forces() const { return slow_forces_; }

 private:
  enum class Role : std::uint8_t {
    mesh,           ///< Its exchanges are spread among the pieces of the pairs, which hide the waits for them.
    pairs,          ///< One of those pieces.
    shared,         ///< Each rank does its part.
    on_first_rank,  ///< It is not divided.
  };

  struct Term {
    std::unique_ptr<ForceTerm> term;
    Role role;
    bool is_slow = false;
    std::uint32_t bit = 0;  ///< Its module's, in Step::omitted.

    bool acts_at(Step step) const { return (!is_slow || step.slow_forces) && (bit & step.omitted) == 0; }
  };

  /// A term without a name has no force, and is never left out.
  void add_term(std::string_view name, std::unique_ptr<ForceTerm> term, Role role = Role::shared, bool is_slow = false);
  void add_terms(Plan& plan, Step step) const;
  std::span<const ForceSums> sums_at(Step step) const;
  void set_up_sums(bool has_slow_forces);

  Domain* domain_;
  AtomKinds kinds_;
  LongMolecules long_molecules_;
  PairList pair_list_;
  Buffer<Float4> slow_forces_;
  std::vector<ForceSums> sums_;  ///< For the domain's forces, and then for any slow ones.
  std::unique_ptr<VirtualSites> sites_;
  std::unique_ptr<HostForces> host_;
  std::vector<Term> terms_;
  std::size_t first_module_ = 0;  ///< The terms from there on may read the ledger.
  std::vector<std::string> module_names_;
};

}  // namespace octomd
