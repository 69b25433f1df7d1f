#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "device/device.h"
#include "domain/decomposition.h"
#include "engine/kernel_time.h"
#include "model/frame.h"
#include "model/host_force.h"
#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"
#include "pairs/list_settings.h"

namespace octomd {

/// What may change the speed, but not the accuracy.
struct EngineOptions {
  bool tune_pme = true;              ///< False keeps the input's Ewald splitting, cut-off and grid.
  std::optional<int> list_interval;  ///< Steps between searches, in place of the engine's own choice.
  PairKernel pair_kernel = PairKernel::automatic;
  /// The state that a continued run began with. On a reproducible device, lists and grids are chosen for that one.
  std::shared_ptr<const State> origin;
  /// If set, the Ewald splitting and grid are chosen for these atoms.
  std::shared_ptr<const State> mesh_sample;
  bool keeps_cutoff = false;  ///< The Coulomb cut-off stays the input's, whatever gains_from_shorter_cutoff says.
  /// The first short run or question then builds the plans for all later ones, which takes some tens of milliseconds.
  bool expects_short_calls = false;
  bool times_choices = true;  ///< A long run may first try the whole system on its device, with several settings.
  Decomposition decomposition;
};

/// The simulation blew up. It carries the last sound state, for a structure file.
class BlowUp : public Error {
 public:
  BlowUp(const std::string& message, std::string hint, State last_sound_state)
      : Error(ErrorKind::unstable, message, std::move(hint)),
        state_(std::make_shared<const State>(std::move(last_sound_state))) {}

  const State& last_sound_state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// Names each setting that the engine cannot run. It needs no device.
std::vector<std::string> unsupported_settings(const System& system, const RunParams& params);

/// Molecular dynamics of one system on one device, or on those of several ranks. The arguments must outlive it.
/// After its first use, no call compiles a kernel or builds a plan, unless the pair lists have to change.
///
/// All ranks build it from the same input. The first then uses it and has the reporters; the others call follow_orders.
/// Only the first has host forces.
class Simulation {
 public:
  Simulation(Device& device, const System& system, const RunParams& params, const State& state,
             const EngineOptions& options, const std::vector<Reporter*>& reporters,
             const std::vector<HostForce*>& host_forces = {});
  ~Simulation();

  /// The next step to be taken.
  std::int64_t step() const;

  /// Takes the steps before `end`, and returns when the reporters have their frames. `pause` is asked every few
  /// milliseconds, with the steps' progress; once it says yes, the run returns early at the next search step.
  /// If a host force ends the run or throws, so does this, with that step as the next.
  void run_until(std::int64_t end, const std::function<bool(std::int64_t step)>& pause = {});

  /// What step() will report, without taking it. The reporters do not see it. With `modules`, only those of
  /// module_names() have forces and energies.
  Frame evaluate(FrameFields fields, const std::optional<std::vector<std::string>>& modules = std::nullopt);
  const std::vector<std::string>& module_names() const;

  /// Reports step() as the last of a run, without taking it.
  void report_last_step();

  /// The state before step(), from which a restart continues.
  State state() const;
  /// Only its box, positions and velocities. It is for a device that is not reproducible.
  State atoms() const;
  /// Goes on from a state of the same system, at its step. The grids stay as they were laid out.
  void set_state(const State& state);
  /// The same with the atoms, box and coupling variables of another simulation. The step and what modules have learnt
  /// stay.
  void replace_atoms(State state);

  /// For a rank that is alone, after its RunParams have changed. These may: the seed, the time at step 0, the output
  /// intervals, the reference values and times of coupling, lambda, and what ModuleSettings::change takes.
  void follow_parameters();

  /// As in ForceTerm.
  void meet(const AllGather& all_gather);

  /// For them, step() is the first of a run.
  void set_reporters(const std::vector<Reporter*>& reporters);

  /// Whether the run is on a reproducible device, but continues a state that it could not reach bit for bit.
  bool has_lost_bits() const { return has_lost_bits_; }

  /// A line for the user, if a constraint has turned past `lincs-warnangle` since the last call.
  std::optional<std::string> take_warning();

  /// Lines for the log on what was chosen: list radii and lifetimes, the Ewald splitting and its grid.
  std::vector<std::string> describe() const;

  /// Lines for the log on how the lists have changed so far, and on the traffic and the balance between ranks.
  std::vector<std::string> describe_run() const;

  /// Times each kernel over a few more steps, which are not reported. Nothing else may follow.
  std::vector<KernelTime> profile();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  bool has_lost_bits_;
};

}  // namespace octomd
