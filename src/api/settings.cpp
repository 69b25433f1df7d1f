#include "api/settings.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iterator>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "model/pme_grid.h"

namespace octomd {
namespace {

/// As for grompp, case does not count and an underscore is a dash.
std::string plain(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name) result += letter == '_' ? '-' : static_cast<char>(std::tolower(letter));
  return result;
}

[[noreturn]] void refuse(std::string_view key, std::string_view value, std::string_view wanted) {
  throw Error(ErrorKind::usage, text("{} is '{}', but must be {}", key, value, wanted));
}

template <typename T>
T parse(std::string_view key, std::string_view value) {
  T number{};
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc() || end != value.data() + value.size() || !std::isfinite(static_cast<double>(number))) {
    refuse(key, value, std::is_integral_v<T> ? "a whole number" : "a number");
  }
  return number;
}

void take_coupling(Settings& settings, RunParams& params) {
  std::vector<TemperatureGroup>& groups = params.thermostat.groups;
  BarostatParams& barostat = params.barostat;
  if (params.thermostat.kind != ThermostatKind::none || std::holds_alternative<StochasticDynamics>(params.method)) {
    const std::vector<double> temperatures = settings.numbers("ref-t", groups.size());
    for (std::size_t k = 0; k < temperatures.size(); ++k) {
      groups[k].temperature = temperatures[k];
      groups[k].annealing = {};
      barostat.ensemble_temperature.reset();
    }
    const std::vector<double> times = settings.numbers("tau-t", groups.size());
    for (std::size_t k = 0; k < times.size(); ++k) groups[k].tau = times[k];
  }
  if (barostat.kind == BarostatKind::none) return;
  settings.take("tau-p", barostat.tau);
  const bool is_isotropic = barostat.geometry == BarostatGeometry::isotropic;
  if (!is_isotropic && barostat.geometry != BarostatGeometry::semi_isotropic) return;
  if (const std::vector<double> p = settings.numbers("ref-p", is_isotropic ? 1 : 2); !p.empty()) {
    barostat.pressure = {{{p.front(), 0, 0}, {0, p.front(), 0}, {0, 0, p.back()}}};
  }
}

}  // namespace

void Settings::add(std::string_view key, std::string value) { values_[plain(key)] = std::move(value); }

std::optional<std::string> Settings::word(std::string_view key) {
  known_ += text("{}{}", known_.empty() ? "" : ", ", key);
  const auto entry = values_.extract(plain(key));
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

std::optional<int> Settings::choice(std::string_view key, std::initializer_list<std::string_view> words) {
  const std::optional<std::string> value = word(key);
  if (!value) return std::nullopt;
  const auto* found = std::ranges::find(words, plain(*value), plain);
  if (found != words.end()) return static_cast<int>(found - words.begin());
  std::string wanted = "one of";
  for (const std::string_view option : words) wanted += text(" {}", option);
  refuse(key, *value, wanted);
}

template <typename T>
bool Settings::take_number(std::string_view key, T& target) {
  const std::optional<std::string> value = word(key);
  if (value) target = parse<T>(key, *value);
  return value.has_value();
}

bool Settings::take(std::string_view key, double& target) { return take_number(key, target); }
bool Settings::take(std::string_view key, std::int64_t& target) { return take_number(key, target); }
bool Settings::take(std::string_view key, int& target) { return take_number(key, target); }

void Settings::take_interval(std::string_view key, int& target) {
  if (take(key, target) && target < 0) refuse(key, text("{}", target), "0 or more");
}

bool Settings::flag(std::string_view key, bool otherwise) {
  const std::optional<int> index = choice(key, {"no", "yes"});
  return index ? *index == 1 : otherwise;
}

std::vector<std::string> Settings::words(std::string_view key) {
  std::istringstream value(word(key).value_or(""));
  return {std::istream_iterator<std::string>(value), {}};
}

template <typename T>
std::vector<T> Settings::list(std::string_view key, std::size_t count, bool one_stands_for_all) {
  const std::optional<std::string> value = word(key);
  if (!value) return {};
  std::vector<T> result;
  std::istringstream parts(*value);
  for (std::string part; parts >> part;) result.push_back(parse<T>(key, part));
  if (count == 0 || result.size() == count) return result;
  if (result.size() == 1 && one_stands_for_all) return std::vector<T>(count, result.front());
  refuse(key, *value,
         count == 1           ? "one number"
         : one_stands_for_all ? text("one number or {}", count)
                              : text("{} numbers", count));
}

std::vector<double> Settings::numbers(std::string_view key, std::size_t count, bool one_stands_for_all) {
  return list<double>(key, count, one_stands_for_all);
}

std::vector<int> Settings::integers(std::string_view key, std::size_t count) { return list<int>(key, count, true); }

std::vector<bool> Settings::letters(std::string_view key) {
  std::vector<bool> result;
  for (const std::string& given : words(key)) {
    const std::string letter = plain(given);
    result.push_back(letter == "y" || letter == "yes");
    if (!result.back() && letter != "n" && letter != "no") refuse(key, given, "Y or N");
  }
  return result;
}

void Settings::refuse_the_rest() const {
  if (values_.empty()) return;
  throw Error(ErrorKind::usage, text("'{}' cannot be set here", values_.begin()->first), "these can: " + known_);
}

DeviceChoice take_device_choice(Settings& settings) {
  // The threads of the program around us are not ours to move.
  DeviceChoice choice{.backend = settings.word("backend").value_or("auto"), .threads = {.pinning = Pinning::off}};
  choice.reproducible = settings.choice("reprod", {"no", "yes"}) == 1;
  if (int index = 0; settings.take("gpu_id", index)) choice.index = index;
  if (int count = 0; settings.take("nt", count)) {
    constexpr int most_threads = 4096;
    if (count < 1 || count > most_threads) refuse("nt", text("{}", count), text("from 1 to {}", most_threads));
    choice.threads.count = count;
  }
  return choice;
}

EngineOptions take_engine_options(Settings& settings) {
  return {.tune_pme = settings.choice("tunepme", {"no", "yes"}) != 0};
}

void take_output_intervals(Settings& settings, OutputIntervals& output) {
  settings.take_interval("nstxout", output.positions);
  settings.take_interval("nstvout", output.velocities);
  settings.take_interval("nstfout", output.forces);
  settings.take_interval("nstxout-compressed", output.compressed);
  settings.take_interval("nstenergy", output.energy);
  settings.take_interval("nstlog", output.log);
}

void take_pair_potentials(Settings& settings, NonbondedParams& pairs) {
  settings.take_choice("coulombtype", {"Cut-off", "Reaction-Field", "PME"}, pairs.coulomb);
  pairs.coulomb_shifted = settings.choice("coulomb-modifier", {"None", "Potential-shift"}) != 0;
  settings.take("epsilon-r", pairs.epsilon_r);
  settings.take("epsilon-rf", pairs.epsilon_rf);
  settings.take_choice("vdw-modifier", {"None", "Potential-shift", "Force-switch", "Potential-switch"},
                       pairs.lj_modifier);
  settings.take("rvdw-switch", pairs.lj_switch);
  settings.take_choice("DispCorr", {"no", "Ener", "EnerPres", "AllEner", "AllEnerPres"}, pairs.dispersion_correction);
}

void take_run_settings(Settings& settings, RunParams& params) {
  settings.take("ld-seed", params.seed);
  take_output_intervals(settings, params.output);
  take_coupling(settings, params);
  if (const std::size_t count = params.formula_globals.size(); count > 0) {
    if (auto values = settings.numbers("formula-globals", count, false); !values.empty())
      params.formula_globals = std::move(values);
  }
  if (params.free_energy && params.free_energy->initial_state >= 0) {
    int& state = params.free_energy->initial_state;
    const auto count = std::ssize(params.free_energy->lambdas[0]);
    if (settings.take("init-lambda-state", state) && (state < 0 || state >= count)) {
      refuse("init-lambda-state", text("{}", state), text("from 0 to {}", count - 1));
    }
  }
  int number = 0;
  for (PullCoordinate& coordinate : params.pull.coordinates) {
    settings.take(text("pull-coord{}-init", ++number), coordinate.initial);
    settings.take(text("pull-coord{}-rate", number), coordinate.rate);
    const bool has_one_constant = coordinate.k_a == coordinate.k_b;
    settings.take(text("pull-coord{}-k", number), coordinate.k_a);
    if (has_one_constant) coordinate.k_b = coordinate.k_a;
  }
}

RunParams take_nonbonded_settings(Settings& settings, const Box& box) {
  RunParams params;
  NonbondedParams& pairs = params.nonbonded;
  take_pair_potentials(settings, pairs);
  settings.take("rcoulomb", pairs.coulomb_cutoff);
  pairs.lj_cutoff = pairs.coulomb_cutoff;
  if (settings.take("rvdw", pairs.lj_cutoff) && pairs.lj_cutoff > pairs.coulomb_cutoff) {
    refuse("rvdw", text("{}", pairs.lj_cutoff), "at most rcoulomb");
  }
  settings.take("ewald-rtol", params.pme.tolerance);
  settings.take("pme-order", params.pme.order);
  double spacing = 0.12;
  if (settings.take("fourierspacing", spacing) && spacing <= 0)
    refuse("fourierspacing", text("{}", spacing), "positive");
  for (int axis = 0; axis < 3; ++axis) params.pme.grid[axis] = pme_grid_points(length(box[axis]), spacing);
  return params;
}

}  // namespace octomd
