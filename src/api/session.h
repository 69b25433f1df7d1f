#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "api/callback_force.h"
#include "api/settings.h"
#include "engine/simulation.h"
#include "formats/tpr.h"
#include "report/run_outputs.h"

namespace octomd {

/// A simulation whose state and observers can change between runs. The engine is built for one state and one set of
/// reporters, so a change takes the state out of it, and the next run builds another.
class Session {
 public:
  Session(TprFile input, Settings settings);

  void run(std::int64_t steps);
  void request_stop() { stop_requested_ = true; }
  std::int64_t step() const { return step_; }

  void every(std::int64_t interval, FrameFields fields, std::function<void(const Frame&)> observe);
  void add_force(CallbackForce force);
  Frame frame(FrameFields fields);

  /// The state stays as it was if the changed one is not valid.
  void change_state(const std::function<void(State&)>& change);

  void save_checkpoint(const std::filesystem::path& path);
  void load_checkpoint(const std::filesystem::path& path);
  void write_files(const std::string& name);
  void finish_files();

 private:
  bool is_minimisation() const { return std::holds_alternative<Minimisation>(input_.params.method); }
  void require_dynamics(std::string_view action) const;
  std::vector<Reporter*> reporters() const;
  std::vector<HostForce*> host_forces();
  Simulation& engine();
  /// Moves the state from the engine to input_.
  void drop_engine();
  /// Makes the present state the one that a reproducible run chooses its lists and grids for.
  void set_origin();
  /// Computes the next step for `listeners` alone, without taking it.
  void report_next_step(const std::vector<Reporter*>& listeners);
  void minimise(std::int64_t steps);
  Frame evaluate_structure();

  TprFile input_;  ///< Its state is the present one unless there is an engine.
  EngineOptions options_;
  std::unique_ptr<Device> device_;
  std::vector<std::unique_ptr<Reporter>> observers_;
  std::vector<CallbackForce> forces_;
  std::unique_ptr<RunOutputs> outputs_;
  std::unique_ptr<Simulation> engine_;
  std::atomic<std::int64_t> step_;
  std::atomic<bool> stop_requested_ = false;
};

/// Throws one Error that lists all that the reader or the engine refuses.
void require_supported(TprFile& input, const std::string& name);

}  // namespace octomd
