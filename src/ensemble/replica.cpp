#include "ensemble/replica.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <memory>
#include <string_view>
#include <utility>

#include "engine/preferences.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

/// Calls `visit` on all that moves with the atoms. The kinetic tensors are measured anew.
template <typename AnyState, typename Visit>
void visit_moving_parts(AnyState& state, Visit visit) {
  auto& coupling = state.coupling;
  [&](auto&... parts) { (visit(parts), ...); }(state.box, state.positions, state.velocities,
                                               coupling.thermostat_integral, coupling.nose_hoover_xi,
                                               coupling.nose_hoover_velocity, coupling.barostat_integral,
                                               coupling.box_velocity, coupling.box_shape, coupling.previous_pressure);
}

template <typename T>
concept Resizable = requires(T values) { values.resize(0); };

std::string pack(const State& state) {
  std::string bytes;
  const auto put = [&](const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); };
  visit_moving_parts(state, [&]<typename Part>(const Part& part) {
    if constexpr (Resizable<Part>) {
      const std::size_t count = part.size();
      put(&count, sizeof count);
      put(part.data(), std::span(part).size_bytes());
    } else {
      put(&part, sizeof part);
    }
  });
  for (const auto& [name, entry] : state.modules) {
    if (entry.owner != ModuleState::Owner::atoms) continue;
    const std::array sizes{name.size(), entry.values.size()};
    put(sizes.data(), sizeof sizes);
    put(name.data(), name.size());
    put(entry.values.data(), std::span(entry.values).size_bytes());
  }
  return bytes;
}

State unpack(std::string_view bytes) {
  State state;
  const auto get = [&](void* data, std::size_t size) {
    bytes.remove_prefix(bytes.copy(static_cast<char*>(data), size));
  };
  visit_moving_parts(state, [&]<typename Part>(Part& part) {
    if constexpr (Resizable<Part>) {
      std::size_t count = 0;
      get(&count, sizeof count);
      part.resize(count);
      get(part.data(), std::span(part).size_bytes());
    } else {
      get(&part, sizeof part);
    }
  });
  while (!bytes.empty()) {
    std::array<std::size_t, 2> sizes{};
    get(sizes.data(), sizeof sizes);
    std::string name(sizes[0], '\0');
    get(name.data(), name.size());
    ModuleState& entry = state.modules[name] = {std::vector<double>(sizes[1]), ModuleState::Owner::atoms};
    get(entry.values.data(), std::span(entry.values).size_bytes());
  }
  return state;
}

std::int64_t next_serial() {
  static std::atomic<std::int64_t> count = 0;
  return ++count;
}

Trials make_trials(Ensemble& ensemble, const System& system, const RunParams& params, const State& state,
                   ExchangeOptions options, bool has_bias) {
  Ladder ladder = make_ladder(ensemble, system, params, state, options.interval, has_bias);
  if (options.seed == -1) options.seed = ensemble.concatenate(std::vector{params.seed}).front();
  return {std::move(ladder), options, ensemble.index()};
}

}  // namespace

Replica::Replica(Ensemble& ensemble, Device& device, const System& system, const RunParams& params, const State& state,
                 ExchangeOptions options, EngineOptions engine, BiasEnergy bias)
    : options_(options),
      serials_(ensemble.concatenate(std::vector{next_serial()})),
      index_(ensemble.index()),
      trials_(make_trials(ensemble, system, params, state, options, bias != nullptr)),
      params_(params),
      engine_(std::move(engine)) {
  agree_on_mesh(ensemble, device, system, state);
  if (!trials_.ladder().differences.empty()) {
    cross_energy_.emplace(device, system, params_, state, engine_.pair_kernel, std::move(bias));
  } else if (trials_.ladder().in_lambda) {
    reach_all_lambda_states();
  }
}

void Replica::agree_on_mesh(Ensemble& ensemble, Device& device, const System& system, const State& state) {
  // grompp fits each grid to its box. With one grid for all, the grid's error is the same function in each replica.
  for (const auto& grid : ensemble.concatenate(std::vector{params_.pme.grid})) {
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
      params_.pme.grid[axis] = std::max(params_.pme.grid[axis], grid[axis]);
    }
  }
  // The hottest replica has the largest box, and so the coarsest grid.
  const bool is_last = index_ == ensemble.count() - 1;
  const std::string bytes = is_last ? pack(engine_.origin ? *engine_.origin : state) : "";
  engine_.mesh_sample = std::make_shared<const State>(unpack(ensemble.concatenate_bytes(bytes)));
  const int gains = static_cast<int>(gains_from_shorter_cutoff(device, system, params_, engine_));
  engine_.keeps_cutoff = std::ranges::count(ensemble.concatenate(std::vector{gains}), 0) > 0;
}

void Replica::reach_all_lambda_states() {
  if (!params_.free_energy || params_.free_energy->neighbours < 0) return;
  FreeEnergyParams& settings = *params_.free_energy;
  for (int other = 0; const Rung& rung : trials_.ladder().rungs) {
    if (trials_.tries_neighbours() && std::abs(other++ - index_) > 1) continue;
    settings.neighbours = std::max(settings.neighbours, std::abs(rung.lambda_state - settings.initial_state));
  }
}

bool Replica::meet_again(Ensemble& ensemble, const Replica* own, std::int64_t step, ExchangeOptions options) {
  const bool is_same = own != nullptr && own->options_ == options;
  const auto serials = ensemble.concatenate(std::vector<std::int64_t>{is_same ? own->serials_[own->index_] : 0});
  const auto steps = ensemble.concatenate(std::vector{step});
  return is_same && serials == own->serials_ && std::ranges::count(steps, step) == ensemble.count();
}

std::int64_t Replica::next_attempt(std::int64_t step) const {
  return std::max<std::int64_t>((step + options_.interval - 1) / options_.interval, 1) * options_.interval + 1;
}

FrameFields Replica::needs(StepPlace place) const {
  return {.energies = !cross_energy_ && is_due(place.step, options_.interval)};
}

void Replica::report(const Frame& frame) {
  frame_ = {.place = frame.place, .time = frame.time, .box = frame.box, .energies = frame.energies};
}

Offers Replica::gather_offers(Ensemble& ensemble) const {
  std::vector<double> own;
  for (const Rung& rung : trials_.ladder().rungs) {
    const double* difference = frame_.energy(foreign_energy_name(rung.lambda_state));
    const bool is_foreign = trials_.ladder().in_lambda && difference != nullptr;
    own.push_back(*frame_.energy("Potential") + (is_foreign ? *difference : 0));
  }
  own.push_back(volume(frame_.box));

  const std::vector<double> all = ensemble.concatenate(own);
  Offers offers;
  for (auto start = all.begin(); start != all.end(); start += std::ssize(own)) {
    offers.energies.emplace_back(start, start + ensemble.count());
    offers.volumes.push_back(start[ensemble.count()]);
  }
  return offers;
}

Offers Replica::gather_cross_offers(Ensemble& ensemble, CrossEnergy& energy, std::int64_t step,
                                    const State* own) const {
  const int count = ensemble.count();
  std::vector<double> mine(count + 1);  // This potential for each replica's atoms, and then this replica's volume.
  if (own != nullptr) {
    const std::string bytes = pack(*own);
    const auto visit = [&](int to, int from) { mine[from] = energy(step, unpack(ensemble.pass(bytes, to, from))); };
    if (!trials_.tries_neighbours()) {
      for (int shift = 1; shift < count; ++shift) visit((index_ + shift) % count, (index_ + count - shift) % count);
    } else if (const auto partner = trials_.partner(step)) {
      visit(*partner, *partner);
    }
    mine[index_] = energy(step, *own);
    mine[count] = volume(own->box);
  }

  const std::vector<double> all = ensemble.concatenate(mine);
  Offers offers{.energies = std::vector<std::vector<double>>(count)};
  for (auto start = all.begin(); start != all.end(); start += std::ssize(mine)) {
    for (int atoms = 0; atoms < count; ++atoms) offers.energies[atoms].push_back(start[atoms]);
    offers.volumes.push_back(start[count]);
  }
  return offers;
}

std::string Replica::attempt(Ensemble& ensemble, Simulation& simulation) {
  const std::int64_t step = simulation.step() - 1;
  std::optional<State> own;
  if (cross_energy_ && (!trials_.tries_neighbours() || trials_.partner(step))) own = simulation.state();
  const Offers offers = cross_energy_ ? gather_cross_offers(ensemble, *cross_energy_, step, own ? &*own : nullptr)
                                      : gather_offers(ensemble);
  const auto [sources, lines] = trials_.attempt(step, params_.time_at(step), offers);
  const int from = sources[index_];
  if (from == index_) return lines;

  const auto to = static_cast<int>(std::ranges::find(sources, index_) - sources.begin());
  State state = unpack(ensemble.pass(pack(own ? *own : simulation.state()), to, from));
  const std::vector<Rung>& rungs = trials_.ladder().rungs;
  const auto factor = static_cast<float>(std::sqrt(rungs[index_].temperature / rungs[from].temperature));
  for (Vec3f& velocity : state.velocities) velocity = velocity * factor;
  simulation.replace_atoms(std::move(state));
  return lines;
}

}  // namespace octomd
