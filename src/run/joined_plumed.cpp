#include "run/joined_plumed.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace octomd {

std::optional<int> group_for_plumed(const PlumedScript& script, Ensemble& ensemble) {
  const std::string word = std::ranges::max(ensemble.all_gather(joining_word(script).value_or("")));
  if (word.empty()) return std::nullopt;
  if (const std::optional<int> group = ensemble.mpi_group()) return group;
  throw Error(ErrorKind::usage,
              text("a PLUMED script uses {}, which joins the simulations through MPI, but they share a process", word),
              text("start octomd with mpirun -n {}, and use a PLUMED that was built with that MPI", ensemble.count()));
}

void require_same_steps(Ensemble& ensemble, bool is_dynamics, std::int64_t first_step,
                        std::optional<std::int64_t> last_step) {
  if (!is_dynamics)
    throw Error(ErrorKind::unsupported, "PLUMED joins the simulations, but only dynamics keeps them in step");
  const std::vector<std::string> spans = ensemble.all_gather(
      text("from step {} {}", first_step, last_step ? text("to step {}", *last_step) : "without end"));
  const auto other = std::ranges::find_if(spans, [&](const std::string& span) { return span != spans.front(); });
  if (other == spans.end()) return;
  throw Error(ErrorKind::input,
              text("PLUMED joins the simulations, but the first runs {}, and another {}", spans.front(), *other),
              "give them the same nsteps and init-step");
}

}  // namespace octomd
