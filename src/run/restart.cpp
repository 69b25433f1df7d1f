#include "run/restart.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

namespace fs = std::filesystem;

std::optional<Checkpoint> find_checkpoint(const FileOptions& files, const TprFile& input, RunOptions& options) {
  if (!files.restart) return std::nullopt;
  const fs::path& path = *files.restart;
  // A file that cannot even be looked at is not known to be missing: reading it gives the cause.
  if (std::error_code cause; !fs::exists(path, cause) && !cause) {
    if (files.append == true) {
      throw Error(ErrorKind::input, text("cannot append: the checkpoint {} does not exist", path.string()),
                  "name the checkpoint with -cpi, or drop -append to start from the beginning");
    }
    options.notes.push_back(text("-cpi: there is no {}, so the run starts from the beginning", path.string()));
    return std::nullopt;
  }
  if (files.outputs.kind != RunKind::dynamics) {
    throw Error(ErrorKind::usage, text("cannot continue from {}: only dynamics has checkpoints", path.string()),
                "drop -cpi");
  }
  return read_restart(path, input, options);
}

/// Why the checkpoint's files are of a kind that cannot be continued, if they are.
std::optional<std::string> obstacle_to_appending(const Checkpoint& checkpoint) {
  if (checkpoint.files.empty()) return "it lists no output files";
  if (checkpoint.is_double) return "its run wrote files in double precision";
  const std::string part = fs::path(checkpoint.files.front().name).stem().extension().string();
  const bool is_numbered =
      part.size() >= 9 && part.starts_with(".part") && part.find_first_not_of("0123456789", 5) == std::string::npos;
  if (is_numbered) return "its run wrote numbered parts";
  return std::nullopt;
}

bool decide_to_append(const FileOptions& files, const Checkpoint& checkpoint, const fs::path& path,
                      RunOptions& options) {
  if (files.append == false) return false;
  const auto obstacle = obstacle_to_appending(checkpoint);
  if (!obstacle) return true;
  const std::string reason = text("cannot append to the files of {}: {}", path.string(), *obstacle);
  if (files.append == true) throw Error(ErrorKind::input, reason, "pass -noappend to write new files");
  options.notes.push_back(reason);
  return false;
}

/// Numbered parts share no file but the checkpoint, which has no lock of its own.
void refuse_if_still_running(const Checkpoint& checkpoint, const fs::path& path, const OutputOptions& outputs) {
  if (checkpoint.files.empty()) return;
  const fs::path log = outputs.folder / checkpoint.files.front().name;
  if (std::error_code ignored; fs::equivalent(path, outputs.names.checkpoint, ignored) && is_claimed(log)) {
    throw Error(ErrorKind::io, text("another run is writing {} and {}", log.string(), path.string()),
                "wait for it to end, or give this run other file names with -deffnm");
  }
}

void number_parts(OutputOptions& outputs) {
  OutputNames& names = outputs.names;
  std::vector all{&names.log, &names.energies, &names.trr, &names.xtc, &names.structure, &names.dhdl};
  for (auto& [file, path] : names.tables) all.push_back(&path);
  for (fs::path* name : all) {
    name->replace_extension(text(".part{:04}{}", outputs.simulation_part, name->extension().string()));
  }
}

}  // namespace

Checkpoint read_restart(const fs::path& path, const TprFile& input, const RunOptions& options) {
  try {
    return read_checkpoint(path, input, options.input.string());
  } catch (const Error& error) {
    const fs::path previous = previous_checkpoint_name(path);
    if (std::error_code ignored; !error.hint().empty() || !fs::exists(previous, ignored)) throw;
    throw Error(error.kind(), error.what(),
                text("continue from the checkpoint before it, with -cpi {}", previous.string()));
  }
}

std::optional<Restart> find_restart(FileOptions& files, const TprFile& input, RunOptions& options) {
  std::optional<Restart> restart;
  files.outputs.simulation_part = input.params.simulation_part;
  if (auto checkpoint = find_checkpoint(files, input, options); checkpoint && files.restart) {
    if (checkpoint->state.step < input.params.first_step) {
      throw Error(ErrorKind::input,
                  text("the checkpoint is at step {}, but {} starts at step {}", checkpoint->state.step,
                       options.input.string(), input.params.first_step),
                  "pass the .tpr of that run with -s, or drop -cpi to start from the beginning");
    }
    refuse_if_still_running(*checkpoint, *files.restart, files.outputs);
    const bool appends = decide_to_append(files, *checkpoint, *files.restart, options);
    files.outputs.simulation_part = checkpoint->simulation_part + 1;
    restart = {std::move(*checkpoint), appends};
  }
  if (restart ? !restart->appends : files.append == false) number_parts(files.outputs);
  return restart;
}

std::int64_t count_steps(const RunParams& params, std::int64_t step, const RunOptions& options) {
  if (options.steps) return *options.steps < 0 ? -1 : step - params.first_step + *options.steps;
  if (params.step_count >= 0 && step - params.first_step > params.step_count) {
    throw Error(ErrorKind::input,
                text("the checkpoint is at step {}, but {} ends at step {}", step, options.input.string(),
                     params.first_step + params.step_count),
                "extend the run with `gmx convert-tpr`, or pass -nsteps N for N more steps");
  }
  return params.step_count;
}

}  // namespace octomd
