#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "run/job.h"
#include "run/run.h"

namespace octomd {

/// One simulation, as both the command and the library drive it. A call that is refused changes nothing. A failure of
/// the run goes to the log too, and after a blow-up the simulation is at its last sound state.
class Driver {
 public:
  /// The supervisor must outlive it.
  Driver(TprFile input, std::unique_ptr<Device> device, RunOptions options, Supervisor& supervisor);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  const System& system() const { return job_.input.system; }
  const RunParams& params() const { return job_.input.params; }
  /// Throws if the back end keeps its addresses to itself.
  NativeDevice native_device() const;
  /// The next step to be taken. Any thread may ask, and gets the step at which the latest call has ended.
  std::int64_t step() const { return step_; }

  void add_observer(std::unique_ptr<Reporter> observer);
  void add_force(std::unique_ptr<HostForce> force);
  void add_plumed(PlumedScript script);

  /// Until it leaves, all members make each call of open_files, run, finish_files and rerun together.
  void join(const Member& member, ExchangeOptions exchange);
  void leave() { job_.member = nullptr; }

  /// Continues from the checkpoint, if there is one, and starts or continues the files. No file is touched unless the
  /// run can start.
  void open_files(FileOptions files);
  /// Takes the steps, or fewer if a minimisation converges or PLUMED ends the run. Returns false if it had to stop.
  bool run(std::int64_t steps);
  /// The same, up to the last step of the input or of RunOptions::steps.
  bool run_to_end();
  /// Ends the files with the frame of step(), and writes the checkpoint and, if it is complete, the final structure.
  void finish_files(bool is_complete);

  /// Evaluates the frames of a trajectory for the observers and the files. The state stays as it is.
  bool rerun(const std::filesystem::path& trajectory, std::optional<FileOptions> files);

  Frame frame(FrameFields fields, const ModuleNames& modules = std::nullopt);
  /// Those that frame() can evaluate alone.
  std::vector<std::string> module_names();
  const State& state();
  void draw_velocities(double temperature, std::uint64_t seed);
  void change_state(const std::function<void(State&)>& change);
  /// These two neither copy nor check the rest of the state.
  void set_positions(std::vector<Vec3f> positions);
  void set_velocities(std::vector<Vec3f> velocities);
  void change_params(const std::function<void(RunParams&)>& change);
  void save_checkpoint(const std::filesystem::path& path);
  void load_checkpoint(const std::filesystem::path& path);

 private:
  RunKind kind() const;
  void introduce_modules();
  void require_dynamics(std::string_view action) const;
  void require_no_files(std::string_view action) const;
  void require_plumed_to_wait() const;
  void claim_files(FileOptions files, RunKind kind);
  void continue_from(State state);
  void replace_state(State state);
  void close_files();
  /// For all that may run the engine.
  void watch(const std::function<void()>& action);

  Job job_;
  std::unique_ptr<Run> run_;
  std::atomic<std::int64_t> step_ = 0;
};

}  // namespace octomd
