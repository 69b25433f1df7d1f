#include "engine/force_field.h"

#include "forces/bonded/bonded.h"
#include "forces/dispersion_correction/dispersion_correction.h"
#include "forces/external/external.h"
#include "forces/free_energy/free_energy.h"
#include "forces/host/host_forces.h"
#include "forces/nonbonded/nonbonded.h"
#include "forces/pme/pme.h"
#include "forces/pull/pull.h"
#include "forces/virtual_sites/virtual_sites.h"
#include "model/check.h"
#include "pairs/effective_density.h"

namespace octomd {

ForceField::ForceField(Domain& domain, const System& system, const RunParams& params, const State& state,
                       const Tuning& tuning, bool multiple_time_steps, const State* origin)
    : domain_(&domain),
      kinds_(system),
      pair_list_(domain, system, kinds_, (origin != nullptr ? *origin : state).box,
                 effective_density(origin != nullptr ? *origin : state, pair_cutoff(params.nonbonded)),
                 pair_cutoff(params.nonbonded), tuning.list),
      sums_(domain, domain.forces) {
  domain.set_box(state.box);
  domain.set_positions(state.positions);
  domain.set_velocities(state.velocities);
  domain.set_step(state.step);

  const MultipleTimeStepping& slow = params.multiple_time_stepping;
  if (multiple_time_steps && slow.factor > 1) {
    slow_forces_ = domain.device().allocate<Float4>(domain.slot_count());
    slow_sums_.emplace(domain, slow_forces_);
  }
  sites_ = make_virtual_sites(domain, system, params);
  // The mesh has the longest chain of kernels, so it comes first.
  if (params.nonbonded.coulomb == CoulombKind::ewald || params.nonbonded.lj_pme) {
    add_term(make_pme(domain, system, params, tuning.mesh.settings, (origin != nullptr ? *origin : state).box),
             slow.mesh);
  }
  add_term(make_bonded(domain, system, params, TimeScale::fast));
  add_term(make_bonded(domain, system, params, TimeScale::slow), true);
  add_term(make_nonbonded(domain, system, params, tuning.mesh.settings.splitting, kinds_, pair_list_), slow.nonbonded);
  add_term(make_free_energy(domain, system, params, tuning.mesh.settings.splitting));
  add_term(make_pull(domain, system, params, state), slow.pull);
  add_term(make_dispersion_correction(domain, system, params));
  for (auto& term : make_external_terms(domain, system, params)) add_term(std::move(term));
}

ForceField::~ForceField() = default;

void ForceField::add_term(std::unique_ptr<ForceTerm> term, bool is_slow) {
  if (term) terms_.push_back({std::move(term), is_slow && slow_forces_.size() > 0});
}

void ForceField::add_tasks(Plan& plan, Step step, HostForces* host) const {
  if (sites_) sites_->add_placement(plan, step);
  if (host != nullptr) host->add_query(plan, step);
  pair_list_.add_tasks(plan, step);
  const ForceSums* slow_sums = slow_sums_ && step.slow_forces ? &*slow_sums_ : nullptr;
  for (const auto& [term, is_slow] : terms_) {
    if (const ForceSums* sums = is_slow ? slow_sums : &sums_) term->add_tasks(plan, step, sums->target());
  }
  if (host != nullptr) host->add_answer(plan, step, sums_.target());
  for (const ForceSums* sums : {&sums_, slow_sums}) {
    if (sums == nullptr) continue;
    if (sites_) sites_->add_spreading(plan, step, sums->target());
    sums->collect(plan);
  }
}

void ForceField::add_site_velocities_to_frame(Plan& plan) const {
  if (sites_) sites_->add_frame_velocities(plan);
}

void ForceField::sample(Record record, Frame& frame) const {
  for (const Term& term : terms_) term.term->sample(record, frame);
}

void ForceField::save(State& state) const {
  for (const Term& term : terms_) term.term->save(state);
}

void ForceField::follow_atoms(const State& state) const {
  for (const Term& term : terms_) term.term->follow_atoms(state);
}

void ForceField::clear() const {
  for (const Buffer<Float4>& forces : {domain_->forces, slow_forces_}) {
    if (forces.size() > 0) domain_->device().write(forces, std::vector<Float4>(forces.size()));
  }
}

void ForceField::place_sites() const {
  if (!sites_) return;
  Plan plan;
  sites_->add_placement(plan, {});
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
