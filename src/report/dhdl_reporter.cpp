#include "report/dhdl_reporter.h"

#include <array>
#include <optional>

#include "base/text.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

// Greek letters, as xmgrace writes them.
constexpr const char* lambda = R"(\xl\f{})";
constexpr const char* delta = R"(\xD\f{})";

constexpr std::array<const char*, lambda_kind_count> kind_names{
    "fep-lambda",    "mass-lambda",      "coul-lambda",       "vdw-lambda",
    "bonded-lambda", "restraint-lambda", "temperature-lambda"};

struct Column {
  std::string observable, legend;
};

class Labels {
 public:
  explicit Labels(const RunParams& params)
      : params_(params), settings_(params.free_energy.value_or(FreeEnergyParams{})) {
    for (int kind = 0; kind < lambda_kind_count; ++kind) {
      if (settings_.separate_derivative[kind]) kinds_.push_back(kind);
    }
  }

  int interval() const { return settings_.output_interval; }

  std::vector<Column> columns() const {
    using Printed = FreeEnergyParams::PrintedEnergy;
    std::vector<Column> all;
    if (settings_.printed_energy == Printed::total) all.push_back({"Total Energy", "Total Energy (kJ/mol)"});
    if (settings_.printed_energy == Printed::potential) all.push_back({"Potential", "Potential Energy (kJ/mol)"});
    for (const int kind : settings_.print_derivatives ? kinds_ : std::vector<int>{}) {
      const std::string name = is_scalar() ? lambda : text("{} =", kind_names[kind]);
      all.push_back({derivative_name(static_cast<LambdaKind>(kind)), text("dH/d{} {} {}", lambda, name, own(kind))});
    }
    for (const int state : foreign_states(settings_)) {
      const std::string there = tuple([&](int kind) { return text("{:.4f}", settings_.lambdas[kind][state]); });
      all.push_back({foreign_energy_name(state), text("{}H {} {}{}", delta, lambda, is_scalar() ? "" : "to ", there)});
    }
    if (params_.barostat.kind != BarostatKind::none && settings_.initial_state >= 0)
      all.push_back({"pV", "pV (kJ/mol)"});
    return all;
  }

  std::string header() const {
    const bool has_states = !settings_.lambdas[0].empty();
    const std::string title = text("dH/d{}{}", lambda, has_states ? text(" and {}H", delta) : "");
    std::string lines = text(
        "@    title \"{0}\"\n@    xaxis  label \"Time (ps)\"\n@    yaxis  label \"{0} (kJ/mol [{1}]\\S-1\\N)\"\n"
        "@TYPE xy\n@ subtitle \"{2}\"\n",
        title, lambda, subtitle());
    if (!has_states) return lines;
    const std::vector<Column> all = columns();
    lines += "@ legend on\n";
    for (std::size_t n = 0; n < all.size(); ++n) lines += text("@ s{} legend \"{}\"\n", n, all[n].legend);
    return lines;
  }

 private:
  bool is_scalar() const { return settings_.initial_state < 0 && kinds_.size() == 1; }

  std::string own(int kind) const { return text("{:.4f}", lambda_ramp(params_, static_cast<LambdaKind>(kind)).start); }

  template <typename Describe>
  std::string tuple(Describe describe) const {
    std::string parts;
    for (const int kind : kinds_) parts += text("{}{}", parts.empty() ? "" : ", ", describe(kind));
    return kinds_.size() > 1 ? text("({})", parts) : parts;
  }

  std::optional<double> constant_temperature() const {
    if (params_.barostat.ensemble_temperature) return params_.barostat.ensemble_temperature;
    const std::vector<TemperatureGroup>& groups = params_.thermostat.groups;
    const bool has_bath =
        params_.thermostat.kind != ThermostatKind::none || std::holds_alternative<StochasticDynamics>(params_.method);
    if (!has_bath || groups.empty() || !groups[0].annealing.times.empty()) return std::nullopt;
    return groups[0].temperature;
  }

  std::string subtitle() const {
    const std::optional<double> temperature = constant_temperature();
    const std::string start = temperature ? text("T = {:g} (K) ", *temperature) : "";
    if (settings_.lambda_per_step != 0) return start;
    if (is_scalar()) return text("{}{} = {}", start, lambda, own(kinds_[0]));
    return text("{}{} state {}: {} = {}", start, lambda, settings_.initial_state,
                tuple([](int kind) { return kind_names[kind]; }), tuple([&](int kind) { return own(kind); }));
  }

  const RunParams& params_;
  FreeEnergyParams settings_;
  std::vector<int> kinds_;  ///< Those with a derivative of their own.
};

}  // namespace

DhdlReporter::DhdlReporter(OutputFile& file, const RunParams& params, bool has_legend) : file_(file) {
  const Labels labels(params);
  interval_ = labels.interval();
  if (has_legend) header_ = labels.header();
  for (const Column& column : labels.columns()) observables_.push_back(column.observable);
}

void DhdlReporter::report(const Frame& frame) {
  std::string lines = text("{}{:.4f}", file_.size() == 0 ? header_ : "", frame.time);
  for (const std::string& name : observables_) {
    // A rerun has no kinetic energy, and a sheared box no pV.
    const double* value = frame.energy(name);
    lines += text(" {:#.8g}", value != nullptr ? *value : 0.0);
  }
  file_.append(lines + '\n');
}

}  // namespace octomd
