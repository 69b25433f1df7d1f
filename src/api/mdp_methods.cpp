#include "api/mdp_methods.h"

#include <algorithm>

#include "model/require.h"

namespace octomd {
namespace {

Vec3 take_vector(Settings& settings, std::string_view key) {
  const std::vector<double> v = settings.numbers(key, 3, false);
  return v.empty() ? Vec3{} : Vec3{v[0], v[1], v[2]};
}

PullCoordinate take_pull_coordinate(Settings& settings, int number) {
  using Geometry = PullCoordinate::Geometry;
  const auto key = [&](const char* name) { return text("pull-coord{}-{}", number, name); };
  PullCoordinate coordinate;
  settings.take_choice(key("type"), {"umbrella", "constant-force", "flat-bottom", "flat-bottom-high"},
                       coordinate.potential);
  settings.take_choice(key("geometry"),
                       {"distance", "direction", "cylinder", "direction-periodic", "direction-relative", "angle",
                        "dihedral", "angle-axis"},
                       coordinate.geometry);
  coordinate.groups = settings.integers(key("groups"));
  require(!coordinate.groups.empty(), "{} is not given", key("groups"));
  if (const std::vector<bool> axes = settings.letters(key("dim")); !axes.empty()) {
    require(axes.size() == 3 && std::ranges::count(axes, true) > 0, "{} needs Y or N three times, and a Y", key("dim"));
    std::ranges::copy(axes, coordinate.axes.begin());
  }
  coordinate.origin = take_vector(settings, key("origin"));
  const Vec3 direction = take_vector(settings, key("vec"));
  const Geometry geometry = coordinate.geometry;
  if (geometry == Geometry::direction || geometry == Geometry::cylinder || geometry == Geometry::direction_periodic ||
      geometry == Geometry::angle_axis) {
    require(length(direction) > 0, "this geometry needs {}", key("vec"));
    coordinate.direction = direction / length(direction);
  }
  settings.take(key("init"), coordinate.initial);
  settings.take(key("rate"), coordinate.rate);
  settings.take(key("k"), coordinate.k_a);
  coordinate.k_b = coordinate.k_a;
  settings.take(key("kB"), coordinate.k_b);
  return coordinate;
}

/// A kind that is not given follows fep-lambdas.
void take_lambdas(Settings& settings, FreeEnergyParams& params) {
  constexpr std::array keys = {"fep-lambdas", "mass-lambdas",   "coul-lambdas",
                               "vdw-lambdas", "bonded-lambdas", "restraint-lambdas"};
  std::size_t count = 0;
  for (std::size_t kind = 0; kind < keys.size(); ++kind) {
    const std::vector<double>& values = params.lambdas[kind] = settings.numbers(keys[kind]);
    if (values.empty()) continue;
    require(count == 0 || values.size() == count, "{} has {} states, but another list {}", keys[kind], values.size(),
            count);
    require(std::ranges::min(values) >= 0 && std::ranges::max(values) <= 1, "{} must be from 0 to 1", keys[kind]);
    params.separate_derivative[kind] = true;
    count = values.size();
  }
  params.lambdas[0].resize(count, std::max(params.initial_lambda, 0.0));
  for (std::vector<double>& values : params.lambdas) {
    if (values.empty()) values = params.lambdas[0];
  }
  if (params.initial_lambda >= 0) params.separate_derivative[0] = true;
}

}  // namespace

MultipleTimeStepping take_multiple_time_stepping(Settings& settings) {
  if (!settings.flag("mts")) return {};
  MultipleTimeStepping stepping{.factor = 2};
  settings.choice("mts-levels", {"2"});
  settings.take("mts-level2-factor", stepping.factor);
  std::vector<std::string> forces = settings.words("mts-level2-forces");
  if (forces.empty()) forces = {"longrange-nonbonded"};
  const auto has = [&](const char* name) { return std::erase(forces, name) > 0; };
  stepping = {stepping.factor, has("longrange-nonbonded"), has("nonbonded"), has("pair"), has("dihedral"), has("angle"),
              has("pull")};
  if (!forces.empty()) require(false, "mts-level2-forces has '{}', which is no kind of force", forces[0]);
  return stepping;
}

void take_annealing(Settings& settings, std::vector<TemperatureGroup>& groups) {
  const std::vector<std::string> modes = settings.words("annealing");
  if (modes.empty() || modes == std::vector<std::string>{"no"}) return;
  const std::vector<int> counts = settings.integers("annealing-npoints");
  const std::vector<double> times = settings.numbers("annealing-time"),
                            temperatures = settings.numbers("annealing-temp");
  require(modes.size() == groups.size() && counts.size() == groups.size(),
          "annealing and annealing-npoints need a value for each of tc-grps");
  const char* mismatch = "annealing-time and annealing-temp need as many values as annealing-npoints adds up to";
  std::ptrdiff_t first = 0;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    require(modes[k] == "no" || modes[k] == "single" || modes[k] == "periodic",
            "annealing is '{}', but must be one of no single periodic", modes[k]);
    require(counts[k] >= (modes[k] == "no" ? 0 : 2), "annealing-npoints is {}, which is too few", counts[k]);
    const std::ptrdiff_t end = first + counts[k];
    require(end <= std::min(std::ssize(times), std::ssize(temperatures)), "{}", mismatch);
    if (modes[k] != "no") {
      groups[k].annealing = {modes[k] == "periodic",
                             {times.begin() + first, times.begin() + end},
                             {temperatures.begin() + first, temperatures.begin() + end}};
    }
    first = end;
  }
  require(first == std::ssize(times) && first == std::ssize(temperatures), "{}", mismatch);
}

PullParams take_pull(Settings& settings, Preparation& preparation) {
  if (!settings.flag("pull")) return {};
  PullParams pull{.groups = {{}}, .position_interval = 50, .force_interval = 50};
  int group_count = 1, coordinate_count = 1;
  settings.take("pull-ngroups", group_count);
  settings.take("pull-ncoords", coordinate_count);
  require(group_count > 0 && coordinate_count > 0, "pull-ngroups and pull-ncoords must be positive");
  preparation.pull_group_names = {""};
  for (int number = 1; number <= group_count; ++number) {
    const std::optional<std::string> name = settings.word(text("pull-group{}-name", number));
    require(name.has_value(), "pull-group{}-name is not given", number);
    preparation.pull_group_names.push_back(name.value_or(""));
    int anchor = 0;
    settings.take_interval(text("pull-group{}-pbcatom", number), anchor);
    pull.groups.push_back(
        {.weights = settings.numbers(text("pull-group{}-weights", number)), .reference_atom = anchor - 1});
  }
  for (int number = 1; number <= coordinate_count; ++number) {
    pull.coordinates.push_back(take_pull_coordinate(settings, number));
    preparation.pull_starts.push_back(settings.flag(text("pull-coord{}-start", number)));
  }
  settings.take("pull-cylinder-r", pull.cylinder_radius);
  settings.take_interval("pull-nstxout", pull.position_interval);
  settings.take_interval("pull-nstfout", pull.force_interval);
  pull.follows_previous_centre = settings.flag("pull-pbc-ref-prev-step-com");
  pull.print_centres = settings.flag("pull-print-com");
  pull.print_reference = settings.flag("pull-print-ref-value");
  pull.print_components = settings.flag("pull-print-components");
  return pull;
}

std::optional<FreeEnergyParams> take_free_energy(Settings& settings) {
  if (!settings.flag("free-energy")) return std::nullopt;
  FreeEnergyParams params{.output_interval = 50};
  settings.take("init-lambda-state", params.initial_state);
  settings.take("init-lambda", params.initial_lambda);
  require((params.initial_state >= 0) != (params.initial_lambda >= 0),
          "free-energy needs either init-lambda or init-lambda-state");
  settings.take("delta-lambda", params.lambda_per_step);
  take_lambdas(settings, params);
  settings.take("calc-lambda-neighbors", params.neighbours);

  SoftCore& core = params.soft_core;
  settings.take_choice("sc-function", {"beutler", "gapsys"}, core.function);
  settings.take("sc-alpha", core.alpha);
  settings.take("sc-power", core.power);
  settings.choice("sc-r-power", {"6"});
  settings.take("sc-sigma", core.sigma);
  // With a single lambda, the charges change while the core is soft.
  core.coulomb = settings.flag("sc-coul") || (params.lambdas[0].empty() && core.alpha > 0);
  settings.take("sc-gapsys-scale-linpoint-lj", core.gapsys_lj_scale);
  settings.take("sc-gapsys-scale-linpoint-q", core.gapsys_coulomb_scale);
  settings.take("sc-gapsys-sigma-lj", core.gapsys_sigma);

  settings.take_interval("nstdhdl", params.output_interval);
  params.print_derivatives = settings.flag("dhdl-derivatives", true);
  params.separate_file = settings.flag("separate-dhdl-file", true);
  settings.take_choice("dhdl-print-energy", {"no", "total", "potential"}, params.printed_energy);
  return params;
}

}  // namespace octomd
