#include "context_data.h"

#include <algorithm>
#include <istream>
#include <numbers>
#include <ostream>
#include <random>
#include <set>
#include <string_view>

#include "barostat.h"
#include "standard_forces.h"

namespace octomd_openmm {
namespace {

octomd::Options device_options(const std::map<std::string, std::string>& properties) {
  const std::string& precision = properties.at("Precision");
  if (precision != "single" && precision != "mixed") {
    throw OpenMM::OpenMMException("octomd does not support Precision = " + precision + "; it takes single or mixed");
  }
  octomd::Options options;
  for (const auto& [property, option] :
       {std::pair{"Backend", "backend"}, {"DeviceIndex", "gpu_id"}, {"Threads", "nt"}}) {
    if (!properties.at(property).empty()) options[option] = properties.at(property);
  }
  return options;
}

/// Whether some constraints are neither a star around one particle, nor a lone triangle such as a water.
bool has_constraint_network(const Blueprint& blueprint) {
  std::vector<int> counts(blueprint.masses.size());
  const auto is_constraint = [](const Term& term) { return std::string_view(term.kind) == "constraint"; };
  for (const Term& term : blueprint.rigid_terms) {
    for (const int particle : term.atoms) counts[particle] += is_constraint(term) ? 1 : 0;
  }
  std::vector<std::vector<int>> partners(counts.size());
  for (const Term& term : blueprint.rigid_terms) {
    const int i = term.atoms[0], j = term.atoms[1];
    if (!is_constraint(term) || counts[i] == 1 || counts[j] == 1) continue;
    if (counts[i] > 2 || counts[j] > 2) return true;
    partners[i].push_back(j);
    partners[j].push_back(i);
  }
  return std::ranges::any_of(partners, [&](const std::vector<int>& own) {
    return own.size() == 1 || (own.size() == 2 && std::ranges::count(partners[own[0]], own[1]) == 0);
  });
}

/// OpenMM's callers catch only its own exception.
template <typename Action>
auto translating_errors(Action action) {
  try {
    return action();
  } catch (const octomd::Error& error) {
    throw OpenMM::OpenMMException(std::string("octomd: ") + error.what());
  }
}

}  // namespace

ContextData::ContextData(OpenMM::ContextImpl& context, std::map<std::string, std::string> properties)
    : HostState(context.getSystem(), 1),
      context_(&context),
      properties_(std::move(properties)),
      device_(device_options(properties_)) {
  const OpenMM::System& system = context.getSystem();
  const OpenMM::NonbondedForce* nonbonded = find_nonbonded(system);
  blueprint_.system = &system;
  blueprint_.rigid_terms = rigid_terms(system);
  blueprint_.has_box = nonbonded != nullptr && nonbonded->usesPeriodicBoundaryConditions();
  for (int k = 0; k < system.getNumForces() && nonbonded == nullptr; ++k) {
    const auto* custom = dynamic_cast<const OpenMM::CustomNonbondedForce*>(&system.getForce(k));
    blueprint_.has_box = blueprint_.has_box || (custom != nullptr && custom->usesPeriodicBoundaryConditions());
  }
  for (int k = 0; k < numParticles; ++k) blueprint_.masses.push_back(system.getParticleMass(k));
}

ContextData& ContextData::of(const OpenMM::ContextImpl& context) {
  // OpenMM asks for the box through a constant Context.
  return static_cast<ContextData&>(*static_cast<HostState*>(const_cast<void*>(context.getPlatformData())));
}

const std::string& ContextData::property(const std::string& name) {
  std::string& names = properties_["HostForces"] = "";
  for (const ForceEntry& force : blueprint_.forces) {
    if (!force.part) names += (names.empty() ? "" : ", ") + force.name;
  }
  if (!properties_.contains(name)) throw OpenMM::OpenMMException("octomd has no property " + name);
  return properties_[name];
}

Blueprint& ContextData::blueprint_to_change() {
  catch_up();
  mover_.reset();
  evaluators_.clear();
  return blueprint_;
}

void ContextData::add_seed(int seed) {
  constexpr std::int64_t modulus = std::int64_t{1} << 40;
  noise_.seed =
      (1'000'003 * noise_.seed + (seed != 0 ? static_cast<unsigned>(seed) : std::random_device()())) % modulus;
}

bool ContextData::can_move_volume() const {
  return blueprint_.has_box && !steps_on_host_ &&
         std::ranges::all_of(blueprint_.forces, [](const ForceEntry& force) { return force.part.has_value(); });
}

const Chain& ContextData::chain() {
  catch_up();
  return chain_;
}

void ContextData::set_chain(Chain chain) {
  catch_up();
  mover_.reset();
  chain_ = std::move(chain);
}

void ContextData::drop_engines_if_parameters_changed() {
  Parameters own = blueprint_.own_parameters(context_->getParameters());
  if (own == built_parameters_) return;
  blueprint_to_change();
  built_parameters_ = std::move(own);
}

octomd::Options ContextData::motion_options() const {
  octomd::Options options{{"dt", written(motion_.time_step)},
                          {"init-step", std::to_string(noise_.step)},
                          {"ld-seed", std::to_string(noise_.seed)},
                          {"nstcomm", std::to_string(com_interval_)},
                          {"nstcalcenergy", "0"},
                          {"nstenergy", "0"},
                          {"continuation", "yes"},
                          {"lincs-order", "6"},
                          {"lincs-iter", "2"}};
  if (has_constraint_network(blueprint_)) {
    constexpr double within_single_precision = 1e-6;
    options["constraint-algorithm"] = "SHAKE";
    options["shake-tol"] = written(std::max(motion_.constraint_tolerance, within_single_precision));
  }
  if (motion_.chain_length > 0) {
    options.insert({{"tcoupl", "nose-hoover-middle"},
                    {"ref-t", written(motion_.temperature)},
                    {"tau-t", written(2 * std::numbers::pi / motion_.friction)},
                    {"nh-chain-length", std::to_string(motion_.chain_length)}});
    for (std::size_t link = 0; link < chain_.positions.size(); ++link) {
      options["nh-chain-positions"] += written(chain_.positions[link]) + ' ';
      options["nh-chain-velocities"] += written(chain_.velocities[link]) + ' ';
    }
  } else if (motion_.friction > 0) {
    // With its noise in the middle of the drift, GROMACS's sd is OpenMM's LangevinMiddleIntegrator.
    options.insert(
        {{"integrator", "sd"}, {"ref-t", written(motion_.temperature)}, {"tau-t", written(1 / motion_.friction)}});
  }
  if (motion_.barostat != nullptr) {
    options.insert(built_barostat_.begin(), built_barostat_.end());
    options.insert({{"pcoupl", "Monte-Carlo"},
                    {"nstpcouple", std::to_string(motion_.barostat_interval)},
                    {"ensemble-temperature-setting", "constant"},
                    {"ensemble-temperature", written(barostat_temperature(*motion_.barostat, *context_))}});
  }
  return options;
}

double ContextData::compute_host_forces(int groups) const {
  double energy = 0;
  for (const ForceEntry& force : blueprint_.forces) {
    if (!force.part && is_among(force.group, groups)) energy += force.compute();
  }
  return energy;
}

void ContextData::build_mover() {
  mover_ = std::make_unique<Engine>(blueprint_,
                                    assemble(blueprint_, motion_.groups, context_->getParameters(), *positions, true),
                                    motion_options(), device_, *this);
  std::set<int> atoms;
  for (const ForceEntry& force : blueprint_.forces) {
    if (!force.part && is_among(force.group, motion_.groups)) atoms.insert(force.atoms.begin(), force.atoms.end());
  }
  // A molecule that flies half a box in one run comes back as another image, which a custom force might feel.
  most_counted_steps_ = !atoms.empty() ? 100 : mover_->has_anchors() ? 200 : 1000;
  if (atoms.empty()) return;
  mover_->add_host_force({atoms.begin(), atoms.end()}, [this] { compute_host_forces(motion_.groups); });
}

void ContextData::change_motion(const Motion& motion) {
  Motion heated = std::exchange(motion_, motion);
  const bool has_new_temperature = std::exchange(heated.temperature, motion.temperature) != motion.temperature;
  std::unique_ptr<Engine> kept = std::move(mover_);
  const octomd::Options barostat =
      motion.barostat != nullptr ? barostat_options(*motion.barostat, *context_) : octomd::Options();
  const bool has_same_barostat = std::exchange(built_barostat_, barostat) == barostat;
  if (kept && heated == motion && has_same_barostat && !kept->has_left_its_anchors()) {
    kept->set_globals(step_parameters_);
    if (has_new_temperature && motion.friction > 0) kept->set("ref-t", motion.temperature);
    mover_ = std::move(kept);
  } else {
    kept.reset();
    build_mover();
  }
  if (motion.barostat != nullptr)
    mover_->weigh_volume_moves(barostat_temperature(*motion.barostat, *context_), has_new_temperature);
}

void ContextData::count_step(Motion motion) {
  if (const auto [barostat, interval] = std::exchange(asked_moves_, {}); interval > 0) {
    motion.barostat = barostat;
    motion.barostat_interval = interval;
  }
  promised_groups_.reset();
  if (counted_steps_ == 0 || context_->getParameters() != step_parameters_ || motion != motion_) {
    catch_up();
    drop_engines_if_parameters_changed();
    step_parameters_ = context_->getParameters();
    translating_errors([&] { change_motion(motion); });
  }
  time += motion.time_step;
  ++stepCount;
  if (++counted_steps_ == most_counted_steps_) catch_up();
}

void ContextData::set_parameters(const Parameters& values) {
  for (const auto& [name, value] : values) {
    if (context_->getParameter(name) != value) context_->setParameter(name, value);
  }
}

void ContextData::catch_up() {
  const int steps = std::exchange(counted_steps_, 0);
  if (steps == 0) return;
  // The Context does not say when a parameter changes, and the host's kernels read them from it.
  const Parameters present = context_->getParameters();
  set_parameters(step_parameters_);
  noise_.step += steps;
  try {
    translating_errors([&] {
      mover_->run(steps);
      if (motion_.chain_length > 0) chain_ = mover_->chain(motion_.chain_length);
    });
  } catch (...) {
    mover_.reset();
    set_parameters(present);
    throw;
  }
  set_parameters(present);
}

double ContextData::evaluate(int groups, bool with_forces) {
  catch_up();
  drop_engines_if_parameters_changed();
  if (with_forces) promised_groups_.reset();
  // Masks that hold the same forces share an engine.
  unsigned own_groups = blueprint_.nonbonded ? 1U << blueprint_.nonbonded->getForceGroup() : 0;
  for (const ForceEntry& force : blueprint_.forces) own_groups |= force.part ? 1U << force.group : 0;
  const auto mask = static_cast<int>(own_groups & static_cast<unsigned>(groups));

  std::vector<OpenMM::Vec3> earlier(numParticles);
  forces->swap(earlier);
  double energy = compute_host_forces(groups);
  energy += mask == 0 ? 0 : translating_errors([&] {
    std::erase_if(evaluators_, [](const auto& entry) { return entry.second.has_left_its_anchors(); });
    if (!evaluators_.contains(mask)) {
      evaluators_.try_emplace(mask, blueprint_,
                              assemble(blueprint_, mask, context_->getParameters(), *positions, false),
                              octomd::Options{{"integrator", "steep"}}, device_, *this);
    }
    evaluators_.at(mask).set_globals(context_->getParameters());
    return evaluators_.at(mask).evaluate(with_forces);
  });
  if (with_forces) {
    virtualSites->distributeForces(*blueprint_.system, *positions, *forces, periodicBoxVectors);
  } else {
    forces->swap(earlier);
  }
  return energy;
}

void ContextData::deliver_forces() {
  if (promised_groups_) evaluate(*promised_groups_, true);
}

void ContextData::compute_derivatives() {
  catch_up();
  for (const auto& [name, value] : context_->getParameters()) (*energyParameterDerivatives)[name] = 0;
  const std::vector<OpenMM::Vec3> kept = *forces;
  for (const ForceEntry& force : blueprint_.forces) {
    if (force.has_derivatives && is_among(force.group, context_->getLastForceGroups())) force.compute();
  }
  *forces = kept;
}

void ContextData::save(std::ostream& stream) const {
  stream.write(reinterpret_cast<const char*>(&noise_), sizeof noise_);
}

void ContextData::load(std::istream& stream) {
  counted_steps_ = 0;
  mover_.reset();
  if (!stream.read(reinterpret_cast<char*>(&noise_), sizeof noise_)) {
    throw OpenMM::OpenMMException("octomd: the checkpoint is cut short");
  }
}

}  // namespace octomd_openmm
