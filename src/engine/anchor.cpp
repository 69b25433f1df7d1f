#include "engine/anchor.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <string_view>

#include "base/version.h"
#include "engine/schedule.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

/// A replay shows up any other change of the input, but takes the charges and masses from the record.
std::int64_t fingerprint_of(const System& system, const RunParams& params) {
  std::size_t hash = std::hash<std::string_view>()(version());
  const auto mix = [&](double value) { hash = 31 * hash + std::hash<double>()(value); };
  mix(at_initial_lambda(params, LambdaKind::mass, 0, 1));
  system.for_each_atom([&](const Atom& atom, AtomId) {
    for (const double value : {atom.a.mass, atom.b.mass, atom.a.charge, atom.b.charge}) mix(value);
  });
  return static_cast<std::int64_t>(hash);
}

std::optional<ListSettings> list_from(const std::vector<double>& values, ListSettings list) {
  if (values.empty()) return list;
  const auto is_within = [&](int index, double low, double high) {
    return values[index] >= low && values[index] <= high;
  };
  constexpr int most = std::numeric_limits<int>::max();
  if (values.size() != 5 || !is_within(0, 0, list.outer_radius) || !is_within(1, 0, values[0]) ||
      !is_within(2, 1, most) || !is_within(3, 0, most) || !is_within(4, 1, Schedule::longest_batch)) {
    return std::nullopt;
  }
  list.outer_radius = values[0];
  list.inner_radius = values[1];
  list.search_interval = static_cast<int>(values[2]);
  list.prune_interval = static_cast<int>(values[3]);
  list.prune_parts = static_cast<int>(values[4]);
  return list;
}

}  // namespace

ReplayCodec::ReplayCodec(const System& system, const RunParams& params, const ListSettings& first_list)
    : fingerprint_(fingerprint_of(system, params)), first_list_(first_list) {}

std::shared_ptr<const Replay> ReplayCodec::encode(const Snapshot& snapshot, std::int64_t step, bool is_first_step,
                                                  const ListSettings& list) const {
  auto replay = std::make_shared<Replay>(Replay{fingerprint_, step, is_first_step, {}, snapshot.read()});
  if (list.outer_radius < first_list_.outer_radius) {
    replay->shorter_list = {list.outer_radius, list.inner_radius, 1.0 * list.search_interval, 1.0 * list.prune_interval,
                            1.0 * list.prune_parts};
  }
  return replay;
}

std::optional<ListSettings> ReplayCodec::decode(const State& state, Anchor& anchor, const Domain& domain) const {
  const Replay* replay = state.replay.get();
  if (replay == nullptr || replay->fingerprint != fingerprint_) return std::nullopt;
  const std::optional<ListSettings> list = list_from(replay->shorter_list, first_list_);
  if (!list || replay->step > state.step || replay->step < state.step - Schedule::anchor_period(*list) ||
      !anchor.snapshot.write(replay->buffers)) {
    return std::nullopt;
  }
  anchor.step = replay->step;
  anchor.snapshot.restore();
  const auto is_slot = [&](int slot) { return slot >= 0 && slot < domain.slot_count(); };
  return std::ranges::all_of(domain.device().read(domain.slot_of_atom), is_slot) ? list : std::nullopt;
}

}  // namespace octomd
