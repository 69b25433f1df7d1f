#include "run/common_checkpoint.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "run/restart.h"

namespace octomd {

namespace fs = std::filesystem;

void find_common_checkpoint(FileOptions& files, const TprFile& input, RunOptions& options, Ensemble& ensemble) {
  if (!files.restart) return;
  const fs::path latest = *files.restart;
  const fs::path previous = previous_checkpoint_name(latest);
  std::error_code ignored;
  std::optional<Checkpoint> checkpoint;
  if (fs::exists(latest, ignored)) checkpoint = read_restart(latest, input, options);
  const std::int64_t own = (checkpoint ? checkpoint->state : input.state).step;
  const std::int64_t common = std::ranges::min(ensemble.concatenate(std::vector{own}));
  if (!checkpoint || own == common) return;

  const bool has_previous = fs::exists(previous, ignored);
  const bool is_first = !has_previous && checkpoint->simulation_part == input.params.simulation_part;
  if (has_previous && read_restart(previous, input, options).state.step == common) {
    files.restart = previous;
  } else if (is_first && input.state.step == common && files.append != true) {
    files.restart.reset();
  } else {
    throw Error(ErrorKind::input,
                text("{} is at step {}, but another replica is at step {}, and {} does not hold that step",
                     latest.string(), own, common, previous.string()),
                "name checkpoints of one step with -cpi");
  }
  options.notes.push_back(
      text("-cpi: not all replicas have the checkpoint of step {}, so all start from step {}", own, common));
  if (files.outputs.checkpoints && fs::equivalent(latest, files.outputs.names.checkpoint, ignored)) {
    files.has_unmatched_checkpoint = true;
  }
}

void drop_unmatched_checkpoint(const FileOptions& files) {
  if (!files.has_unmatched_checkpoint) return;
  const fs::path& latest = files.outputs.names.checkpoint;
  if (files.restart) {
    fs::rename(*files.restart, latest);
  } else if (const auto backup = backup_name(latest, files.outputs.backup_limit)) {
    fs::rename(latest, *backup);
  } else {
    fs::remove(latest);
  }
}

}  // namespace octomd
