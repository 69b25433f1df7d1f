#include "engine/force_field.h"

#include <algorithm>
#include <map>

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
  domain.set_velocities(state.velocities);
  domain.set_step(state.step);

  const MultipleTimeStepping& slow = params.multiple_time_stepping;
  set_up_sums(multiple_time_steps && slow.factor > 1);
  sites_ = make_virtual_sites(domain, system, params);
  // The mesh has the longest chain of kernels, so it comes first.
  if (params.nonbonded.has_mesh()) {
    add_term("mesh", make_pme(domain, system, params, tuning.mesh.settings, (origin != nullptr ? *origin : state).box),
             Role::mesh, slow.mesh);
  }
  add_term("", make_molecule_images(domain, system, long_molecules_));
  add_term("bonded", make_bonded(domain, system, params, TimeScale::fast));
  add_term("bonded", make_bonded(domain, system, params, TimeScale::slow), Role::shared, true);
  for (const TimeScale scale : {TimeScale::fast, TimeScale::slow})
    add_term("bonded", make_tabulated(domain, system, params, scale), Role::on_first_rank, scale == TimeScale::slow);
  const Splitting& splitting = tuning.mesh.settings.splitting;
  const int pieces = domain.peers.waits_on_host() && params.nonbonded.has_mesh() && !tuning.list.tiles ? 3 : 1;
  for (int piece = 0; piece < pieces; ++piece) {
    add_term("nonbonded", make_nonbonded(domain, system, params, splitting, kinds_, pair_list_, {piece, pieces}),
             Role::pairs, slow.nonbonded);
  }
  add_term("nonbonded", make_distant_exclusions(domain, system, params, splitting, long_molecules_), Role::shared,
           slow.nonbonded);
  add_term("", make_arm_watch(domain, system));
  add_term("free-energy", make_free_energy(domain, system, params, splitting));
  add_term("dispersion-correction", make_dispersion_correction(domain, system, params), Role::on_first_rank);
  add_term("formulas", make_formulas(domain, system, params), Role::on_first_rank);
  for (auto& term : make_external_terms(domain, system, params)) add_term("walls-and-fields", std::move(term));
  first_module_ = terms_.size();
  for (const ModuleKind* kind : module_kinds()) {
    if (std::ranges::none_of(params.modules, [&](const auto& module) { return module->name() == kind->name; }))
      continue;
    add_term(kind->force_name, kind->make(domain, system, params), Role::on_first_rank,
             std::ranges::find(slow.modules, kind->force_name) != slow.modules.end());
  }
  add_term("", make_lambda_moves(domain, params));
  if (domain.peers.any(!host_forces.empty())) {
    host_ = std::make_unique<HostForces>(domain, host_forces);
    // The host works while the device computes all others.
    add_term("host", host_->make_term());
  }
  if (domain.peers.is_first())
    std::ranges::for_each(domain.registry.needed_atoms(), [&](AtomId atom) { domain.need(atom); });

  const auto load = [&](const State& atoms) {
    domain.set_box(atoms.box);
    domain.set_positions(atoms.positions);
  };
  const State& sample = origin != nullptr ? *origin : state;
  load(sample);
  lay_out();
  if (&sample != &state) load(state);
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

void ForceField::add_term(std::string_view name, std::unique_ptr<ForceTerm> term, Role role, bool is_slow) {
  if (!term) return;
  const auto index = std::ranges::find(module_names_, name) - module_names_.begin();
  if (!name.empty() && index == std::ssize(module_names_)) module_names_.emplace_back(name);
  if (role == Role::on_first_rank && !domain_->peers.is_first()) return;
  terms_.push_back({std::move(term), role, is_slow && sums_.size() > 1, name.empty() ? 0 : 1U << index});
}

void ForceField::widen(int molecule_type) {
  long_molecules_.widen(molecule_type);
  for (const Term& term : terms_) term.term->follow_long_molecules();
}

bool ForceField::lay_out() {
  if (!domain_->lay_out(pair_list_.settings().outer_radius)) return false;
  set_up_sums(sums_.size() > 1);
  pair_list_.follow_layout();
  for (const Term& term : terms_) term.term->follow_layout();
  return true;
}

void ForceField::add_terms(Plan& plan, Step step) const {
  const auto target = [&](const Term& term) -> const Buffer<Float4>& { return sums_[term.is_slow ? 1 : 0].target(); };
  std::vector<Plan> mesh;
  std::size_t next = 0;
  const auto advance_mesh = [&] {
    if (next < mesh.size()) plan.append(std::move(mesh[next++]));
  };
  for (const Term& term : std::span(terms_).first(first_module_)) {
    if (!term.acts_at(step)) continue;
    if (term.role == Role::mesh) {
      Plan whole;
      term.term->add_tasks(whole, step, target(term));
      mesh = std::move(whole).cut_before([](HostWork work) { return work == HostWork::receives; });
    }
    if (term.role == Role::mesh || term.role == Role::pairs) advance_mesh();
    if (term.role != Role::mesh) term.term->add_tasks(plan, step, target(term));
  }
  while (next < mesh.size()) advance_mesh();

  if (step.energy && domain_->registry.gathers_ledger()) domain_->ledger.gather(plan);
  // Their chains of small kernels would wait behind the pairs.
  plan.set_priority(Priority::urgent);
  for (const Term& term : std::span(terms_).subspan(first_module_)) {
    if (term.acts_at(step)) term.term->add_tasks(plan, step, target(term));
  }
  for (const Term& term : terms_) {
    if (term.acts_at(step)) term.term->add_later_tasks(plan, step, target(term));
  }
  plan.set_priority(Priority::normal);
}

void ForceField::add_tasks(Plan& plan, Step step) const {
  if (sites_) sites_->add_placement(plan, step);
  domain_->send_positions(plan, step, pair_list_.settings().outer_radius);
  for (const Term& term : terms_) {
    if ((term.bit & step.omitted) == 0) term.term->add_first_tasks(plan, step);
  }
  pair_list_.add_tasks(plan, step);
  add_terms(plan, step);
  pair_list_.add_later_tasks(plan, step);
  for (const ForceSums& sums : sums_at(step)) {
    domain_->return_forces(plan, sums.target());
    if (sites_) sites_->add_spreading(plan, step, sums.target());
    sums.collect(plan);
  }
}

const MeshPotential* ForceField::potential() const {
  if (sites_ || sums_.size() > 1 || domain_->device().is_reproducible()) return nullptr;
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
  domain_->registry.clear();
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
