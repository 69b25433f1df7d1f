#include "cli/mdrun_options.h"

#include <algorithm>
#include <limits>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "cli/engine_flags.h"
#include "cli/gmx_variables.h"
#include "device/environment.h"
#include "forces/modules.h"
#include "formats/file_type.h"
#include "formats/trajectory_reader.h"

namespace octomd {
namespace {

namespace fs = std::filesystem;

constexpr int default_backup_limit = 99;
constexpr std::int64_t steps_from_input = -2;
constexpr double usable_share_of_time = 0.99;  // The rest of -maxh is for the last step and the checkpoint.

std::vector<Flag> working_flags() {
  using enum Flag::Type;
  std::vector<Flag> flags{
      {"deffnm", word, "NAME", "The name, without extension, of every file that is not named by its own flag"},
      {"s", file, "FILE", "Run input from gmx grompp (topol.tpr)"},
      {"cpi", file, "[FILE]", "Continue from this checkpoint, if it exists (state.cpt)"},
      {"rerun", file, "FILE",
       "Compute the energies and forces of the frames of an .xtc, .trr, .gro, .g96 or .pdb file"},
      {"multidir", list, "DIR...", "Run a simulation in each of these folders, all at once"},
      {"replex", integer, "N", "Try to exchange the replicas of -multidir every N steps"},
      {"nex", integer, "N", "Try N random pairs each time, in place of the neighbours"},
      {"reseed", integer, "N", "The seed of the exchanges; -1 (default) takes the first replica's ld-seed"},
      {"plumed", file, "[FILE]", "Run this script with the PLUMED that PLUMED_KERNEL names (plumed.dat)"},
      {"tableb", list, "FILE...", "The tables of bonds, angles and dihedrals: NAME_b0.xvg, NAME_a0.xvg, NAME_d0.xvg"},
      {"dd", list, "X Y Z", "The domains along each box vector, under mpirun (default: the least traffic)"},
      {"dlb", choice, "auto|no|yes", "Move the borders of the domains to even out the load, unless no"},
      {"o", file, "FILE", "Trajectory in full precision (traj.trr)"},
      {"x", file, "FILE", "Compressed trajectory (traj_comp.xtc)"},
      {"c", file, "FILE", "Final structure, .gro or .pdb (confout.gro)"},
      {"e", file, "FILE", "Energies (ener.edr)"},
      {"g", file, "FILE", "Log (md.log)"},
      {"cpo", file, "FILE", "Checkpoint (state.cpt)"},
      {"dhdl", file, "FILE", "Derivatives and differences of the energy with lambda (dhdl.xvg)"},
      {"xvg", choice, "xmgrace|xmgr|none", "With none, .xvg files have no title and no legend"},
      {"nsteps", integer, "N", "Take N steps in place of the input's number; -1 means no end"},
      {"maxh", real, "HOURS", "Write a checkpoint and stop after 0.99 of this time"},
      {"cpt", real, "MINUTES", "Time between checkpoints (15); negative means none at all"},
      {"cpnum", toggle, "", "Also keep each checkpoint with its step in its name"},
      {"append", toggle, "yes", "Continue the checkpoint's files, or else write NAME.partNNNN.EXT"},
      {"confout", toggle, "yes", "Write the final structure and the final checkpoint"},
      {"backup", toggle, "yes", "Keep an existing output as #NAME.1#"},
      {"resethway", toggle, "", "Measure the speed over the second half of the run"},
      {"resetstep", integer, "N", "Measure the speed from the run's Nth step on"},
      {"v", toggle, "", "Show the step, the speed and the time left"},
      {"stepout", integer, "N", "The least number of steps between two lines of -v (100)"},
      {"quiet", toggle, "", "Leave out the lines that say what is run, and on what"},
      {"nice", integer, "N", "Set the process's niceness"},
      {"version", toggle, "", "Print the release"},
  };
  for (const ModuleKind* kind : module_kinds()) {
    for (const ModuleFile& own : kind->files) flags.push_back({own.flag, file, "FILE", own.help});
    if (kind->input.name != nullptr) flags.push_back({kind->input.flag, file, "FILE", kind->input.help});
  }
  return with_engine_flags(std::move(flags));
}

void add_accepted_flags(std::vector<Flag>& flags) {
  using enum Flag::Type;
  const auto accept = [&](std::string_view instead, std::initializer_list<Flag> group) {
    for (const Flag& flag : group) {
      flags.push_back({flag.name, flag.type, flag.value, instead, Flag::Support::accepted});
    }
  };
  constexpr std::string_view places = "auto|cpu|gpu";
  accept("the whole step runs on one device", {{"pme", choice, places},
                                               {"pmefft", choice, places},
                                               {"bonded", choice, places},
                                               {"update", choice, places},
                                               {"nbfe", choice, places}});
  accept("every rank has a part of the mesh", {{"npme", integer}, {"ntomp_pme", integer}});
  accept("the decomposition has no such setting", {{"ddorder", word},
                                                   {"dds", real},
                                                   {"rdd", real},
                                                   {"rcon", real},
                                                   {"ddcheck", toggle},
                                                   {"ddbondcomm", toggle},
                                                   {"gcom", integer}});
  accept("replicas whose potentials differ always exchange by their cross energies", {{"hrex", toggle}});
  accept("there is no copyright notice to print", {{"copyright", toggle}});
  accept("a rerun always places the virtual sites anew", {{"rerunvsite", toggle}});
}

void add_refused_flags(std::vector<Flag>& flags) {
  using enum Flag::Type;
  const auto refuse = [&](std::string_view feature, std::initializer_list<Flag> group) {
    for (const Flag& flag : group) flags.push_back({flag.name, flag.type, flag.value, feature, Flag::Support::refused});
  };
  refuse("tabulated pair potentials", {{"table", file}, {"tablep", file}});
  refuse("essential dynamics", {{"ei", file}, {"eo", file}});
  refuse("membrane embedding", {{"membed", file}, {"mp", file}, {"mn", file}});
  refuse("a file of the electric field", {{"field", file}});
  refuse("test particle insertion", {{"tpi", file}, {"tpid", file}});
  refuse("enforced rotation", {{"ro", file}, {"ra", file}, {"rs", file}, {"rt", file}});
  refuse("normal modes", {{"mtx", file}});
  refuse("ion swapping", {{"swap", file}});
  refuse("printing large forces", {{"pforce", real}});
  refuse("interactive dynamics",
         {{"if", file}, {"imdport", integer}, {"imdwait", toggle}, {"imdterm", toggle}, {"imdpull", toggle}});
}

/// The flag's own value, or else that of -deffnm, or else the default.
std::string base_name(const Flags& flags, const fs::path& folder, std::string_view flag, const char* default_name) {
  if (std::string own = flags.word(flag).value_or(""); !own.empty()) return folder / own;
  std::string common = folder / flags.word("deffnm").value_or(default_name);
  if (std::error_code ignored; file_type(common) == ".tpr" && !fs::exists(common + ".tpr", ignored)) {
    common.resize(common.rfind('.'));
  }
  return common;
}

/// Names the formats that GROMACS writes and octomd does not, so that NAME.g96 does not become NAME.g96.gro.
void refuse_other_formats(const Flags& flags, std::vector<std::string>& unsupported) {
  for (const char* flag : {"o", "x", "c"}) {
    const std::string name = flags.word(flag).value_or("");
    for (const char* extension : {".tng", ".h5md", ".cpt", ".g96", ".brk", ".ent", ".esp"}) {
      if (file_type(name) == extension) unsupported.push_back(text("-{} {} (writing {} files)", flag, name, extension));
    }
  }
}

fs::path rerun_name(const std::string& name) {
  if (std::ranges::find(trajectory_types, file_type(name)) != trajectory_types.end()) return name;
  std::error_code ignored;
  for (const char* extension : trajectory_types) {
    if (fs::exists(name + extension, ignored)) return name + extension;
  }
  return fs::path(name).has_extension() ? name : name + trajectory_types.front();
}

void read_file_names(const Flags& flags, const fs::path& folder, MdrunOptions& options) {
  const auto name = [&](std::string_view flag, const char* default_name, std::string_view extension) {
    return with_extension(base_name(flags, folder, flag, default_name), extension);
  };
  const auto table_name = [&](std::string_view flag, const char* default_name) {
    const bool is_shared = flags.word(flag).value_or("").empty() && flags.word("deffnm");
    return with_extension(base_name(flags, folder, flag, default_name) + (is_shared ? text("_{}", default_name) : ""),
                          ".xvg");
  };
  // A checkpoint saved as state.cpt.bak must not pass for a missing one, which would start the run afresh.
  const auto input_name = [&](std::string_view flag, const char* default_name, std::string_view extension) {
    const fs::path given = folder / flags.word(flag).value_or("");
    const fs::path completed = name(flag, default_name, extension);
    std::error_code ignored;
    return given.has_extension() && fs::is_regular_file(given, ignored) && !fs::exists(completed, ignored) ? given
                                                                                                           : completed;
  };
  options.input = input_name("s", "topol", ".tpr");
  if (flags.word("cpi")) options.files.restart = input_name("cpi", "state", ".cpt");
  if (flags.word("rerun")) options.rerun = rerun_name(base_name(flags, folder, "rerun", "rerun"));
  if (flags.word("plumed")) options.plumed = {.path = input_name("plumed", "plumed", ".dat"), .folder = folder};
  for (const std::string& table : flags.list("tableb"))
    options.tables.emplace_back(with_extension(folder / table, ".xvg"));
  const bool is_pdb = file_type(flags.word("c").value_or("")) == ".pdb";
  options.files.outputs.names = {.log = name("g", "md", ".log"),
                                 .energies = name("e", "ener", ".edr"),
                                 .trr = name("o", "traj", ".trr"),
                                 .xtc = name("x", "traj_comp", ".xtc"),
                                 .structure = name("c", "confout", is_pdb ? ".pdb" : ".gro"),
                                 .checkpoint = name("cpo", "state", ".cpt"),
                                 .dhdl = name("dhdl", "dhdl", ".xvg")};
  for (const ModuleKind* kind : module_kinds()) {
    for (const ModuleFile& file : kind->files)
      options.files.outputs.names.tables[file.name] = table_name(file.flag, file.name);
    if (const ModuleFile& file = kind->input; file.name != nullptr)
      options.module_inputs[file.name] = name(file.flag, file.name, ".xvg");
  }
  options.files.outputs.folder = folder;
  refuse_other_formats(flags, options.unsupported);
}

void read_exchange(const Flags& flags, MdrunOptions& options) {
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  options.exchange = {.interval = integer_in_range(flags, "replex", 0, most).value_or(0),
                      .swaps = integer_in_range(flags, "nex", 0, most).value_or(0),
                      .seed = flags.integer("reseed").value_or(-1)};
  if (options.exchange.interval > 0) return;
  for (const char* flag : {"nex", "reseed"}) {
    if (const auto value = flags.word(flag)) {
      options.notes.push_back(text("-{} {}: nothing is exchanged without -replex", flag, *value));
    }
  }
}

}  // namespace

std::span<const Flag> mdrun_flags() {
  static const std::vector<Flag> flags = [] {
    std::vector<Flag> all = working_flags();
    add_accepted_flags(all);
    add_refused_flags(all);
    return all;
  }();
  return flags;
}

std::vector<fs::path> read_folders(const Flags& flags) {
  std::vector<fs::path> folders;
  for (const std::string& name : flags.list("multidir")) {
    if (std::error_code ignored; !fs::is_directory(name, ignored)) {
      throw Error(ErrorKind::input, text("-multidir: there is no folder '{}'", name));
    }
    folders.emplace_back(name);
  }
  if (flags.integer("replex") > 0 && folders.size() < 2) {
    throw Error(ErrorKind::usage, "-replex needs at least two replicas", "name their folders with -multidir");
  }
  return folders.empty() ? std::vector<fs::path>(1) : folders;
}

MdrunOptions read_mdrun_options(const Flags& flags, const fs::path& folder) {
  if (!flags.operands().empty()) {
    throw Error(ErrorKind::usage, text("'{}' belongs to no flag", flags.operands().front()),
                "name the run input with -s or -deffnm");
  }
  MdrunOptions options;
  for (const auto& [flag, instead] : flags.given(Flag::Support::accepted)) {
    options.notes.push_back(text("{}: {}", flag, instead));
  }
  for (const auto& [flag, feature] : flags.given(Flag::Support::refused)) {
    options.unsupported.push_back(text("{} ({})", flag, feature));
  }
  judge_gmx_variables(options.notes, options.unsupported);
  read_file_names(flags, folder, options);
  read_exchange(flags, options);
  options.engine = engine_options(flags);
  options.pressure_tolerance = number_variable<double>("GMX_VERLET_BUFFER_PRESSURE_TOLERANCE");

  options.files.append = flags.toggle("append");
  if (const auto minutes = flags.real("cpt")) options.files.checkpoint_seconds = 60 * *minutes;
  options.files.dumps_blow_up = !is_variable_set("GMX_SUPPRESS_DUMP");
  options.files.outputs.numbered_checkpoints = flags.toggle("cpnum").value_or(false);
  const std::string viewer = flags.word("xvg").value_or(environment("GMX_VIEW_XVG").value_or("xmgrace"));
  options.files.outputs.xvg_legends = viewer == "xmgrace" || viewer == "xmgr";
  options.files.outputs.xvg_legends = flags.word("xvg") != "none";
  options.files.outputs.final_structure = flags.toggle("confout").value_or(true);
  options.files.outputs.backup_limit =
      flags.toggle("backup").value_or(true) ? number_variable<int>("GMX_MAXBACKUP").value_or(default_backup_limit) : 0;

  if (const auto steps = integer_in_range(flags, "nsteps", steps_from_input, endless_steps);
      steps != steps_from_input) {
    options.steps = steps;
  }
  if (options.steps && options.rerun) {
    options.notes.push_back(text("-nsteps {}: a rerun takes every frame", *options.steps));
  }
  if (const double hours = flags.real("maxh").value_or(-1); hours > 0) {
    options.max_seconds = usable_share_of_time * 3600 * hours;
  }
  if (const auto step = integer_in_range(flags, "resetstep", -1, endless_steps); step >= 0) options.reset_step = step;
  options.reset_halfway = flags.toggle("resethway").value_or(false);

  options.terminal.verbose = flags.toggle("v").value_or(false);
  options.terminal.quiet = flags.toggle("quiet").value_or(false);
  options.terminal.progress_steps = integer_in_range(flags, "stepout", 0, endless_steps).value_or(100);
  options.niceness = static_cast<int>(integer_in_range(flags, "nice", -20, 19).value_or(0));
  return options;
}

}  // namespace octomd
