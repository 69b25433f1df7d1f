// The sums for averaged output. GROMACS keeps a centre for each group, where octomd has one for each member.
#include <array>

#include "forces/pull/layout.h"
#include "formats/cpt_arrays.h"
#include "formats/cpt_histories.h"
#include "formats/cpt_layout.h"

namespace octomd::cpt {
namespace {

/// For each number of the section, the sums that have it. That may be none.
std::vector<std::vector<std::size_t>> pull_sum_places(const PullParams& pull) {
  std::vector<std::vector<std::size_t>> places, of_groups(3 * pull.groups.size());
  std::size_t first = pull_first_sum;
  for (const PullCoordinate& coordinate : pull.coordinates) {
    const bool is_cylinder = coordinate.geometry == PullCoordinate::Geometry::cylinder;
    for (const int entry : {pull_reference_entry, pull_value_entry}) places.push_back({first + entry});
    for (int entry = pull_separation_entries; entry < pull_centre_entries; ++entry) places.push_back({first + entry});
    places.push_back({first + pull_force_entry});
    for (std::size_t axis = 0; axis < 3; ++axis)
      places.emplace_back(is_cylinder ? 1 : 0, first + pull_centre_entries + axis);
    for (std::size_t k = is_cylinder ? 3 : 0; k < 3 * coordinate.groups.size(); ++k) {
      of_groups[std::size_t{3} * coordinate.groups[k / 3] + k % 3].push_back(first + pull_centre_entries + k);
    }
    first += pull_entry_count;
  }
  places.insert(places.end(), of_groups.begin(), of_groups.end());
  return places;
}

}  // namespace

std::uint32_t pull_sum_bits(const State& state) {
  const auto entry = state.modules.find(PullParams::sums_name);
  if (entry == state.modules.end()) return 0;
  return entry->second.values[pull_position_steps] + entry->second.values[pull_force_steps] > 0 ? 0xf : 0;
}

void write_pull_sums(const State& state, const RunParams& params, XdrWriter& out) {
  const PullParams& pull = *params.modules.find<PullParams>();
  const std::vector<double>& sums = state.modules.at(PullParams::sums_name).values;
  for (const std::size_t count : {pull.coordinates.size(), pull.groups.size()})
    out.int32(static_cast<std::int32_t>(count));
  for (const int kind : {pull_position_steps, pull_force_steps}) out.int32(static_cast<std::int32_t>(sums[kind]));
  for (const auto& places : pull_sum_places(pull))
    write_array(out, ElementType::float64, std::array{places.empty() ? 0 : sums[places[0]]});
}

void read_pull_sums(XdrReader& in, const RunParams& params, State& state) {
  const auto* pull = params.modules.find<PullParams>();
  if (pull == nullptr || !pull->has_averages() || in.uint32() != pull->coordinates.size() ||
      in.uint32() != pull->groups.size()) {
    in.fail("it has averages of other pull coordinates than the input's");
  }
  std::vector<double> sums(pull_first_sum + pull->reading_count());
  for (const int kind : {pull_position_steps, pull_force_steps}) sums[kind] = in.uint32();
  for (const auto& places : pull_sum_places(*pull)) {
    const double value = read_array(in, 1).front();
    for (const std::size_t place : places) sums[place] = value;
  }
  state.modules[PullParams::sums_name] = {sums};
}

}  // namespace octomd::cpt
