#include "formats/tpr/methods.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.h"
#include "forces/pull/settings.h"
#include "formats/tpr/sampling.h"
#include "formats/value_tree.h"

namespace octomd::tpr {
namespace {

void read_lambda_states(Stream& in, FreeEnergyParams& params) {
  params.initial_state = in.int32();
  params.initial_lambda = in.precise_number();
  params.lambda_per_step = in.precise_number();
  const int state_count = in.count(std::size_t{8} * lambda_kind_count);
  if (state_count == 0) {
    params.separate_derivative[static_cast<int>(LambdaKind::general)] = params.initial_lambda >= 0;
    return;
  }
  for (std::vector<double>& values : params.lambdas) {
    values.resize(state_count);
    for (double& value : values) value = in.precise_number();
    for (bool& separate : params.separate_derivative) separate = in.flag();
  }
}

PullCoordinate read_pull_coordinate(Stream& in, int number) {
  using Potential = PullCoordinate::Potential;
  PullCoordinate coordinate;
  if (!in.has(pull_group_count)) coordinate.groups = in.integers(2);
  const std::string_view type = in.choice("pull-coord-type", {"umbrella", "constraint", "constant-force", "flat-bottom",
                                                              "flat-bottom-high", "external-potential"});
  if (type == "external-potential") {
    coordinate.potential = Potential::external;
    std::string provider = in.has(pull_provider) ? in.name() : "";
    std::ranges::transform(provider, provider.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (provider != "awh") in.refuse(text("pull-coord{}-potential-provider", number), provider);
  }
  if (type == "constraint") coordinate.potential = Potential::constraint;
  if (type == "constant-force") coordinate.potential = Potential::constant_force;
  if (type == "flat-bottom") coordinate.potential = Potential::flat_bottom;
  if (type == "flat-bottom-high") coordinate.potential = Potential::flat_bottom_high;

  using Geometry = PullCoordinate::Geometry;
  coordinate.geometry =
      static_cast<Geometry>(in.index(static_cast<int>(Geometry::transformation) + 1, "pull-coord-geometry"));
  if (in.has(pull_group_count)) {
    coordinate.groups = in.integers(in.int32());
  } else if (coordinate.geometry == Geometry::direction_relative) {
    for (const int group : in.integers(2)) coordinate.groups.push_back(group);
  }
  for (bool& axis : coordinate.axes) axis = in.int32() != 0;
  if (in.has(pull_expression)) coordinate.expression = in.name();
  coordinate.origin = in.number_triple();
  coordinate.direction = in.number_triple();
  in.flag();  // pull-coord-start, which grompp has applied.
  coordinate.initial = in.number();
  coordinate.rate = in.number();
  coordinate.k_a = in.number();
  coordinate.k_b = in.number();
  return coordinate;
}

}  // namespace

std::optional<FreeEnergyParams> read_free_energy(Stream& in, ModuleList& modules) {
  const std::string_view mode = in.choice("free-energy", {"no", "yes", "static", "slow-growth", "expanded"});
  FreeEnergyParams params;
  read_lambda_states(in, params);
  SoftCore& core = params.soft_core;
  core.alpha = in.number();
  core.power = in.int32();
  const double radial_power = in.number();
  core.sigma = in.number();
  core.coulomb = in.flag();
  params.output_interval = in.interval();
  params.separate_file = in.choice("separate-dhdl-file", {"yes", "no"}) == "yes";
  params.print_derivatives = in.choice("dhdl-derivatives", {"yes", "no"}) == "yes";
  params.histogram_size = in.int32();
  params.histogram_spacing = in.precise_number();
  const std::string_view energy = in.choice("dhdl-print-energy", {"no", "total", "potential", "total"});
  if (energy == "total") params.printed_energy = FreeEnergyParams::PrintedEnergy::total;
  if (energy == "potential") params.printed_energy = FreeEnergyParams::PrintedEnergy::potential;
  if (in.has(gapsys)) {
    core.function = static_cast<SoftCore::Function>(in.index(2, "sc-function"));
    core.gapsys_lj_scale = in.number();
    core.gapsys_coulomb_scale = in.number();
    core.gapsys_sigma = in.number();
  }
  params.neighbours = in.int32();

  if (mode != "no" && radial_power != 6) in.refuse("sc-r-power", text("{}", radial_power));
  read_expanded_ensemble(in, params, modules);
  if (mode != "no") return params;
  if (!params.moves) return std::nullopt;
  // Simulated tempering alone stays with the A state of the topology.
  params.separate_derivative = {};
  for (std::vector<double>& values : params.lambdas) std::ranges::fill(values, 0);
  return params;
}

void read_pull(Stream& in, ModuleList& modules) {
  if (!in.flag()) {
    in.idle_word("pull", "false");
    return;
  }
  PullParams pull;
  pull.groups.resize(in.count(12));
  pull.coordinates.resize(in.count(64));
  pull.cylinder_radius = in.number();
  pull.constraint_tolerance = in.number();
  pull.print_centres = in.flag();
  if (!in.has(one_centre_flag)) in.flag();
  pull.print_reference = in.flag();
  pull.print_components = in.flag();
  pull.position_interval = in.interval();
  pull.force_interval = in.interval();
  if (in.has(pull_previous_centre)) pull.follows_previous_centre = in.flag();
  for (PullGroup& group : pull.groups) {
    group.atoms = in.integers(in.int32());
    group.weights = in.numbers(in.int32());
    group.reference_atom = in.int32();
  }
  int number = 0;
  for (PullCoordinate& coordinate : pull.coordinates) coordinate = read_pull_coordinate(in, ++number);
  if (in.has(pull_averages)) {
    pull.averages_positions = in.flag() && pull.position_interval > 0;
    pull.averages_forces = in.flag() && pull.force_interval > 0;
  }
  if (!pull.coordinates.empty()) modules.add(std::move(pull));
}

void refuse_rotation(Stream& in) {
  if (!in.flag()) return;
  in.refuse("rotation", "yes");
  const int group_count = in.count(1);
  in.skip_fields("ii");
  for (int group = 0; group < group_count; ++group) {
    in.skip_fields("ii");
    in.skip(in.int32(), 4 + 3 * in.real_size());
    in.skip_fields("rrrrrrrrrrriir");
  }
}

void refuse_ion_swapping(Stream& in) {
  const std::string_view axis = in.choice("swapcoords", {"no", "X", "Y", "Z"});
  if (axis == "no") return;
  if (!in.has(several_ion_types)) in.refuse_at_once("swapcoords");
  in.refuse("swapcoords", axis);
  for (int count = in.count(1); count > 0; --count) {
    in.name();
    in.skip(in.int32(), 4);
    in.skip_fields("ii");
  }
  in.skip_fields("bbiirrrrrrrrr");
}

void refuse_quantum_mechanics(Stream& in) {
  const bool is_on = in.flag();
  in.skip_fields("ir");
  const int group_count = in.int32();
  if (!is_on) return;
  in.refuse("QMMM", "yes");
  in.skip(group_count, std::size_t{9} * 4 + in.small_size(1) + 2 * in.real_size());
}

std::array<ElectricField, 3> read_field_series(Stream& in) {
  std::array<ElectricField, 3> fields;
  for (ElectricField& field : fields) {
    const int space_terms = in.int32(), time_terms = in.int32();
    // Each list of values is followed by one of phases, which never had an effect.
    const std::vector<double> space = in.numbers(std::int64_t{2} * space_terms);
    std::vector<double> time = in.numbers(std::int64_t{2} * time_terms);
    if (space_terms > 1 || time_terms > 3) in.refuse("an electric field with several terms");
    time.resize(time_terms == 3 ? 3 : std::min(time_terms, 1));
    time.resize(3);
    if (space_terms > 0) field = {space[0], time[0], time[1], time[2]};
  }
  return fields;
}

std::array<ElectricField, 3> read_modules(Stream& in) {
  ValueTree settings(in);
  if (in.has(module_data)) ValueTree{in};  // What the active modules prepared; they are all refused.

  constexpr std::string_view forces = "/applied-forces/";
  constexpr std::string_view active = "/active";
  for (const auto& [path, values] : settings.numbers) {
    if (values.back() == 0 || !path.starts_with(forces) || !path.substr(forces.size()).ends_with(active)) continue;
    in.refuse(path.substr(forces.size(), path.size() - forces.size() - active.size()) + "-active", "yes");
  }
  for (const auto& [path, value] : settings.words) {
    if (path.ends_with("/fmm/backend") && value != "inactive") in.refuse("fmm-backend", value);
  }

  std::array<ElectricField, 3> fields;
  for (int axis = 0; axis < 3; ++axis) {
    const auto value = [&](std::string_view key) {
      const std::vector<double>& values = settings.numbers[text("{}electric-field/{}/{}", forces, "xyz"[axis], key)];
      return values.empty() ? 0 : in.finite(values.back());
    };
    fields[axis] = {value("E0"), value("omega"), value("t0"), value("sigma")};
  }
  return fields;
}

}  // namespace octomd::tpr
