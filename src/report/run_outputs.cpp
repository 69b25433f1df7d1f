#include "report/run_outputs.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "formats/file_type.h"
#include "formats/gro.h"
#include "formats/pdb.h"
#include "report/dhdl_reporter.h"
#include "report/table_reporter.h"
#include "report/whole_molecules.h"

namespace octomd {
namespace {

namespace fs = std::filesystem;

fs::path with_suffix(const fs::path& path, std::string_view suffix) {
  return path.parent_path() / text("{}{}{}", path.stem().string(), suffix, path.extension().string());
}

/// Files are matched by kind and told apart by checksum, so a run's folder or files may be renamed between its parts.
/// Files of one kind keep their order, and `place` counts from 1.
const FileMark* find_mark(const Checkpoint& checkpoint, const fs::path& path, std::ptrdiff_t place) {
  const auto found = std::ranges::find_if(
      checkpoint.files, [&](const FileMark& mark) { return file_type(mark.name) == file_type(path) && --place == 0; });
  return found == checkpoint.files.end() ? nullptr : &*found;
}

FullStep full_step_of(const Frame& frame) {
  FullStep full{.velocities = frame.velocities};
  for (const Observable& term : frame.energies) {
    if (term.name.starts_with("Xi-")) full.nose_hoover_xi.push_back(term.value);
    if (term.name.starts_with("vXi-")) full.nose_hoover_velocity.push_back(term.value);
  }
  return full;
}

template <typename Kind, typename... Args>
Kind* add(std::vector<std::unique_ptr<Reporter>>& reporters, Args&&... arguments) {
  auto reporter = std::make_unique<Kind>(std::forward<Args>(arguments)...);
  Kind* added = reporter.get();
  reporters.push_back(std::move(reporter));
  return added;
}

}  // namespace

fs::path previous_checkpoint_name(const fs::path& checkpoint) { return with_suffix(checkpoint, "_prev"); }

RunOutputs::RunOutputs(const TprFile& input, const State& start, OutputOptions options, const Checkpoint* append_to)
    : input_(input),
      options_(std::move(options)),
      schedule_(options_.kind, input.params, start.is_restart),
      log_(&claim(options_.names.log, append_to)) {
  const OutputNames& names = options_.names;
  add<LogReporter>(reporters_, log_->file, schedule_, input.params, start.step);
  Stream& edr = claim(names.energies, append_to);
  energies_ = add<EnergyReporter>(reporters_, edr.file, schedule_, input.params, start.step,
                                  options_.kind == RunKind::minimisation ? 0 : input.params.time_step);
  if (options_.kind == RunKind::dynamics) {
    drift_ = add<DriftReporter>(reporters_, input.params, input.system.atom_count(), options_.simulation_part);
  }
  if (schedule_.has_trr()) add<TrrReporter>(reporters_, claim(names.trr, append_to).file, schedule_, input.params);
  if (schedule_.has_xtc()) add<XtcReporter>(reporters_, claim(names.xtc, append_to).file, schedule_, input.system);
  for (const auto& module : input.params.modules) {
    for (const ModuleTable& table : module->tables()) {
      if (table.interval == 0 || options_.kind == RunKind::minimisation) continue;
      add<TableReporter>(reporters_, claim(names.tables.at(std::string(table.file)), append_to).file, *module, table,
                         options_.xvg_legends);
    }
  }
  const auto& free_energy = input.params.free_energy;
  if (free_energy && free_energy->output_interval > 0 && options_.kind != RunKind::minimisation) {
    if (free_energy->separate_file) {
      add<DhdlReporter>(reporters_, claim(names.dhdl, append_to).file, input.params, options_.kind == RunKind::rerun,
                        options_.xvg_legends);
    } else {
      energies_->include_samples();
    }
  }
  if (append_to != nullptr && edr.kept_size > 0) energies_->continue_file(append_to->energies);

  // What would fail at the end of a long run fails now.
  if (options_.checkpoints) require_replaceable(names.checkpoint);
  if (options_.final_structure) {
    require_replaceable(names.structure);
    backup_name(names.structure, options_.backup_limit);
  }
  if (options_.final_structure || gromacs_saves_full_step(input, options_.is_one_of_several)) {
    last_frame_ = add<LastFrameReporter>(reporters_, options_.kind == RunKind::dynamics);
  }
}

RunOutputs::Stream& RunOutputs::claim(const fs::path& path, const Checkpoint* append_to) {
  for (const auto& other : streams_) {
    if (std::error_code ignored; fs::equivalent(path, other->file.path(), ignored)) {
      throw Error(ErrorKind::usage, text("two outputs have the same name, {}", path.string()));
    }
  }
  Stream& stream = *streams_.emplace_back(std::make_unique<Stream>(path));
  const auto place =
      std::ranges::count(streams_, file_type(path), [](const auto& other) { return file_type(other->file.path()); });
  const FileMark* mark = append_to != nullptr ? find_mark(*append_to, path, place) : nullptr;
  if (mark == nullptr) {
    stream.backup = backup_name(path, options_.backup_limit);
  } else if (const auto difference = stream.file.difference_from(*mark)) {
    throw Error(
        ErrorKind::input, text("cannot append to {}: it {}", path.string(), *difference),
        text("the checkpoint's run wrote {}; name that file, or pass -noappend to write new files", mark->name));
  } else {
    stream.kept_size = mark->size;
  }
  return stream;
}

std::vector<std::string> RunOutputs::start() {
  std::vector<std::string> backups;
  for (const auto& stream : streams_) {
    if (stream->kept_size) {
      stream->file.cut_to(*stream->kept_size);
    } else {
      stream->file.start_empty(stream->backup);
    }
    if (stream->backup) {
      backups.push_back(text("Backed up {} to {}", stream->file.path().string(), stream->backup->string()));
    }
  }
  is_started_ = true;
  return backups;
}

std::vector<Reporter*> RunOutputs::reporters() const {
  std::vector<Reporter*> pointers;
  pointers.reserve(reporters_.size());
  for (const auto& reporter : reporters_) pointers.push_back(reporter.get());
  return pointers;
}

void RunOutputs::log_averages() {
  log((drift_ != nullptr ? drift_->summary() : "") + averages_section(energies_->whole_run(), energies_->averages()));
}

Checkpoint RunOutputs::take_checkpoint(State state) {
  log(text("Writing checkpoint, step {} at {}\n\n", state.step, local_time()));
  Checkpoint checkpoint{.simulation_part = options_.simulation_part, .energies = energies_->history_before(state.step)};
  checkpoint.state = std::move(state);
  const std::string folder = options_.folder / "";
  for (const auto& stream : streams_) {
    FileMark& mark = checkpoint.files.emplace_back(stream->file.mark());
    if (mark.name.starts_with(folder)) mark.name.erase(0, folder.size());
  }
  return checkpoint;
}

void RunOutputs::write_checkpoint(Checkpoint checkpoint) const {
  if (gromacs_saves_full_step(input_, options_.is_one_of_several) && last_frame_->frame().place.is_last) {
    checkpoint.full_step = full_step_of(last_frame_->frame());
  }
  const fs::path& path = options_.names.checkpoint;
  const std::string bytes = encode_checkpoint(checkpoint, input_);
  if (options_.numbered_checkpoints) replace_file(with_suffix(path, text("_step{}", checkpoint.state.step)), bytes);
  replace_file(path, bytes, previous_checkpoint_name(path));
}

void RunOutputs::write_final_structure() {
  if (options_.final_structure) write_structure(options_.names.structure, last_frame_->frame());
}

fs::path RunOutputs::write_blow_up_structure(const State& state) {
  fs::path path = with_suffix(options_.names.structure, text("_blow_up_step{}", state.step));
  write_structure(path, {.box = state.box, .positions = state.positions});
  return path;
}

void RunOutputs::write_structure(const fs::path& path, Frame frame) const {
  const RunParams& params = input_.params;
  // In a deforming box, an atom's velocity belongs to its image.
  if (!params.periodic_molecules && !params.deformation)
    make_molecules_whole(input_.system, frame.box, params.periodic_z, frame.positions);
  const FrameView view{.box = frame.box, .positions = frame.positions, .velocities = frame.velocities};
  const auto encode = file_type(path) == ".pdb" ? encode_pdb : encode_gro;
  replace_file(path, encode(input_.system, view), backup_name(path, options_.backup_limit));
}

}  // namespace octomd
