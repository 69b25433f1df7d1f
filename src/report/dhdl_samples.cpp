#include "report/dhdl_samples.h"

#include <array>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "model/constant_temperature.h"
#include "model/perturbation.h"
#include "report/xvg.h"

namespace octomd {
namespace {

// Greek letters, as xmgrace writes them.
constexpr const char* lambda = R"(\xl\f{})";
constexpr const char* delta = R"(\xD\f{})";

constexpr std::array<const char*, lambda_kind_count> kind_names{
    "fep-lambda",    "mass-lambda",      "coul-lambda",       "vdw-lambda",
    "bonded-lambda", "restraint-lambda", "temperature-lambda"};

template <typename T, typename Describe>
std::string tuple(const std::vector<T>& items, Describe describe) {
  std::string parts;
  for (const T& item : items) parts += text("{}{}", parts.empty() ? "" : ", ", describe(item));
  return items.size() > 1 ? text("({})", parts) : parts;
}

std::string tuple(const std::vector<double>& values) {
  return tuple(values, [](double value) { return text("{:.4f}", value); });
}

/// A rerun has no kinetic energy, and a sheared box no pV.
double value_or_zero(const Frame& frame, const std::string& name) {
  const double* value = frame.energy(name);
  return value != nullptr ? *value : 0;
}

}  // namespace

DhdlSamples::DhdlSamples(const RunParams& params, bool is_rerun)
    : params_(&params), settings_(params.free_energy.value_or(FreeEnergyParams{})), is_rerun_(is_rerun) {
  for (int kind = 0; kind < lambda_kind_count; ++kind) {
    if (settings_.separate_derivative[kind]) kinds_.push_back(kind);
  }
  choose_columns();
}

void DhdlSamples::choose_columns() {
  using Printed = FreeEnergyParams::PrintedEnergy;
  const Printed printed = settings_.printed_energy;
  if (printed == Printed::total) columns_.push_back({Content::energy, "Total Energy", "Total Energy (kJ/mol)"});
  if (printed == Printed::potential) columns_.push_back({Content::energy, "Potential", "Potential Energy (kJ/mol)"});
  for (int n = 0; settings_.print_derivatives && n < std::ssize(kinds_); ++n) {
    const std::string name = is_scalar() ? lambda : text("{} =", kind_names[kinds_[n]]);
    columns_.push_back({Content::derivative,
                        derivative_name(static_cast<LambdaKind>(kinds_[n])),
                        text("dH/d{} {} {:.4f}", lambda, name, own_lambda(0)[n]),
                        n,
                        {settings_.initial_lambda}});
  }
  for (const int state : foreign_states(settings_)) {
    Column& column = columns_.emplace_back(Column{Content::difference, foreign_energy_name(state)});
    for (const int kind : kinds_) column.lambda.push_back(settings_.lambdas[kind][state]);
    column.legend = text("{}H {} {}{}", delta, lambda, is_scalar() ? "" : "to ", tuple(column.lambda));
    if (settings_.temperatures.empty()) continue;
    column.temperature = settings_.temperatures[state];
    column.legend += text("T = {:g} (K)", column.temperature);
  }
  const bool wants_pv = !settings_.separate_file || (settings_.initial_state >= 0 && !is_rerun_);
  if (params_->barostat.kind != BarostatKind::none && wants_pv) {
    columns_.push_back({Content::pv, "pV", "pV (kJ/mol)"});
  }
}

std::vector<double> DhdlSamples::own_lambda(std::int64_t step) const {
  std::vector<double> values;
  values.reserve(kinds_.size());
  for (const int kind : kinds_) {
    values.push_back(lambda_at(lambda_ramp(*params_, static_cast<LambdaKind>(kind)), static_cast<double>(step)));
  }
  return values;
}

std::string DhdlSamples::subtitle() const {
  const std::optional<double> temperature = constant_temperature(*params_);
  std::string start = temperature ? text("T = {:g} (K) ", *temperature) : "";
  if (settings_.lambda_per_step != 0 || settings_.moves) return start;
  if (is_scalar()) return text("{}{} = {}", start, lambda, tuple(own_lambda(0)));
  return text("{}{} state {}: {} = {}", start, lambda, settings_.initial_state,
              tuple(kinds_, [](int kind) { return kind_names[kind]; }), tuple(own_lambda(0)));
}

std::string DhdlSamples::xvg_header() const {
  const bool has_states = !settings_.lambdas[0].empty();
  const std::string title = text("dH/d{}{}", lambda, has_states ? text(" and {}H", delta) : "");
  std::string lines = text(
      "@    title \"{0}\"\n@    xaxis  label \"Time (ps)\"\n@    yaxis  label \"{0} (kJ/mol [{1}]\\S-1\\N)\"\n"
      "@TYPE xy\n@ subtitle \"{2}\"\n",
      title, lambda, subtitle());
  if (!has_states) return lines;
  lines += xvg_legend_box;
  int number = 0;
  if (settings_.prints_state) lines += text("@ s{} legend \"Thermodynamic state\"\n", number++);
  for (const Column& column : columns_) lines += text("@ s{} legend \"{}\"\n", number++, column.legend);
  return lines;
}

std::string DhdlSamples::xvg_row(const Frame& frame) const {
  std::string row = text("{:.4f}", frame.time);
  const int state = lambda_state(*params_, frame);
  if (settings_.prints_state) row += text(" {:4}", state);
  for (const Column& column : columns_) {
    const double warming = column.temperature > 0 ? column.temperature / settings_.temperatures[state] - 1 : 0;
    row += text(" {:#.8g}", value_or_zero(frame, column.observable) + warming * value_or_zero(frame, "Kinetic En."));
  }
  return row + '\n';
}

void DhdlSamples::add_sample(const Frame& frame, PendingSamples& pending) const {
  for (std::size_t n = 0; n < columns_.size(); ++n) {
    if (pending.columns[n].empty()) pending.start_time = frame.time;
    pending.columns[n].push_back(value_or_zero(frame, columns_[n].observable));
  }
}

std::vector<EdrBlock> DhdlSamples::take_edr_blocks(PendingSamples& pending) const {
  using Type = EdrArray::Type;
  constexpr int heading_id = 4;
  constexpr int samples_id = 6;
  const auto interval = static_cast<double>(settings_.output_interval);
  const std::vector<double> own =
      own_lambda(std::llround((pending.start_time - params_->start_time) / params_->time_step));
  const bool has_state = settings_.initial_state >= 0;
  EdrBlock heading{heading_id,
                   {{Type::float64,
                     {constant_temperature(*params_).value_or(0), pending.start_time, interval * params_->time_step,
                      has_state || own.empty() ? -1 : own[0], interval * settings_.lambda_per_step}}}};
  if (has_state) {
    heading.arrays[0].values.insert(heading.arrays[0].values.end(), own.begin(), own.end());
    heading.arrays.push_back({Type::int32, {1.0 * settings_.initial_state, static_cast<double>(kinds_.size())}});
    heading.arrays[1].values.insert(heading.arrays[1].values.end(), kinds_.begin(), kinds_.end());
  }
  std::vector<EdrBlock> blocks{heading};
  for (auto values = pending.columns.begin(); const Column& column : columns_) {
    blocks.push_back({samples_id,
                      {{Type::int32, {1.0 * static_cast<int>(column.content), 1.0 * column.derivative}},
                       {Type::float64, column.lambda},
                       {Type::float32, std::exchange(*values++, {})}}});
  }
  return blocks;
}

}  // namespace octomd
