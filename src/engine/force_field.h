#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decomposition/halo.h"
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

  /// With several ranks, these two make a search: one comes before the domain gets its new atoms, and one after.
  /// Earlier plans are then void.
  void take_share(Share& share);
  void search_share();
  Halo& halo() { return *halo_; }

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

  /// The cure for trouble_exclusion_stretched, as in LongMolecules. Earlier plans are then void.
  void widen(int molecule_type);
  const LongMolecules& long_molecules() const { return long_molecules_; }

  const AtomKinds& kinds() const { return kinds_; }
  PairList& pair_list() { return pair_list_; }
  const PairList& pair_list() const { return pair_list_; }
  /// Null if the mesh's forces are needed before the update, or if the order of the sums counts.
  const MeshPotential* potential() const;
  const Buffer<Float4>& slow_forces() const { return slow_forces_; }

 private:
  /// When a term's tasks run, if there are several ranks. The others fill the waits for messages.
  enum class Stage : std::uint8_t {
    mesh,
    first,          ///< While the halo's positions and the mesh's charges are on their way.
    before_halo,    ///< While the spectrum is.
    with_halo,      ///< While it is on its way back.
    on_first_rank,  ///< Like `with_halo`, for a term that is not divided.
    last,           ///< While the halo's forces and the potential are.
  };

  struct Term {
    std::unique_ptr<ForceTerm> term;
    Stage stage;
    bool is_slow = false;
    std::uint32_t bit = 0;  ///< Its module's, in Step::omitted.

    bool acts_at(Step step) const { return (!is_slow || step.slow_forces) && (bit & step.omitted) == 0; }
  };

  /// A term without a name has no force, and is never left out.
  void add_term(std::string_view name, std::unique_ptr<ForceTerm> term, Stage stage, bool is_slow = false);
  void add_stage(Plan& plan, Step step, Stage stage) const;
  void add_shared_tasks(Plan& plan, Step step) const;
  std::span<const ForceSums> sums_at(Step step) const;
  void set_up_sums(bool has_slow_forces);

  Domain* domain_;
  AtomKinds kinds_;
  LongMolecules long_molecules_;
  PairList pair_list_;
  Buffer<Float4> slow_forces_;
  std::vector<ForceSums> sums_;  ///< For the domain's forces, and then for any slow ones.
  std::unique_ptr<Halo> halo_;   ///< Null for a rank that is alone.
  std::unique_ptr<VirtualSites> sites_;
  std::unique_ptr<HostForces> host_;
  std::vector<Term> terms_;
  std::vector<std::string> module_names_;
};

}  // namespace octomd
