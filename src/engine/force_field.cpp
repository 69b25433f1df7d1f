#include "engine/force_field.h"

#include <algorithm>
#include <map>

#include "decomposition/share.h"
#include "forces/bonded/arm_watch.h"
#include "forces/bonded/bonded.h"
#include "forces/dispersion_correction/dispersion_correction.h"
#include "forces/distant_pairs/distant_exclusions.h"
#include "forces/distant_pairs/molecule_images.h"
#include "forces/external/external.h"
#include "forces/formula/formula_term.h"
#include "forces/free_energy/free_energy.h"
#include "forces/free_energy/states.h"
#include "forces/host/host_forces.h"
#include "forces/modules.h"
#include "forces/nonbonded/nonbonded.h"
#include "forces/pme/pme.h"
#include "forces/tabulated/tabulated.h"
#include "forces/virtual_sites/virtual_sites.h"
#include "model/check.h"
#include "pairs/effective_density.h"

namespace octomd {

ForceField::ForceField(Domain& domain, const System& system, const RunParams& params, const State& state,
                       const Tuning& tuning, const std::vector<HostForce*>& host_forces, bool multiple_time_steps,
                       const State* origin)
    : domain_(&domain),
      kinds_(system),
      long_molecules_(system, params, tuning.mesh.settings.splitting, origin != nullptr ? *origin : state),
      pair_list_(domain, system, kinds_, (origin != nullptr ? *origin : state).box,
                 effective_density(origin != nullptr ? *origin : state, pair_cutoff(params.nonbonded)),
                 pair_cutoff(params.nonbonded), tuning.list) {
  domain.set_box(state.box);
  if (domain.peers.is_alone()) {
    domain.set_positions(state.positions);
  } else {
    halo_ = std::make_unique<Halo>(domain);
  }
  domain.set_velocities(state.velocities);
  domain.set_step(state.step);

  const MultipleTimeStepping& slow = params.multiple_time_stepping;
  set_up_sums(multiple_time_steps && slow.factor > 1);
  sites_ = make_virtual_sites(domain, system, params);
  // The mesh has the longest chain of kernels, so it comes first.
  if (params.nonbonded.coulomb == CoulombKind::ewald || params.nonbonded.lj_pme) {
    add_term("mesh", make_pme(domain, system, params, tuning.mesh.settings, (origin != nullptr ? *origin : state).box),
             Stage::mesh, slow.mesh);
  }
  add_term("", make_molecule_images(domain, system, long_molecules_), Stage::with_halo);
  add_term("bonded", make_bonded(domain, system, params, TimeScale::fast), Stage::with_halo);
  add_term("bonded", make_bonded(domain, system, params, TimeScale::slow), Stage::with_halo, true);
  for (const TimeScale scale : {TimeScale::fast, TimeScale::slow})
    add_term("bonded", make_tabulated(domain, system, params, scale), Stage::on_first_rank, scale == TimeScale::slow);
  const Splitting& splitting = tuning.mesh.settings.splitting;
  const auto add_pairs = [&](PairWork work, Stage stage) {
    add_term("nonbonded", make_nonbonded(domain, system, params, splitting, kinds_, pair_list_, work), stage,
             slow.nonbonded);
  };
  if (halo_) {
    std::vector stages{Stage::before_halo, Stage::last};
    // On a CPU each piece costs a refill of the caches, and the pruning of every step fills the first wait.
    if (!domain.device().is_cpu()) stages.push_back(Stage::first);
    for (int piece = 0; const Stage stage : stages)
      add_pairs({Part::owned, piece++, static_cast<int>(stages.size())}, stage);
    add_pairs({Part::halo}, Stage::with_halo);
  } else {
    add_pairs({}, Stage::first);
  }
  add_term("nonbonded", make_distant_exclusions(domain, system, params, splitting, long_molecules_), Stage::with_halo,
           slow.nonbonded);
  add_term("", make_arm_watch(domain, system), Stage::with_halo);
  add_term("free-energy", make_free_energy(domain, system, params, splitting), Stage::with_halo);
  add_term("", make_lambda_moves(domain, params), Stage::with_halo);
  add_term("dispersion-correction", make_dispersion_correction(domain, system, params), Stage::on_first_rank);
  add_term("formulas", make_formulas(domain, system, params), Stage::first);
  for (auto& term : make_external_terms(domain, system, params))
    add_term("walls-and-fields", std::move(term), Stage::first);
  for (const ModuleKind* kind : module_kinds()) {
    if (std::ranges::none_of(params.modules, [&](const auto& module) { return module->name() == kind->name; }))
      continue;
    add_term(kind->force_name, kind->make(domain, system, params), Stage::on_first_rank,
             std::ranges::find(slow.modules, kind->force_name) != slow.modules.end());
  }
  if (!host_forces.empty()) {
    host_ = std::make_unique<HostForces>(domain, host_forces);
    // The host works while the device computes all others.
    add_term("host", host_->make_term(), Stage::last);
  }
  start(state);
}

ForceField::~ForceField() = default;

void ForceField::set_up_sums(bool has_slow_forces) {
  sums_ = {{*domain_, domain_->forces}};
  if (!has_slow_forces) return;
  slow_forces_ = domain_->device().allocate<Float4>(domain_->slot_count());
  sums_.emplace_back(*domain_, slow_forces_);
}

std::span<const ForceSums> ForceField::sums_at(Step step) const {
  return std::span(sums_).first(step.slow_forces ? sums_.size() : 1);
}

void ForceField::add_term(std::string_view name, std::unique_ptr<ForceTerm> term, Stage stage, bool is_slow) {
  if (!term) return;
  const auto index = std::ranges::find(module_names_, name) - module_names_.begin();
  if (!name.empty() && index == std::ssize(module_names_)) module_names_.emplace_back(name);
  if (stage == Stage::on_first_rank && !domain_->peers.is_first()) return;
  terms_.push_back(
      {std::move(term), halo_ ? stage : Stage::first, is_slow && sums_.size() > 1, name.empty() ? 0 : 1U << index});
}

void ForceField::widen(int molecule_type) {
  long_molecules_.widen(molecule_type);
  for (const Term& term : terms_) term.term->follow_long_molecules();
}

void ForceField::take_share(Share& share) {
  if (sites_) sites_->take_share(share);
  for (const Term& term : terms_) term.term->take_share(share);
  if (!domain_->peers.is_first()) return;
  for (const AtomId atom : domain_->registry.needed_atoms()) share.need(atom);
}

void ForceField::search_share() {
  if (sums_.front().target().size() < domain_->forces.size()) set_up_sums(sums_.size() > 1);
  pair_list_.sort(Part::owned);
  domain_->line_up(Part::halo);
  halo_->find_slots();
  Plan plan;
  halo_->send_positions(plan);
  halo_->receive_positions(plan);
  domain_->device().run(std::move(plan));
  domain_->peers.ranks().barrier();  // No forces answer these positions.
  pair_list_.sort(Part::halo);
  domain_->line_up(Part::ghosts);
  halo_->find_slots();
  // Rows at the borders change much from search to search. If one overflowed in a batch, every rank would repeat it.
  domain_->device().write(domain_->status, {pair_list_.fit()});
}

void ForceField::add_stage(Plan& plan, Step step, Stage stage) const {
  for (const Term& term : terms_) {
    if (term.stage == stage && term.acts_at(step))
      term.term->add_tasks(plan, step, sums_[term.is_slow ? 1 : 0].target());
  }
  for (const Term& term : terms_) {
    if (term.stage == stage && term.acts_at(step))
      term.term->add_later_tasks(plan, step, sums_[term.is_slow ? 1 : 0].target());
  }
}

/// Each message has other work to hide behind, so a rank that is late by less than that holds up no other.
void ForceField::add_shared_tasks(Plan& plan, Step step) const {
  Plan whole_mesh;
  add_stage(whole_mesh, step, Stage::mesh);
  std::vector<Plan> mesh = std::move(whole_mesh).cut_before([](HostWork work) { return work == HostWork::receives; });
  auto next = mesh.begin();
  const auto advance_mesh = [&] {
    if (next != mesh.end()) plan.append(std::move(*next++));
  };

  halo_->send_positions(plan);
  advance_mesh();
  pair_list_.add_tasks(plan, step);
  add_stage(plan, step, Stage::first);
  advance_mesh();
  add_stage(plan, step, Stage::before_halo);
  advance_mesh();
  halo_->receive_positions(plan);
  pair_list_.add_tasks(plan, step, Part::halo);
  add_stage(plan, step, Stage::with_halo);
  add_stage(plan, step, Stage::on_first_rank);
  for (const ForceSums& sums : sums_at(step)) halo_->send_forces(plan, sums.target());
  advance_mesh();
  add_stage(plan, step, Stage::last);
  while (next != mesh.end()) advance_mesh();
  for (const ForceSums& sums : sums_at(step)) halo_->receive_forces(plan, sums.target());
}

void ForceField::add_tasks(Plan& plan, Step step) const {
  if (sites_) sites_->add_placement(plan, step);
  for (const Term& term : terms_) {
    if ((term.bit & step.omitted) == 0) term.term->add_first_tasks(plan, step);
  }
  if (halo_) {
    add_shared_tasks(plan, step);
  } else {
    pair_list_.add_tasks(plan, step);
    add_stage(plan, step, Stage::first);
  }
  for (const ForceSums& sums : sums_at(step)) {
    if (sites_) sites_->add_spreading(plan, step, sums.target());
    sums.collect(plan);
  }
}

const MeshPotential* ForceField::potential() const {
  if (sites_ || halo_ || sums_.size() > 1 || domain_->device().is_reproducible()) return nullptr;
  return terms_.front().term->potential();
}

void ForceField::add_last_tasks(Plan& plan, Step step) const {
  for (const Term& term : terms_) {
    if (term.acts_at(step)) term.term->add_last_tasks(plan, step);
  }
}

void ForceField::meet(const AllGather& all_gather) {
  for (const Term& term : terms_) term.term->meet(all_gather);
}

void ForceField::add_site_velocities_to_frame(Plan& plan) const {
  if (sites_) sites_->add_frame_velocities(plan);
}

void ForceField::start(const State& state) {
  domain_->registry.load(state);
  for (const Term& term : terms_) term.term->start(state);
}

bool ForceField::follow_parameters(const RunParams& params) {
  bool voids_plans = false;
  for (const Term& term : terms_) voids_plans = term.term->follow_parameters(params) || voids_plans;
  return voids_plans;
}

void ForceField::clear() const {
  for (const Buffer<Float4>& forces : {domain_->forces, slow_forces_}) {
    if (forces.size() > 0) domain_->device().write(forces, std::vector<Float4>(forces.size()));
  }
}

void ForceField::place_sites(Plan& plan) const {
  if (sites_) sites_->add_placement(plan, {});
}

void ForceField::place_sites() const {
  if (!sites_) return;
  Plan plan;
  place_sites(plan);
  domain_->device().run(std::move(plan));
}

std::vector<Observable> ForceField::potential_energies(Record record) const {
  std::vector<Observable> energies = domain_->ledger.potential_terms(record);
  energies.push_back({"Potential", "kJ/mol", domain_->ledger.potential(record)});
  return energies;
}

std::vector<Observable> ForceField::extra_energies(Record record) const {
  std::vector<Observable> parts;
  for (const Term& term : terms_) term.term->observe(record, parts);

  // Several terms may have a share in one entry.
  std::vector<Observable> energies;
  std::map<std::string, std::size_t> places;
  for (Observable& part : parts) {
    const auto [place, is_new] = places.try_emplace(part.name, energies.size());
    if (is_new) {
      energies.push_back(std::move(part));
    } else {
      energies[place->second].value += part.value;
    }
  }
  return energies;
}

}  // namespace octomd
