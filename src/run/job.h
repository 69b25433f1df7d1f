#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "device/device.h"
#include "ensemble/members.h"
#include "ensemble/trials.h"
#include "formats/tpr.h"
#include "run/options.h"
#include "run/plumed.h"
#include "run/supervisor.h"

namespace octomd {

/// What a host force throws if the run may go on. The simulation then stands before the step that failed.
class CallbackFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What runs of every kind have: an input, a device, files, and those who watch or add forces.
struct Job {
  TprFile input;
  std::unique_ptr<Device> device;
  RunOptions options;
  Supervisor& supervisor;

  const Member* member = nullptr;  ///< Set while it runs together with others.
  ExchangeOptions exchange;

  FileOptions files;
  std::unique_ptr<RunOutputs> outputs;  ///< Null unless files are open.
  bool is_continued = false;            ///< The state has come from a checkpoint.

  std::vector<std::unique_ptr<Reporter>> observers;
  std::vector<std::unique_ptr<HostForce>> forces;
  std::optional<PlumedScript> plumed_script;
  std::unique_ptr<Plumed> plumed;

  bool exchanges() const { return member != nullptr && exchange.interval > 0; }
  /// The steps between two meetings of its modules with those of the other simulations; 0 if there are none.
  int meeting_interval() const;
  AllGather all_gather() const;
  bool is_joined_by_plumed() const { return plumed_script && plumed_script->mpi_group; }
  bool is_in_lockstep() const { return exchanges() || meeting_interval() > 0 || is_joined_by_plumed(); }

  std::vector<Reporter*> reporters() const;

  /// The first call starts PLUMED, which has to know by then whether it continues its files.
  std::vector<HostForce*> host_forces(RunKind kind);

  /// The energy that those forces would have for other atoms.
  double bias_energy(std::int64_t step, const State& state, double potential) const;

  /// The point of no return, which the simulations of an ensemble pass together: the outputs are backed up or cut back,
  /// and the log gets its heading. `choices` are the engine's lines on how it will run.
  void start_files(const std::vector<std::string>& choices);

  /// Syncs the files, if there are any, and records how far they have got.
  Checkpoint take_checkpoint(State state) const;

  /// Writes to the log, if there is one.
  void log(const std::string& lines) const;
  void log_end() const;
  /// Also tells the supervisor.
  void announce(const std::string& lines) const;

  /// Why the run has to stop early, if it has to.
  std::optional<std::string> reason_to_stop() const;
};

}  // namespace octomd
