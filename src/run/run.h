#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "run/job.h"

namespace octomd {

/// Some of Simulation::module_names, or all.
using ModuleNames = std::optional<std::vector<std::string>>;

/// Dynamics or a minimisation of a job's input. It sets the engine up when that is first needed.
class Run {
 public:
  virtual ~Run() = default;

  /// The next step to be taken.
  virtual std::int64_t step() const = 0;
  /// Takes the steps before `end`, or fewer if the run reaches its goal. Returns false if it had to stop.
  virtual bool run_until(std::int64_t end) = 0;

  /// Sets the engine up, and then starts the job's files at step().
  virtual void start_files() = 0;
  /// Writes the last frame and the summary. Only a run that is complete has a final structure.
  virtual void finish_files(bool is_complete) = 0;

  /// What is known of step(). The reporters do not see it.
  virtual Frame frame(FrameFields fields, const ModuleNames& modules) = 0;
  virtual std::vector<std::string> module_names() = 0;
  virtual const State& state() = 0;
  /// The same, maybe without a copy. The next call must be set_state.
  virtual State take_state() { return state(); }
  /// It must be valid for the input.
  virtual void set_state(State state) = 0;
  /// Replaces the job's. They may differ as for Simulation::follow_parameters.
  virtual void set_params(RunParams params) = 0;

  /// Call it before a reporter of the job is added or removed.
  virtual void release_reporters() = 0;
  /// Call it before the job's forces change.
  virtual void release_engine() = 0;
};

// The job must outlive each of these.

std::unique_ptr<Run> make_dynamics(Job& job);
std::unique_ptr<Run> make_minimisation(Job& job);

/// Evaluates and reports the frames of a trajectory, and starts the job's files if it has any. Returns false if it had
/// to stop.
bool run_rerun(Job& job, const std::filesystem::path& trajectory);

}  // namespace octomd
