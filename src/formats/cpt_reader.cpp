#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "forces/awh/settings.h"
#include "formats/cpt.h"
#include "formats/cpt_histories.h"
#include "formats/cpt_layout.h"
#include "formats/cpt_modular.h"
#include "formats/module_record.h"
#include "formats/replay_record.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

using namespace cpt;

constexpr std::int64_t max_count = std::int64_t{1} << 60;  // Leaves room to count on without overflow.
constexpr int max_part = 1'000'000'000;

class CheckpointReader {
 public:
  CheckpointReader(tpr::Stream in, const TprFile& run, const std::string& run_name)
      : in_(std::move(in)),
        run_(run),
        params_(run.params),
        run_name_(run_name),
        atoms_(run.system.atom_count()),
        groups_(static_cast<int>(run.params.thermostat.groups.size())) {}

  Checkpoint read() {
    read_origin();
    read_header();
    in_.enter("the state");
    read_state();
    in_.enter("the kinetic energy");
    read_kinetic_energy();
    in_.enter("the energy history");
    read_energy_history();
    read_histories();
    in_.enter("the list of output files");
    read_files();
    in_.enter("the end of the file");
    if (version_ >= first_with_module_tree && in_.int32() != 0) refuse_other_features();
    const ValueTree modular = version_ >= first_with_modular_tree ? ValueTree(in_) : ValueTree();
    if (is_modular_) read_modular_state(modular, run_, version_, in_, result_.state);
    const Box& box = result_.state.box;
    if (!(std::min({box[0].x, box[1].y, box[2].z}) > 0)) in_.fail("the box has no volume");
    if (in_.int32() != end_magic) in_.fail("the end marker is missing");
    if (is_from_gromacs_) {
      result_.state.coupling.is_at_full_step = is_verlet() && is_from_legacy_simulator();
    } else {
      read_own_step();
    }
    read_module_record(in_, result_.state);
    result_.state.replay = read_replay_record(in_);
    return std::move(result_);
  }

 private:
  bool is_verlet() const { return params_.traits().has_half_kicks; }
  std::int64_t links() const { return std::int64_t{groups_} * params_.thermostat.chain_length; }

  /// GROMACS 2020 had both simulators, but one layout.
  bool is_from_legacy_simulator() const {
    return version_ == first_with_module_tree ? !suits_modular_simulator(run_, 2020) : !is_modular_;
  }

  [[noreturn]] void refuse(const std::string& reason, std::string hint) const {
    throw Error(ErrorKind::input, text("cannot continue from {}: {}", in_.file_name(), reason), std::move(hint));
  }

  [[noreturn]] void refuse_other_run(const std::string& reason) const {
    refuse(reason, "pass the .tpr of that run with -s, or drop -cpi to start from the beginning");
  }

  [[noreturn]] void refuse_other_settings(const std::string& reason) const {
    refuse(reason, "make a new .tpr from it with `gmx grompp -t`, and drop -cpi");
  }

  [[noreturn]] void refuse_other_features() const {
    refuse_other_settings("it holds state that octomd does not read, such as that of essential dynamics");
  }

  void read_origin() {
    if (in_.int32() != start_magic) in_.fail("this is not a GROMACS checkpoint");
    is_from_gromacs_ = !in_.string().starts_with(own_name);
    for (int field = 0; field < 5; ++field) in_.string();
    version_ = in_.int32();
    if (version_ < oldest_version || version_ > newest_version) {
      refuse(text("its format has version {}, and octomd reads {} to {} (GROMACS 2018 to 2026)", version_,
                  oldest_version, newest_version),
             "");
    }
    result_.is_double = in_.int32() != 0;
    in_.string();
  }

  void read_header() {
    if (const int atoms = in_.int32(); atoms != atoms_) {
      refuse_other_run(text("it holds {} atoms, but {} has {}", atoms, run_name_, atoms_));
    }
    if (const int groups = in_.int32(); groups != groups_) {
      refuse_other_settings(text("it has {} temperature groups, but {} has {}", groups, run_name_, groups_));
    }
    in_.skip(3, 4);  // The lengths of chains and of the lambda table, which their arrays repeat.
    if (in_.int32() != integrator_code(params_.method)) {
      refuse_other_settings(text("it was written with another integrator than that of {}", run_name_));
    }
    result_.simulation_part = in_.int32();
    if (result_.simulation_part < 0 || result_.simulation_part > max_part) in_.fail("the part number is not valid");
    result_.state.step = read_count();
    result_.state.is_restart = true;
    in_.float64();
    in_.skip(5, 4);  // How the work was split.
    entries_.bits = in_.uint32();
    kinetic_.bits = in_.uint32();
    energy_.bits = in_.uint32();
    weight_bits_ = in_.uint32();
    if (in_.int64() != 0) refuse_other_features();  // Essential dynamics and ion swapping.
    awh_bits_ = in_.uint32();
    has_pull_sums_ = version_ >= first_with_pull_flags && in_.int32() != 0;
    is_modular_ = version_ >= first_with_modular_tree && in_.int32() != 0;
    if (is_modular_ && !is_verlet()) {
      refuse_other_settings("it was written with GMX_USE_MODULAR_SIMULATOR, which octomd follows only for md-vv");
    }
    const bool needs_biases = params_.modules.find<AwhParams>() != nullptr && result_.state.step > params_.first_step;
    if (entries_.bits != entries_of(params_).bits ||
        weight_bits_ != (is_modular_ ? 0 : lambda_weight_bits(params_, version_)) ||
        (awh_bits_ != all_awh_bits && (awh_bits_ != 0 || needs_biases))) {
      refuse_other_settings(text("its thermostat, barostat or other algorithms are not those of {}", run_name_));
    }
    if (kinetic_.bits >> static_cast<int>(KineticEntry::velocity_scale) > 1 ||
        energy_.bits >> static_cast<int>(EnergyEntry::pending_start_lambda) > 1) {
      refuse_other_features();
    }
  }

  std::int64_t read_count() {
    const std::int64_t count = in_.int64();
    if (count < 0 || count > max_count) in_.fail(text("a number of steps is {}", count));
    return count;
  }

  /// Leaves the reader at the first element, in the precision of the array.
  void start_reals(std::int64_t size) {
    if (const std::int64_t found = in_.uint32(); found != size) {
      in_.fail(text("an array has {} values in place of {}", found, size));
    }
    const int type = in_.int32();
    const bool is_double = type == static_cast<int>(ElementType::float64);
    if (!is_double && type != static_cast<int>(ElementType::float32)) in_.fail("an array does not hold real numbers");
    in_.set_double_precision(is_double);
    in_.expect(size, in_.real_size());
  }

  std::vector<double> read_reals(std::int64_t size) { return read_array(in_, size); }

  std::vector<Matrix3> read_matrices(int count) {
    const std::vector<double> values = read_reals(9 * std::int64_t{count});
    std::vector<Matrix3> matrices(count);
    for (std::size_t i = 0; i < values.size(); ++i) matrices[i / 9][i / 3 % 3][static_cast<int>(i % 3)] = values[i];
    return matrices;
  }

  Matrix3 read_matrix() { return read_matrices(1).front(); }

  std::vector<Vec3f> read_vectors() {
    start_reals(3 * std::int64_t{atoms_});
    std::vector<Vec3f> values = in_.vectors(atoms_);
    if (!std::ranges::all_of(values, [](Vec3f value) { return std::isfinite(value.x + value.y + value.z); })) {
      in_.fail("a position or velocity is not finite");
    }
    return values;
  }

  int read_integer_array() {
    if (in_.int32() != 1 || in_.int32() != static_cast<int>(ElementType::int32)) in_.fail("expected one integer");
    return in_.int32();
  }

  void read_lambda_state(const FreeEnergyParams& settings) {
    const int found = read_integer_array(), wanted = settings.initial_state;
    if (settings.moves) {
      result_.state.modules[lambda_state_name] = {{static_cast<double>(found)}};
    } else if (wanted >= 0 && found != wanted) {
      refuse_other_settings(
          text("it is of lambda state {}, but {} has init-lambda-state = {}", found, run_name_, wanted));
    }
  }

  void read_state() {
    State& state = result_.state;
    CouplingState& coupling = state.coupling;
    if (entries_.has(Entry::lambdas)) read_reals(lambda_kind_count);  // They follow from the step.
    state.box = read_matrix();
    if (entries_.has(Entry::box_shape)) coupling.box_shape = read_matrix();
    if (entries_.has(Entry::box_velocity)) coupling.box_velocity = read_matrix();
    if (entries_.has(Entry::previous_pressure)) coupling.previous_pressure = read_matrix();
    if (entries_.has(Entry::nose_hoover_xi)) coupling.nose_hoover_xi = read_reals(links());
    if (entries_.has(Entry::thermostat_integral)) coupling.thermostat_integral = read_reals(groups_);
    state.positions = read_vectors();
    state.velocities = read_vectors();
    if (entries_.has(Entry::nose_hoover_velocity)) coupling.nose_hoover_velocity = read_reals(links());
    if (params_.free_energy) read_lambda_state(*params_.free_energy);
    if (entries_.has(Entry::barostat_integral)) coupling.barostat_integral = read_reals(1).front();
    if (entries_.has(Entry::pull_centres)) {
      std::vector<double> centres(pull_centre_values(params_));
      start_reals(std::ssize(centres));
      for (double& value : centres) value = in_.real();  // It may be NaN.
      state.modules[PullParams::centres_name] = {centres, ModuleState::Owner::atoms};
    }
  }

  std::vector<Matrix3> read_group_tensors() {
    if (in_.int32() != groups_) in_.fail("the number of temperature groups changes");
    return read_matrices(groups_);
  }

  void read_kinetic_energy() {
    using enum KineticEntry;
    if (kinetic_.has(group_count)) read_integer_array();
    if (kinetic_.has(half_step)) result_.state.coupling.half_step_kinetic = read_group_tensors();
    if (kinetic_.has(lambda_derivative)) result_.state.coupling.half_step_kinetic_slope = read_reals(1).front();
    if (kinetic_.has(cosine_momentum)) read_reals(1);
    for (const KineticEntry unused : {full_step, previous_half_step}) {
      if (kinetic_.has(unused)) read_group_tensors();
    }
    for (const KineticEntry unused : {full_step_scale, half_step_scale, velocity_scale}) {
      if (kinetic_.has(unused)) read_reals(groups_);
    }
  }

  void read_energy_history() {
    using enum EnergyEntry;
    auto& [recent, run, pending] = result_.energies;
    const int terms = energy_.has(term_count) ? read_integer_array() : 0;
    if (energy_.has(squared_deviations)) recent.squared_deviations = read_reals(terms);
    if (energy_.has(sums)) recent.sums = read_reals(terms);
    if (energy_.has(samples)) recent.samples = read_count();
    if (energy_.has(run_sums)) run.sums = read_reals(terms);
    if (energy_.has(run_samples)) run.samples = read_count();
    if (energy_.has(steps)) recent.steps = read_count();
    if (energy_.has(run_steps)) run.steps = read_count();
    if (recent.samples > 0 && (recent.sums.size() != run.sums.size() || !energy_.has(squared_deviations))) {
      in_.fail("the sums are incomplete");
    }
    if (energy_.has(pending_columns)) pending.columns.resize(in_.count(8));
    for (std::vector<double>& column : pending.columns) column = read_reals(peek());
    if (energy_.has(pending_start_time)) pending.start_time = read_reals(1).front();
    if (energy_.has(pending_start_lambda)) read_reals(1);
  }

  void read_histories() {
    in_.enter("the history of the sampling methods");
    if (has_pull_sums_) read_pull_sums(in_, params_, result_.state);
    if (weight_bits_ != 0) read_lambda_weights(in_, params_, version_, result_.state);
    if (awh_bits_ != 0) read_awh(in_, params_, version_, result_.state);
  }

  std::uint32_t peek() const { return XdrReader(in_).uint32(); }

  void read_own_step() {
    if (in_.remaining() < sizeof own_step_magic || peek() != own_step_magic) return;
    in_.enter("octomd's own velocities");
    in_.int32();
    CouplingState& coupling = result_.state.coupling;
    coupling.is_at_full_step = in_.int32() != 0;
    result_.state.velocities = read_vectors();
    coupling.nose_hoover_xi = read_reals(links());
    coupling.nose_hoover_velocity = read_reals(links());
  }

  void read_files() {
    constexpr std::size_t least_entry_size = 80;
    result_.files.resize(in_.count(least_entry_size));
    for (FileMark& file : result_.files) {
      file = {.name = in_.string(), .size = in_.int64(), .checked_size = in_.int32()};
      for (std::uint8_t& byte : file.md5) byte = static_cast<std::uint8_t>(in_.int32());
      if (file.size < 0 || file.checked_size > file.size) in_.fail(text("the size of {} is not valid", file.name));
    }
  }

  tpr::Stream in_;
  const TprFile& run_;
  const RunParams& params_;
  const std::string& run_name_;
  int atoms_, groups_;
  int version_ = 0;
  bool is_from_gromacs_ = false, is_modular_ = false, has_pull_sums_ = false;
  std::uint32_t weight_bits_ = 0, awh_bits_ = 0;
  EntrySet<Entry> entries_;
  EntrySet<KineticEntry> kinetic_;
  EntrySet<EnergyEntry> energy_;
  Checkpoint result_;
};

}  // namespace

Checkpoint read_checkpoint(const std::filesystem::path& path, const TprFile& run, const std::string& run_name) {
  const std::vector<unsigned char> bytes = read_file(path);
  return CheckpointReader(tpr::Stream(bytes, path.string()), run, run_name).read();
}

}  // namespace octomd
