#include <span>
#include <utility>

#include "base/text.h"
#include "base/version.h"
#include "formats/cpt.h"
#include "formats/cpt_histories.h"
#include "formats/cpt_layout.h"
#include "formats/cpt_modular.h"
#include "formats/module_record.h"
#include "formats/replay_record.h"
#include "formats/xdr_writer.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

using namespace cpt;

int version_for(int release_year) {
  if (release_year <= 2018) return oldest_version;
  if (release_year == 2019) return version_of_2019;
  if (release_year == 2020) return first_with_module_tree;
  if (release_year <= 2024) return first_with_modular_tree;
  return newest_version;
}

class CheckpointWriter {
 public:
  CheckpointWriter(const Checkpoint& checkpoint, const TprFile& run)
      : checkpoint_(checkpoint),
        params_(run.params),
        version_(version_for(run.origin.release_year)),
        groups_(run.params.thermostat.groups.size()),
        entries_(entries_of(run.params)),
        has_full_step_(checkpoint.full_step || checkpoint.state.coupling.is_at_full_step),
        is_modular_(params_.traits().has_half_kicks && !has_full_step_ && version_ >= first_with_modular_tree) {
    using enum KineticEntry;
    if (!checkpoint.state.coupling.half_step_kinetic.empty()) {
      kinetic_.add({group_count, half_step, lambda_derivative, full_step_scale, half_step_scale, velocity_scale});
    }
    using enum EnergyEntry;
    if (checkpoint.energies.whole_run.samples > 0) energy_.add({term_count, run_sums, run_samples, steps, run_steps});
    if (checkpoint.energies.since_frame.samples > 0) energy_.add({squared_deviations, sums, samples});
    if (!checkpoint.energies.pending.columns.empty()) {
      energy_.add({pending_columns, pending_samples, pending_start_time, pending_start_lambda});
    }
  }

  std::string encode() {
    put_header();
    put_state();
    if (kinetic_.bits != 0) put_kinetic_energy();
    if (energy_.has(EnergyEntry::term_count)) put_energy_history();
    if (energy_.has(EnergyEntry::pending_columns)) put_pending_samples();
    const State& state = checkpoint_.state;
    if (pull_bits() != 0) write_pull_sums(state, params_, out_);
    if (weight_bits() != 0) write_lambda_weights(state, params_, version_, out_);
    if (awh_bits(state) != 0) write_awh(state, params_, version_, out_);
    put_files();
    if (version_ >= first_with_module_tree) TreeWriter().write_to(out_);
    if (is_modular_) {
      write_modular_state(state, params_, version_, out_);
    } else if (version_ >= first_with_modular_tree) {
      TreeWriter().write_to(out_);
    }
    out_.int32(end_magic);
    if (has_full_step_) put_own_step();
    return out_.take();
  }

 private:
  std::size_t links() const { return groups_ * params_.thermostat.chain_length; }

  std::uint32_t pull_bits() const { return version_ >= first_with_pull_flags ? pull_sum_bits(checkpoint_.state) : 0; }
  std::uint32_t weight_bits() const { return is_modular_ ? 0 : lambda_weight_bits(params_, version_); }
  int state_number() const { return lambda_state(params_, checkpoint_.state.modules); }

  void put_integers(std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) out_.int32(static_cast<std::int32_t>(value));
  }

  void put_header() {
    const State& state = checkpoint_.state;
    out_.int32(start_magic);
    out_.string(text("{} {}", own_name, version()));
    // Build time, user and host; program; time of writing. Without them, equal states give equal files.
    for (const char* origin : {"", "", "", own_name, ""}) out_.string(origin);
    put_integers({version_, /*double precision*/ 0});
    out_.string(/*host*/ "");
    const ThermostatParams& thermostat = params_.thermostat;
    const int chain_length = thermostat.kind == ThermostatKind::nose_hoover ? thermostat.chain_length : 0;
    put_integers({std::ssize(state.positions), static_cast<int>(groups_), chain_length,
                  /*barostat chains*/ 0,
                  params_.free_energy && weight_bits() != 0 ? std::ssize(params_.free_energy->lambdas[0]) : 0,
                  integrator_code(params_.method), checkpoint_.simulation_part});
    out_.int64(state.step);
    out_.float64(params_.time_at(state.step));
    put_integers({/*ranks*/ 1, /*their grid*/ 1, 1, 1, /*PME ranks*/ 0});
    put_integers({entries_.bits, kinetic_.bits, energy_.bits});
    put_integers({weight_bits(), /*essential dynamics*/ 0, /*ion swapping*/ 0, awh_bits(state)});
    if (version_ >= first_with_pull_flags) put_integers({pull_bits()});
    if (version_ >= first_with_modular_tree) out_.int32(is_modular_ ? 1 : 0);
  }

  void start_array(std::size_t size, ElementType type) {
    put_integers({static_cast<std::int64_t>(size), static_cast<int>(type)});
  }

  void put_integer_array(std::int64_t value) {
    start_array(1, ElementType::int32);
    out_.int32(static_cast<std::int32_t>(value));
  }

  /// Missing values are zeros.
  void put_doubles(std::vector<double> values, std::size_t size) {
    values.resize(size);
    write_array(out_, ElementType::float64, values);
  }

  void put_matrices(std::span<const Matrix3> values) {
    start_array(9 * values.size(), ElementType::float32);
    for (const Matrix3& value : values) out_.matrix(value);
  }

  /// Missing values are zeros.
  void put_vectors(std::vector<Vec3f> values) {
    values.resize(checkpoint_.state.positions.size());
    start_array(3 * values.size(), ElementType::float32);
    out_.vectors(values);
  }

  void put_lambdas() {
    start_array(lambda_kind_count, ElementType::float32);
    for (int kind = 0; kind < lambda_kind_count; ++kind) {
      out_.float32(lambda_value(params_, static_cast<LambdaKind>(kind), static_cast<double>(checkpoint_.state.step),
                                state_number()));
    }
  }

  void put_state() {
    const State& state = checkpoint_.state;
    const CouplingState& coupling = state.coupling;
    const std::optional<FullStep>& full = checkpoint_.full_step;
    if (params_.free_energy) put_lambdas();
    put_matrices({&state.box, 1});
    if (entries_.has(Entry::box_shape)) put_matrices({&coupling.box_shape, 1});
    if (entries_.has(Entry::box_velocity)) put_matrices({&coupling.box_velocity, 1});
    if (entries_.has(Entry::previous_pressure)) put_matrices({&coupling.previous_pressure, 1});
    if (entries_.has(Entry::nose_hoover_xi))
      put_doubles(full ? full->nose_hoover_xi : coupling.nose_hoover_xi, links());
    if (entries_.has(Entry::thermostat_integral)) put_doubles(coupling.thermostat_integral, groups_);
    put_vectors(state.positions);
    put_vectors(full ? full->velocities : state.velocities);
    if (entries_.has(Entry::nose_hoover_velocity)) {
      put_doubles(full ? full->nose_hoover_velocity : coupling.nose_hoover_velocity, links());
    }
    if (params_.free_energy) put_integer_array(state_number());
    if (entries_.has(Entry::barostat_integral)) put_doubles({coupling.barostat_integral}, 1);
    if (entries_.has(Entry::pull_centres)) put_doubles(pull_centres_of(state, params_), pull_centre_values(params_));
  }

  void put_kinetic_energy() {
    put_integer_array(groups_);
    out_.int32(static_cast<std::int32_t>(groups_));
    put_matrices(checkpoint_.state.coupling.half_step_kinetic);
    start_array(1, ElementType::float32);
    out_.float32(checkpoint_.state.coupling.half_step_kinetic_slope);
    for (int scale = 0; scale < 3; ++scale) put_doubles(std::vector(groups_, 1.0), groups_);
  }

  void put_energy_history() {
    const EnergySums& recent = checkpoint_.energies.since_frame;
    const EnergySums& run = checkpoint_.energies.whole_run;
    const std::size_t terms = run.sums.size();
    put_integer_array(terms);
    if (energy_.has(EnergyEntry::sums)) {
      put_doubles(recent.squared_deviations, terms);
      put_doubles(recent.sums, terms);
      out_.int64(recent.samples);
    }
    put_doubles(run.sums, terms);
    for (const std::int64_t count : {run.samples, recent.steps, run.steps}) out_.int64(count);
  }

  void put_pending_samples() {
    const PendingSamples& pending = checkpoint_.energies.pending;
    out_.int32(static_cast<std::int32_t>(pending.columns.size()));
    for (const std::vector<double>& column : pending.columns) write_array(out_, ElementType::float32, column);
    put_doubles({pending.start_time}, 1);
    put_doubles({params_.free_energy ? params_.free_energy->initial_lambda : 0}, 1);
  }

  void put_own_step() {
    const CouplingState& coupling = checkpoint_.state.coupling;
    put_integers({own_step_magic, coupling.is_at_full_step ? 1 : 0});
    put_vectors(checkpoint_.state.velocities);
    put_doubles(coupling.nose_hoover_xi, links());
    put_doubles(coupling.nose_hoover_velocity, links());
  }

  void put_files() {
    out_.int32(static_cast<std::int32_t>(checkpoint_.files.size()));
    for (const FileMark& file : checkpoint_.files) {
      out_.string(file.name);
      out_.int64(file.size);
      out_.int32(file.checked_size);
      for (const std::uint8_t byte : file.md5) out_.int32(byte);
    }
  }

  const Checkpoint& checkpoint_;
  const RunParams& params_;
  int version_;
  std::size_t groups_;
  EntrySet<Entry> entries_;
  bool has_full_step_, is_modular_;
  EntrySet<KineticEntry> kinetic_;
  EntrySet<EnergyEntry> energy_;
  XdrWriter out_;
};

}  // namespace

std::string encode_checkpoint(const Checkpoint& checkpoint, const TprFile& run) {
  const auto& replay = checkpoint.state.replay;
  return CheckpointWriter(checkpoint, run).encode() + encode_module_record(checkpoint.state) +
         (replay ? encode_replay_record(*replay) : "");
}

}  // namespace octomd
