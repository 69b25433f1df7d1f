#include "engine/choices.h"

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "engine/preferences.h"

namespace octomd {
namespace {

/// In a replay's choices, these stand among the widened molecule types, once for each enlargement.
constexpr double enlarged_room = -1, enlarged_regions = -2;

}  // namespace

Choices::Choices(Device& device, const System& system, const RunParams& params, const State& state,
                 const EngineOptions& options)
    : system_(&system) {
  const Peers all(device, options.decomposition.ranks);
  Preferences preferences;
  if (all.is_first()) preferences = choose_preferences(device, system, params, state, options);
  all.agree(preferences);
  const State& sample = options.mesh_sample ? *options.mesh_sample : state;
  if (all.is_first()) tuning_ = tune_forces(device, system, params, sample, options.tune_pme, preferences);
  agree_on(tuning_.mesh.settings, all);
  tuner_.emplace(device, all.size(), system, params, tuning_, preferences, options.list_interval, state);
  if (all.is_first()) tuning_.list = tuner_->choose();
  all.agree(tuning_.list);
}

bool Choices::may_cure(int trouble) {
  return trouble == trouble_box_too_small || trouble == trouble_list_outrun || trouble == trouble_exclusion_stretched ||
         trouble == trouble_domain_full || trouble == trouble_left_region;
}

bool Choices::cure(const Status& status, Stepper& stepper, std::int64_t step) {
  if (status.trouble == trouble_exclusion_stretched) {
    stepper.widen(stepper.forces().long_molecules().type_of(status.atom));
    return true;
  }
  if (is_lack_of_room(status.trouble)) {
    stepper.domain().enlarge(status.trouble);
    stepper.lay_out();
    return true;
  }
  const double radius = list().outer_radius;
  if (status.trouble == trouble_list_outrun) tuner().note_outrun(status, list());
  choose_list(stepper, step, status.trouble == trouble_box_too_small ? radius : HUGE_VAL);
  return status.trouble == trouble_list_outrun || list().outer_radius < radius;
}

void Choices::choose_list(Stepper& stepper, std::int64_t step, double failed_radius) {
  tuner().measure_box(stepper.domain().read_box(), failed_radius);
  ListSettings chosen;
  if (stepper.peers().is_first()) chosen = tuner().choose();
  stepper.peers().agree(chosen);
  if (chosen == list()) return;
  if (describe_list(chosen) != describe_list(list())) {
    ++list_changes_;
    last_list_change_ = step;
  }
  stepper.set_list(tuning_.list = chosen);
}

std::vector<double> Choices::save(const Stepper& stepper) const {
  std::vector<double> values = tuner_->save();
  std::ranges::copy(stepper.forces().long_molecules().widened(), std::back_inserter(values));
  const auto [room, regions] = stepper.domain().enlargements();
  values.insert(values.end(), room, enlarged_room);
  values.insert(values.end(), regions, enlarged_regions);
  return values;
}

bool Choices::load(std::span<const double> values, Stepper& stepper) {
  if (!tuner().load(values)) return false;
  stepper.domain().set_enlargements({static_cast<int>(std::ranges::count(values, enlarged_room)),
                                     static_cast<int>(std::ranges::count(values, enlarged_regions))});
  tuning_.list = tuner().choose();
  stepper.peers().agree(tuning_.list);
  stepper.set_list(tuning_.list);
  for (const double type : values) {
    if (type == enlarged_room || type == enlarged_regions) continue;
    if (!(type >= 0) || type >= static_cast<double>(system_->molecule_types.size())) return false;
    stepper.widen(static_cast<int>(type));
  }
  return true;
}

std::vector<std::string> Choices::describe_changes() const {
  if (list_changes_ == 0) return {};
  std::vector<std::string> lines = describe_list(list());
  lines.insert(lines.begin(), text("Changes of the pair lists, to follow the atoms: {}. The last was at step {}:",
                                   list_changes_, last_list_change_));
  return lines;
}

}  // namespace octomd
