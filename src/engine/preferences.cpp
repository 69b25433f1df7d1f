#include "engine/preferences.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <limits>

#include "base/text.h"
#include "device/remembered.h"
#include "device/sharers.h"
#include "engine/force_field.h"
#include "engine/list_tuner.h"
#include "forces/nonbonded/kernel_choice.h"

namespace octomd {
namespace {

using Clock = std::chrono::steady_clock;
using Change = std::function<void(Preferences&)>;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

/// The least time that the forces of some steps take, from `first_age` steps after a search on.
double time_forces(Domain& domain, const ForceField& forces, int first_age, int steps) {
  constexpr int most_runs = 8;
  constexpr double enough_seconds = 0.05;
  Plan plan;
  for (int age = first_age; age < first_age + steps; ++age) {
    forces.add_tasks(plan, {forces.pair_list().settings().step_at(age)});
    domain.clear_forces(plan);
  }
  const std::unique_ptr<Executable> executable = domain.device().prepare(std::move(plan));
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < most_runs && (run == 0 || run * best < enough_seconds); ++run) {
    const Clock::time_point start = Clock::now();
    executable->run();
    domain.device().finish();
    best = std::min(best, seconds_since(start));
  }
  return best;
}

bool gains_from_far_entries(const Device& device) { return device.is_cpu() || device.properties().has_half_pairs; }

class SpeedTrials {
 public:
  SpeedTrials(Device& device, const System& system, const RunParams& params, const State& state,
              const EngineOptions& options)
      : device_(device), system_(system), params_(params), state_(state), options_(options) {}

  /// Those that need no new kernels come first.
  std::vector<Change> changes() const {
    std::vector<Change> all{[](Preferences& p) { p.list_cost = 2; }, [](Preferences& p) { p.list_cost = 0.5; }};
    if (options_.pair_kernel == PairKernel::automatic && kernels_are_close(device_)) {
      all.emplace_back([shape = tile_shape(device_.properties())](Preferences& p) {
        p.tiles = p.tiles ? std::nullopt : std::optional(shape);
      });
    }
    if (!options_.tune_pme) return all;
    if (!options_.keeps_cutoff) all.emplace_back([](Preferences& p) { p.shorter_cutoff = !p.shorter_cutoff; });
    if (gains_from_far_entries(device_) && suits_far_entries(system_, params_))
      all.emplace_back([](Preferences& p) { p.far_entries = false; });
    return all;
  }

  /// A 1 for each change that is kept, and a 0 for each that is not. Those that there was no time for are left out.
  std::string try_changes(Preferences best) const {
    constexpr double longest_step = 0.02, last_start = 1.5;
    // Noise should not decide.
    constexpr double handicap = 1.03;
    Tuning tuning = tuning_for(best);
    double best_seconds = seconds_per_step(tuning);
    const Clock::time_point start = Clock::now();
    std::string verdicts;
    for (const Change& change : changes()) {
      if (best_seconds > longest_step || seconds_since(start) > last_start) break;
      Preferences tried = best;
      change(tried);
      const Tuning other = tried.list_cost != best.list_cost ? with_list(tuning, tried) : tuning_for(tried);
      const bool is_new = describe_tuning(other, params_) != describe_tuning(tuning, params_);
      const double seconds = is_new ? seconds_per_step(other) : best_seconds;
      const bool wins = handicap * seconds < best_seconds;
      verdicts += wins ? '1' : '0';
      if (wins) std::tie(best, tuning, best_seconds) = std::tie(tried, other, seconds);
    }
    return verdicts;
  }

  /// Systems that agree in this share their verdicts.
  std::string question() const {
    const NonbondedParams& pairs = params_.nonbonded;
    return text("preferences for {:.2g} atoms of {} types in {:.2g} nm^3, {} {} {} {} {} {} {}, flags {} {} {} {}",
                1.0 * system_.atom_count(), system_.lj_type_count, volume(state_.box), params_.time_step,
                static_cast<int>(pairs.coulomb), pairs.coulomb_cutoff, static_cast<int>(pairs.lj_modifier),
                pairs.lj_cutoff, params_.pair_list.energy_tolerance, params_.pme.grid[0], options_.tune_pme,
                options_.keeps_cutoff, options_.list_interval.value_or(0), static_cast<int>(options_.pair_kernel));
  }

 private:
  Tuning with_list(Tuning tuning, const Preferences& preferences) const {
    tuning.list = ListTuner(device_, 1, system_, params_, tuning, preferences, options_.list_interval, state_).choose();
    return tuning;
  }

  Tuning tuning_for(const Preferences& preferences) const {
    return with_list(tune_forces(device_, system_, params_, state_, options_.tune_pme, preferences), preferences);
  }

  double seconds_per_step(const Tuning& tuning) const {
    Domain domain(device_, system_, params_);
    ForceField forces(domain, system_, params_, state_, tuning, {}, false);
    forces.place_sites();
    if (forces.pair_list().fit().trouble != trouble_none) return std::numeric_limits<double>::infinity();
    const double search = time_forces(domain, forces, 0, 1);
    // Whole lives of the inner list, and enough of them to hide the wait for the device.
    const int life = std::max(tuning.list.prune_interval * tuning.list.prune_parts, 1);
    const int steps = life * static_cast<int>(std::clamp(0.01 / (life * search), 1.0, std::ceil(50.0 / life)));
    const double step = time_forces(domain, forces, 1, steps) / steps;
    return step + (search - step) / tuning.list.search_interval;
  }

  Device& device_;
  const System& system_;
  const RunParams& params_;
  const State& state_;
  const EngineOptions& options_;
};

Preferences usual_preferences(Device& device, const System& system, const RunParams& params,
                              const EngineOptions& options) {
  return {.tiles = choose_tiles(device, options.pair_kernel),
          .shorter_cutoff = gains_from_shorter_cutoff(device, system, params, options),
          .far_entries = gains_from_far_entries(device) && !device.is_reproducible()};
}

}  // namespace

bool gains_from_shorter_cutoff(Device& device, const System& system, const RunParams& params,
                               const EngineOptions& options) {
  // The CPU has a fast body for two cut-offs only if LJ is not switched.
  const bool suits =
      device.is_cpu() ? params.nonbonded.lj_modifier <= LjModifier::potential_shift : device.properties().is_gpu;
  if (options.keeps_cutoff || !suits) return false;
  const int domains = options.decomposition.ranks != nullptr ? options.decomposition.ranks->size() : 1;
  return system.atom_count() / domains >= atoms_to_fill_a_compute_unit * own_compute_units(device) &&
         !choose_tiles(device, options.pair_kernel);
}

Preferences choose_preferences(Device& device, const System& system, const RunParams& params, const State& state,
                               const EngineOptions& options) {
  // A few percent of a shorter run would not repay the trials.
  constexpr std::int64_t fewest_steps = 100'000;
  Preferences preferences = usual_preferences(device, system, params, options);
  const DeviceProperties& properties = device.properties();
  const bool is_long = params.step_count < 0 || params.step_count >= fewest_steps;
  // Replicas must agree on their mesh, and on a CPU runtime the other kernels would take many seconds to build.
  const bool may_try = properties.sharers == 1 && options.times_choices && !options.mesh_sample;
  if (!is_long || !may_try || device.is_reproducible() || !(properties.is_gpu || device.is_cpu())) return preferences;

  const SpeedTrials trials(device, system, params, state, options);
  const std::string verdicts = remembered(device, text("{} on {} units", trials.question(), properties.compute_units),
                                          [&] { return trials.try_changes(preferences); });
  const std::vector<Change> changes = trials.changes();
  for (std::size_t k = 0; k < std::min(verdicts.size(), changes.size()); ++k) {
    if (verdicts[k] == '1') changes[k](preferences);
  }
  return preferences;
}

}  // namespace octomd
