#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/cpt.h"
#include "formats/output_file.h"
#include "formats/tpr.h"
#include "report/energy_reporter.h"
#include "report/log.h"
#include "report/log_summary.h"
#include "report/output_schedule.h"
#include "report/trajectory_reporters.h"

namespace octomd {

struct OutputNames {
  std::filesystem::path log, energies, trr, xtc, structure, checkpoint, dhdl;
  std::map<std::string, std::filesystem::path> tables;  ///< For each ModuleFile, by its name.
};

struct OutputOptions {
  OutputNames names;
  std::filesystem::path folder;  ///< What the names start with. A checkpoint records them without it.
  RunKind kind = RunKind::dynamics;
  int simulation_part = 1;
  int backup_limit = 99;
  bool final_structure = true;
  bool checkpoints = true;
  bool xvg_legends = true;
  bool numbered_checkpoints = false;  ///< Keep each checkpoint, with its step in its name.
  bool is_one_of_several = false;
};

/// The name under which the checkpoint before the latest is kept.
std::filesystem::path previous_checkpoint_name(const std::filesystem::path& checkpoint);

/// All the files that one run writes. The input must outlive it.
class RunOutputs {
 public:
  /// Claims the files and, if they are to continue those of `append_to`, verifies them. Nothing is changed yet.
  RunOutputs(const TprFile& input, const State& start, OutputOptions options, const Checkpoint* append_to);

  /// Backs up old files, or cuts them back to the checkpoint. Returns a line on each backup.
  std::vector<std::string> start();
  bool is_started() const { return is_started_; }

  const OutputOptions& options() const { return options_; }
  std::vector<Reporter*> reporters() const;

  // The rest must not be called while the reporters are at work.

  void log(std::string_view lines) { log_->file.append(lines); }
  void log_averages();

  /// Syncs the files and records how far they have got. `state.step` must not have been reported.
  Checkpoint take_checkpoint(State state);
  void write_checkpoint(Checkpoint checkpoint) const;

  /// The structure of the last step. It marks the run as finished, so it comes after the last checkpoint.
  void write_final_structure();
  /// Returns the name of the file.
  std::filesystem::path write_blow_up_structure(const State& state);

 private:
  struct Stream {
    explicit Stream(const std::filesystem::path& path) : file(path) {}
    OutputFile file;
    std::optional<std::int64_t> kept_size;  ///< Set if the file is continued.
    std::optional<std::filesystem::path> backup;
  };

  Stream& claim(const std::filesystem::path& path, const Checkpoint* append_to);
  void write_structure(const std::filesystem::path& path, Frame frame) const;

  const TprFile& input_;
  OutputOptions options_;
  OutputSchedule schedule_;
  bool is_started_ = false;
  std::vector<std::unique_ptr<Stream>> streams_;
  std::vector<std::unique_ptr<Reporter>> reporters_;
  Stream* log_ = nullptr;
  EnergyReporter* energies_ = nullptr;
  DriftReporter* drift_ = nullptr;
  LastFrameReporter* last_frame_ = nullptr;
};

}  // namespace octomd
