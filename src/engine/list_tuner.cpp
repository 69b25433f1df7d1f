#include "engine/list_tuner.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "device/sharers.h"
#include "model/check.h"
#include "pairs/effective_density.h"
#include "pairs/potential.h"

namespace octomd {
namespace {

Excursion excursion_of(Displacement displacement, int steps) {
  const double distance = std::bit_cast<float>(displacement.distance);
  // An atom at rest has outrun a list by rounding alone, and must still lengthen it.
  return {std::bit_cast<float>(displacement.reach) - distance, std::max(distance / std::max(steps, 1), 1e-9)};
}

/// A bound on how fast the deformation shortens any distance, relative to it.
double strain_rate(const Deformation& deformation) {
  double rate = 0;
  for (int axis = 0; axis < 3; ++axis) rate += length(deformation.rates[axis]) / deformation.first_box[axis][axis];
  return rate;
}

/// Whether the velocities foretell where all atoms will be, relative to the box, in a few steps.
bool is_foreseeable(const System& system, const RunParams& params) {
  constexpr int least_steps_to_forget = 25;
  const double friction = friction_time(params);
  return !system.has_virtual_sites() && !params.deformation &&
         (friction == 0 || friction >= least_steps_to_forget * params.time_step);
}

double foresight_for(const Device& device, int ranks, const System& system, const RunParams& params) {
  // A part serves from one or two steps later on. Any further, and the forces would matter, which a forecast leaves
  // out.
  constexpr int steps = 2;
  const bool pays = schedules_for_latency(device, system.atom_count(), ranks);
  return pays && is_foreseeable(system, params) ? steps * params.time_step : 0;
}

Excursions excursions_of(const Status& status, const ListSettings& list) {
  const int age = status.list_age;
  return {excursion_of(status.outer, age),
          excursion_of(status.inner, list.prune_interval > 0 ? std::min(age, list.watch_interval()) : age)};
}

}  // namespace

ListTuner::ListTuner(const Device& device, int ranks, const System& system, const RunParams& params,
                     const Tuning& tuning, const Preferences& preferences, std::optional<int> search_interval,
                     const State& state)
    : system_(&system),
      params_(&params),
      splitting_(tuning.mesh.settings.splitting),
      search_interval_(search_interval),
      problem_{.atom_count = system.atom_count(),
               .compute_units = own_compute_units(device),
               .ranks = ranks,
               .tiles = preferences.tiles,
               .on_cpu = device.is_cpu(),
               .lj_excess = pair_cutoff(params.nonbonded) - coulomb_cutoff(params.nonbonded, splitting_),
               .far_radius = tuning.far.radius,
               .list_cost = preferences.list_cost,
               .foresight = preferences.tiles ? 0 : foresight_for(device, ranks, system, params)},
      memory_{.temperature = expected_temperature(system, params, state)} {
  const PairListParams& asked = params.pair_list;
  if (asked.energy_tolerance <= 0 && search_interval && *search_interval > asked.interval) {
    throw Error(
        ErrorKind::usage,
        text("the list cannot last {} steps: the input fixes rlist for nstlist = {}", *search_interval, asked.interval),
        "set verlet-buffer-tolerance in the .mdp file, or drop -nstlist");
  }
  // Each Monte Carlo move is followed by a search anyway.
  const int moves = params.barostat.kind == BarostatKind::monte_carlo ? params.barostat.interval : 0;
  if (!search_interval && asked.energy_tolerance > 0 && moves >= 10 && moves <= 50) search_interval_ = moves;
  measure_box(state.box);
  measure_density(state);
}

void ListTuner::measure_box(const Box& box, double failed_radius) {
  // A barostat needs room to shrink the box.
  const double margin = params_->changes_box() ? 0.9 : 0.999;
  memory_.longest_radius = margin * std::min(longest_list_radius(box, params_->periodic_z), failed_radius);
}

void ListTuner::measure_density(const State& state) {
  memory_.density = effective_density(state, pair_cutoff(params_->nonbonded));
}

ListSettings ListTuner::choose() {
  ListProblem problem = problem_;
  problem.density = memory_.density;
  problem.longest_radius = memory_.longest_radius;
  problem.seen = memory_.seen;
  if (params_->deformation) problem.strain_per_step = strain_rate(*params_->deformation) * params_->time_step;
  const PairListParams& asked = params_->pair_list;
  if (asked.energy_tolerance <= 0) return fixed_list(asked.radius, search_interval_.value_or(asked.interval), problem);
  return cheapest_list(buffers().outer, buffers().inner, problem, search_interval_);
}

const ListTuner::Buffers& ListTuner::buffers() {
  const double temperature = memory_.temperature, density = memory_.density;
  if (buffers_ && buffers_->temperature == temperature && buffers_->density == density) return *buffers_;
  // The estimate is generous for clusters and long lifetimes, but close for short-lived rows. GROMACS's lists therefore
  // drift far less than the tolerance allows, users rely on that, and rows need this share of it to do as well.
  constexpr double inner_share = 0.015;
  RunParams inner = *params_;
  inner.pair_list.energy_tolerance *= inner_share;
  // Missed LJ pairs all attract, so where they set the buffer, as in Martini, no errors cancel and the estimate is
  // close for clusters too. The pressure measures just those pairs, and these shares keep the drift below GROMACS's.
  constexpr double inner_pressure_share = 0.005, outer_pressure_share = 0.05;
  inner.pair_list.pressure_tolerance *= inner_pressure_share;
  RunParams outer = *params_;
  outer.pair_list.pressure_tolerance *= outer_pressure_share;
  return buffers_.emplace(Buffers{temperature, density,
                                  BufferEstimator(*system_, outer, splitting_, temperature, density),
                                  BufferEstimator(*system_, inner, splitting_, temperature, density)});
}

double ListTuner::temperature_of(const Status& status) const {
  const double temperature = kinetic_temperature(*system_, *params_, 1.0 * status.notes.kinetic * problem_.atom_count);
  return std::isfinite(temperature) ? temperature : 0;
}

void ListTuner::start_over() { memory_.list_entries = memory_.calm_reviews = memory_.recent_temperature = 0; }

void ListTuner::note_outrun(const Status& status, const ListSettings& list) {
  memory_.seen = memory_.seen.with(excursions_of(status, list));
  start_over();
}

bool ListTuner::note_overheating(const Status& status) {
  const double temperature = temperature_of(status);
  if (params_->pair_list.energy_tolerance <= 0 || temperature <= 2 * memory_.temperature) return false;
  memory_.temperature = temperature;
  start_over();
  return true;
}

ListTuner::Verdict ListTuner::review(const Status& status) {
  Memory& memory = memory_;
  const bool is_estimated = params_->pair_list.energy_tolerance > 0;
  const double temperature = temperature_of(status);
  const double entries = status.notes.list_entries;
  if (memory.list_entries == 0) memory.list_entries = entries;
  const bool is_hotter = temperature > temperature_fluctuation * memory.temperature;
  const bool has_new_density = entries > 2 * memory.list_entries + 1 || memory.list_entries > 2 * entries + 1;
  if (is_estimated && (is_hotter || has_new_density)) {
    memory.temperature = std::max(memory.temperature, 1.1 * temperature);
    start_over();
    return has_new_density ? Verdict::measure_density : Verdict::choose_again;
  }

  memory.recent_temperature = std::max({memory.recent_temperature, temperature, 1.0});
  if (++memory.calm_reviews < memory.patience) return Verdict::keep;

  const double expected = std::max(memory.recent_temperature, highest_reference_temperature(*params_));
  const bool is_cooler = is_estimated && temperature_fluctuation * expected < memory.temperature;
  const bool was_outrun = memory.seen.outer.per_step > 0;
  if (is_cooler) memory.temperature = expected;
  // Even in a calm liquid, an atom outruns the list now and then. If it is no such rare event, it soon happens again.
  memory.seen = {};
  start_over();
  // Each choice stalls the device, and one that is too hopeful costs a batch.
  const bool relaxes = is_cooler || was_outrun;
  memory.patience = std::clamp(memory.patience * (relaxes ? 4 : 0.5), least_patience, most_patience);
  return relaxes ? Verdict::choose_again : Verdict::keep;
}

std::vector<double> ListTuner::save() const {
  const auto values = std::bit_cast<std::array<double, sizeof(Memory) / sizeof(double)>>(memory_);
  return {values.begin(), values.end()};
}

bool ListTuner::load(std::span<const double>& values) {
  std::array<double, sizeof(Memory) / sizeof(double)> own{};
  if (values.size() < own.size()) return false;
  std::copy_n(values.begin(), own.size(), own.begin());
  values = values.subspan(own.size());
  const auto memory = std::bit_cast<Memory>(own);
  if (!std::ranges::all_of(own, [](double value) { return std::isfinite(value); }) || memory.temperature <= 0 ||
      memory.density <= 0) {
    return false;
  }
  memory_ = memory;
  return true;
}

}  // namespace octomd
