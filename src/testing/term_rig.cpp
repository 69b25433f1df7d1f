#include "testing/term_rig.h"

#include <utility>

namespace octomd::testing {

TermResult evaluate_terms(Domain& domain, const std::vector<const ForceTerm*>& terms, const State& state) {
  Device& device = domain.device();
  domain.set_box(state.box);
  domain.set_step(state.step);
  domain.set_positions(state.positions);
  device.write(domain.status, {Status{}});
  Step step;
  step.energy = step.virial = true;
  Plan plan;
  for (const ForceTerm* term : terms) term->add_tasks(plan, step, domain.forces);
  for (const ForceTerm* term : terms) term->add_later_tasks(plan, step, domain.forces);
  for (const ForceTerm* term : terms) term->add_last_tasks(plan, step);
  const Buffer<double> record = device.allocate<double>(domain.ledger.size());
  domain.close_ledger(plan, record, 0);
  device.run(std::move(plan));

  TermResult result{.forces = domain.read_forces(), .record = device.read(record)};
  result.energy = domain.ledger.potential(result.record);
  result.virial = Ledger::virial(result.record);
  result.status = device.read(domain.status)[0];
  return result;
}

}  // namespace octomd::testing
