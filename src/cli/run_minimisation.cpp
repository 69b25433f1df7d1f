#include <optional>
#include <string>
#include <variant>

#include "base/text.h"
#include "cli/job.h"
#include "cli/progress.h"
#include "engine/minimisation.h"
#include "engine/tuning.h"
#include "forces/nonbonded/kernel_choice.h"

namespace octomd {
namespace {

/// Scripts look for these words of GROMACS's.
std::string verdict(const MinimisationResult& result, const Minimisation& settings) {
  const bool is_steepest = settings.method == Minimisation::Method::steepest_descent;
  const char* method = is_steepest ? "Steepest Descents" : "Polak-Ribiere Conjugate Gradients";
  const double goal = settings.force_tolerance;
  const std::int64_t steps = result.steps + 1;  // GROMACS counts the starting structure.
  switch (result.end) {
    case MinimisationResult::End::converged:
      return text("{} converged to Fmax < {:g} in {} steps\n", method, goal, steps);
    case MinimisationResult::End::machine_precision:
      return text("{} converged to machine precision in {} steps,\nbut did not reach the requested Fmax < {:g}.\n",
                  method, steps, goal);
    default:
      return text("{} did not converge to Fmax < {:g} in {} steps.\n", method, goal, steps);
  }
}

}  // namespace

bool run_minimisation(const Job& job) {
  const TprFile& input = job.input;
  const auto tiles = choose_tiles(job.device, job.options.engine.pair_kernel);
  MinimisationRun minimisation(job.device, input.system, input.params, input.state, tiles);
  job.start({describe_pair_kernel(tiles)});

  Progress progress(job.options.verbose, 0);
  std::optional<std::string> reason_to_stop;
  const MinimisationResult result = minimisation.run(job.outputs.reporters(), [&](const MinimisationProgress& best) {
    if (progress.is_due(best.steps)) {
      progress.show(best.steps, text("Epot {:.6e}, Fmax {:.5e} on atom {}", best.potential, best.max_force,
                                     best.max_force_atom + 1));
    }
    reason_to_stop = job.reason_to_stop();
    return reason_to_stop.has_value();
  });
  progress.end_line();

  if (reason_to_stop) {
    job.announce(text("{}, so the minimisation stops; its best structure is the last frame of {}\n", *reason_to_stop,
                      job.outputs.options().names.trr.string()));
  } else {
    job.outputs.write_final_structure();
  }
  job.announce(
      text("\n{}Potential Energy  = {:14.7e}\nMaximum force     = {:14.7e} on atom {}\n"
           "Norm of force     = {:14.7e}\n",
           verdict(result, std::get<Minimisation>(input.params.method)), result.potential, result.max_force,
           result.max_force_atom + 1, result.force_norm));
  return !reason_to_stop;
}

}  // namespace octomd
