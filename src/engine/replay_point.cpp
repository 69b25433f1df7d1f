#include "engine/replay_point.h"

#include <algorithm>
#include <functional>
#include <string_view>

#include "base/version.h"
#include "model/perturbation.h"

namespace octomd {

bool ReplayPoint::load(const Replay& replay, const Domain& domain) {
  if (!snapshot.write(replay.buffers)) return false;
  step = replay.step;
  choices = replay.choices;
  snapshot.restore();
  return std::ranges::all_of(domain.device().read(domain.slot_of_place),
                             [&](int slot) { return slot >= 0 && slot < domain.slot_count(); });
}

// A replay shows up any other change of the input, but takes the charges and masses from the record.
std::int64_t replay_fingerprint(const System& system, const RunParams& params) {
  std::size_t hash = std::hash<std::string_view>()(version());
  const auto mix = [&](double value) { hash = 31 * hash + std::hash<double>()(value); };
  mix(at_initial_lambda(params, LambdaKind::mass, 0, 1));
  system.for_each_atom([&](const Atom& atom, AtomId) {
    for (const double value : {atom.a.mass, atom.b.mass, atom.a.charge, atom.b.charge}) mix(value);
  });
  return static_cast<std::int64_t>(hash);
}

}  // namespace octomd
