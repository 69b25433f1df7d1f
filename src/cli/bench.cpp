#include <cmath>
#include <cstdlib>
#include <numbers>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/ranks.h"
#include "cli/run_input.h"
#include "engine/orders.h"
#include "engine/simulation.h"
#include "model/check.h"
#include "pairs/effective_density.h"
#include "run/options.h"
#include "run/summaries.h"

namespace octomd {
namespace {

constexpr std::int64_t warm_up_steps = 1000;
constexpr double warm_up_seconds = 2;
constexpr double timed_seconds = 5;

/// Makes the engine compute energies as often as a real run does.
class EnergySink : public Reporter {
 public:
  explicit EnergySink(int interval) : interval_(interval) {}

  FrameFields needs(StepPlace place) const override { return {.energies = is_due(place.step, interval_)}; }
  void report(const Frame& /*frame*/) override {}

 private:
  int interval_;
};

void run_at_most(Simulation& simulation, std::int64_t steps, double seconds) {
  const Stopwatch clock(simulation.step());
  simulation.run_until(clock.first_step() + steps,
                       [&](std::int64_t step) { return step > clock.first_step() && clock.seconds() >= seconds; });
}

/// A measure of the pair kernel that compares across systems and cut-offs.
std::string time_per_pair(const std::vector<KernelTime>& kernels, const TprFile& input, int domains) {
  double seconds = 0;
  for (const KernelTime& kernel : kernels) {
    if (kernel.name == "pair_rows" || kernel.name == "pair_tiles")
      seconds += kernel.launches_per_step * kernel.seconds_per_launch;
  }
  const double cutoff = pair_cutoff(input.params.nonbonded);
  const double neighbours = 4 * std::numbers::pi / 3 * std::pow(cutoff, 3) * effective_density(input.state, cutoff);
  const double pairs = input.system.atom_count() * neighbours / 2 / domains;
  return text("Pair kernel: {:.2f} ps per pair inside the cut-off ({:.3g} pairs, estimated from the density)\n",
              1e12 * seconds / pairs, pairs);
}

/// Prints a report on the first rank, and returns the seconds of a step there.
double time_run(const Flags& flags, const TprFile& input, const Member& member, const EngineOptions& options) {
  const auto steps = integer_in_range(flags, "nsteps", 1, endless_steps);
  std::vector<std::string> notes;
  const std::unique_ptr<Device> device = open_chosen_device(flags, notes, member.placement);
  if (member.ranks.size() < named_gpu_count(flags)) notes.clear();  // They have been given for all GPUs.
  if (member.ranks.rank() > 0) {
    Simulation simulation(*device, input.system, input.params, input.state, options, {});
    follow_orders(simulation, member.ranks);
    return 0;
  }
  print(device_summary(device->properties()) + note_lines(notes));
  EnergySink energies(input.params.output.energy_calculation);
  Simulation simulation(*device, input.system, input.params, input.state, options, {&energies});
  run_at_most(simulation, std::min(warm_up_steps, steps.value_or(warm_up_steps)), warm_up_seconds);

  const Stopwatch clock(simulation.step());
  if (steps) {
    simulation.run_until(clock.first_step() + *steps);
  } else {
    run_at_most(simulation, endless_steps, timed_seconds);
  }
  const Timing timing = clock.timing(simulation.step(), input.params.time_step);
  print(as_lines(simulation.describe()) + as_lines(simulation.describe_run()) + '\n');
  const std::vector<KernelTime> kernels = simulation.profile();
  print(kernel_table(kernels) + '\n' + time_per_pair(kernels, input, member.ranks.size()));
  print(text("Device memory: {:.1f} MB\nTimed over {} steps\n\n{}", static_cast<double>(device->meter().peak()) / 1e6,
             timing.steps, performance_lines(timing)));
  return timing.wall_seconds / static_cast<double>(timing.steps);
}

double time_on_one(const Flags& flags, const TprFile& input) {
  double seconds = 0;
  run_domains(1, [&](const Member& member) { seconds = time_run(flags, input, member, engine_options(flags)); });
  return seconds;
}

void time_on_several(const Flags& flags, const TprFile& input, int count) {
  widen_gpu_queues();
  double seconds = 0;
  run_domains(count, [&](const Member& member) {
    EngineOptions options = engine_options(flags);
    options.decomposition.ranks = &member.ranks;
    options.times_choices = false;
    const double own = time_run(flags, input, member, options);
    if (member.ranks.rank() == 0) seconds = own;
  });
  print("\nThe same on the first GPU alone\n");
  try {
    const double alone = time_on_one(flags, input);
    print(text("\n{} GPUs run at {:.2f} times the speed of one\n", count, alone / seconds));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::device) throw;
    print(text("It cannot run there: {}\n", error.what()));
  }
}

}  // namespace

std::span<const Flag> bench_flags() {
  static const std::vector<Flag> flags =
      with_engine_flags({{"nsteps", Flag::Type::integer, "N", "Time N steps (default: as many as take 5 s)"}});
  return flags;
}

int bench_command(Arguments arguments) {
  const Flags flags(bench_flags(), arguments, "bench");
  if (asks_for_help(flags)) {
    print(
        "Usage: octomd bench FILE.tpr [FLAGS]\n\nPrints the speed and the time of each kernel. Writes no file.\n"
        "With several GPUs in -gpu_id, it gives the kernels of the slowest, and compares them all with one.\n\n" +
        describe_flags(bench_flags()));
    return EXIT_SUCCESS;
  }
  if (flags.operands().size() != 1) throw Error(ErrorKind::usage, "octomd bench takes one .tpr file");
  integer_in_range(flags, "nsteps", 1, endless_steps);
  const std::filesystem::path name = with_extension(flags.operands().front(), ".tpr");
  TprFile input = read_supported_input(name);
  if (input.params.traits().minimises) {
    throw Error(ErrorKind::usage, text("{} is a minimisation, and octomd bench times dynamics", name.string()));
  }
  input.params.step_count = -1;

  print(input_summary(input, name));
  if (const int count = named_gpu_count(flags); count > 1) {
    time_on_several(flags, input, count);
  } else {
    time_on_one(flags, input);
  }
  return EXIT_SUCCESS;
}

}  // namespace octomd
