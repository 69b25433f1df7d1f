#include "cli/engine_flags.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "cli/gmx_variables.h"
#include "cli/signals.h"
#include "device/cpu/processors.h"
#include "device/environment.h"
#include "engine/self_check.h"
#include "formats/file_type.h"
#include "run/summaries.h"

namespace octomd {
namespace {

constexpr int max_list_interval = 1'000'000;
constexpr int max_threads = 4096;
constexpr int max_domains_in_process = 64;

struct GpuList {
  std::string source;  ///< A flag or a variable.
  std::string list;
};

std::optional<GpuList> given_gpus(const Flags& flags, std::string_view flag, const char* variable) {
  const auto by_flag = flags.word(flag);
  const auto by_variable = environment(variable);
  if (by_flag && by_variable)
    throw Error(ErrorKind::usage, text("both -{} and {} are given", flag, variable), "drop one");
  if (by_flag) return GpuList{text("-{}", flag), *by_flag};
  return by_variable ? std::optional(GpuList{variable, *by_variable}) : std::nullopt;
}

/// GROMACS's lists of GPUs are either digits, or numbers with commas.
std::vector<int> gpu_list(const GpuList& given) {
  const auto& [source, list] = given;
  const bool has_commas = list.find(',') != std::string::npos;
  std::vector<int> gpus;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = has_commas ? std::min(list.find(',', start), list.size()) : start + 1;
    if (list.find_first_not_of("0123456789,") != std::string::npos ||
        std::from_chars(list.data() + start, list.data() + end, gpus.emplace_back()).ec != std::errc()) {
      throw Error(ErrorKind::usage, text("{} takes numbers of GPUs, as in 0, 01 or 10,11; not '{}'", source, list),
                  "`octomd devices` lists them");
    }
    start = has_commas ? end + 1 : end;
  }
  return gpus;
}

/// Placements take the GPUs of -gpu_id in turn. -gputasks has a run of entries for each placement, of which the first
/// counts. Returns the list that decided.
std::optional<GpuList> choose_gpu(const Flags& flags, const Placement& placement, DeviceChoice& choice,
                                  std::vector<std::string>& notes) {
  choice.turn = placement.turn;
  choice.sharers = placement.in_process;
  const auto tasks = given_gpus(flags, "gputasks", "GMX_GPUTASKS");
  auto given = tasks ? tasks : given_gpus(flags, "gpu_id", "GMX_GPU_ID");
  if (!given) return std::nullopt;
  const std::vector<int> gpus = gpu_list(*given);
  const int count = static_cast<int>(gpus.size());
  choice.index = gpus[tasks ? placement.turn * count / placement.on_node : placement.turn % count];
  choice.sharers = (placement.in_process - 1) / static_cast<int>(std::set(gpus.begin(), gpus.end()).size()) + 1;
  if (count > placement.on_node) {
    notes.push_back(text("{} {}: the whole run is on GPU {}", given->source, given->list, *choice.index));
  }
  return given;
}

ThreadChoice thread_choice(const Flags& flags, const Placement& placement, std::vector<std::string>& notes) {
  const auto number = [&](std::string_view flag) {
    return static_cast<int>(integer_in_range(flags, flag, 0, max_threads).value_or(0));
  };
  const auto place = [&](std::string_view flag) {
    return static_cast<int>(std::clamp<std::int64_t>(flags.integer(flag).value_or(0), INT_MIN, INT_MAX));
  };
  ThreadChoice choice{
      .offset = place("pinoffset"), .stride = place("pinstride"), .team = placement.team, .teams = placement.teams};
  const int ranks = std::max(number("ntmpi"), 1);
  int each = number("ntomp");
  if (ranks > 1) {
    notes.push_back(text("-ntmpi {}: it only multiplies the threads, since ranks are started by mpirun", ranks));
    if (each == 0) each = std::min(cpu::threads_from_environment().value_or(0), max_threads);
  }
  if (const int count = number("nt") > 0 ? number("nt") : std::min(ranks * each, max_threads); count > 0) {
    choice.count = count;
  }
  if (const std::string pin = flags.word("pin").value_or("auto"); pin != "auto") {
    choice.pinning = pin == "on" ? Pinning::on : Pinning::off;
  }
  return choice;
}

DeviceChoice on_cpu(const DeviceChoice& choice, std::string_view asker) {
  if (choice.require_gpu)
    throw Error(ErrorKind::usage, text("-nb gpu asks for a GPU, but {} for none", asker), "drop one");
  if (choice.backend == "auto" || choice.backend == "cpu") return {.backend = "cpu", .threads = choice.threads};
  for (const DeviceListing& device : list_devices()) {
    if (device.backend == choice.backend && !device.is_gpu && device.problem.empty()) {
      return {.backend = device.backend, .index = device.index};
    }
  }
  throw Error(ErrorKind::device, text("{} asks for a CPU, but -backend {} has none", asker, choice.backend),
              "drop one");
}

std::unique_ptr<Device> open_as_asked(const Flags& flags, const Placement& placement, std::vector<std::string>& notes) {
  DeviceChoice choice{.backend = flags.word("backend").value_or("auto"), .require_gpu = flags.word("nb") == "gpu"};
  choice.threads = thread_choice(flags, placement, notes);
  const std::optional<GpuList> gpus = choose_gpu(flags, placement, choice, notes);
  if (flags.word("nb") == "cpu") {
    choice = on_cpu(choice, "-nb cpu");
  } else if (const auto variable = variable_against_gpus()) {
    choice = on_cpu(choice, *variable);
    notes.push_back(text("{}: no GPU is used", *variable));
  }
  choice.reproducible = flags.toggle("reprod") == true;
  const bool asks_for_pinning = flags.word("pin") == "on" || choice.threads.offset != 0 || choice.threads.stride != 0;
  const std::string unpinned = asks_for_pinning ? cpu::lay_out_threads(choice.threads, cpu::find_allowance()).note : "";

  std::vector<std::string> passed_over;
  std::unique_ptr<Device> device;
  try {
    device = open_checked_device(choice, &passed_over, [] { return stop_signal().has_value(); });
  } catch (const Error& error) {
    if (!gpus || error.kind() != ErrorKind::device) throw;
    throw Error(error.kind(), text("with {} {}, {}", gpus->source, gpus->list, error.what()), error.hint());
  }
  if (!passed_over.empty()) {
    notes.push_back(lost_gpu_warning(device->properties(), passed_over));
  } else if (choice.backend == "auto" && device->is_cpu()) {
    notes.emplace_back("no GPU was found, so the run is on the CPU");
  }
  if (!unpinned.empty() && device->properties().backend == "cpu") notes.push_back(unpinned);
  return device;
}

}  // namespace

std::vector<Flag> with_engine_flags(std::vector<Flag> own) {
  using enum Flag::Type;
  own.insert(
      own.end(),
      {
          {"backend", word, "NAME", "auto (default), or a back end that `octomd devices` lists"},
          {"nb", choice, "auto|cpu|gpu", "Where the whole run goes; gpu fails if none is usable"},
          {"gpu_id", word, "LIST", "GPUs, as in 0, 01 or 10,11: one simulation uses all, and several take turns"},
          {"gputasks", word, "LIST", "The GPU of each simulation on the node, in place of -gpu_id"},
          {"nt", integer, "N", "Threads of each simulation on the CPU (default: OMP_NUM_THREADS, or its share)"},
          {"ntomp", integer, "N", "The same, if -nt is not given"},
          {"ntmpi", integer, "N", "Multiplies -ntomp or OMP_NUM_THREADS; ranks are started by mpirun"},
          {"pin", choice, "auto|on|inherit|off", "Pin the threads; auto does so if they fill the CPUs"},
          {"pinoffset", integer, "N", "The first CPU to pin to"},
          {"pinstride", integer, "N", "The distance between pinned threads"},
          {"nstlist", integer, "N", "Steps between pair searches (default: chosen for speed)"},
          {"pairkernel", choice, "auto|rows|tiles", "The GPU's pair kernel; auto times both on first use"},
          {"tunepme", toggle, "yes", "Tune the Ewald splitting, cut-off and grid, at equal accuracy"},
          {"reprod", toggle, "", "The same bits in every run on this device, also across restarts"},
      });
  return with_help_flags(std::move(own));
}

bool asks_for_help(const Flags& flags) { return flags.toggle("h") == true || flags.toggle("help") == true; }

int named_gpu_count(const Flags& flags) {
  const auto given = given_gpus(flags, "gpu_id", "GMX_GPU_ID");
  if (!given || given_gpus(flags, "gputasks", "GMX_GPUTASKS") || !may_use_gpus(flags)) return 1;
  const auto count = std::ssize(gpu_list(*given));
  if (count > max_domains_in_process)
    throw Error(ErrorKind::usage, text("{} names {} GPUs, and one process drives at most {}", given->source, count,
                                       max_domains_in_process));
  return static_cast<int>(count);
}

bool may_use_gpus(const Flags& flags) {
  return flags.word("nb") != "cpu" && flags.word("backend") != "cpu" && !variable_against_gpus();
}

std::unique_ptr<Device> open_chosen_device(const Flags& flags, std::vector<std::string>& notes,
                                           const Placement& placement) {
  // Not every OpenCL runtime survives being started by two threads at once.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  std::unique_ptr<Device> device = open_as_asked(flags, placement, notes);
  if (const std::string& backend = device->properties().backend; backend != "cpu") {
    for (const char* flag : {"nt", "ntomp", "pin", "pinoffset", "pinstride"}) {
      if (const auto value = flags.word(flag)) {
        notes.push_back(text("-{} {}: the {} back end has no threads to set", flag, *value, backend));
      }
    }
  }
  return device;
}

EngineOptions engine_options(const Flags& flags) {
  EngineOptions options{.tune_pme = flags.toggle("tunepme").value_or(true)};
  if (const auto interval = integer_in_range(flags, "nstlist", 0, max_list_interval).value_or(0); interval > 0) {
    options.list_interval = static_cast<int>(interval);
  }
  if (const std::string kernel = flags.word("pairkernel").value_or("auto"); kernel != "auto") {
    options.pair_kernel = kernel == "rows" ? PairKernel::rows : PairKernel::tiles;
  }
  return options;
}

std::optional<std::int64_t> integer_in_range(const Flags& flags, std::string_view name, std::int64_t low,
                                             std::int64_t high) {
  const auto value = flags.integer(name);
  if (value && *value < low)
    throw Error(ErrorKind::usage, text("-{} is {}, but must be at least {}", name, *value, low));
  if (value && *value > high)
    throw Error(ErrorKind::usage, text("-{} is {}, but must be at most {}", name, *value, high));
  return value;
}

std::filesystem::path with_extension(const std::string& name, std::string_view extension) {
  return file_type(name) == extension ? name : text("{}{}", name, extension);
}

}  // namespace octomd
