#include "testing/runs.h"

#include <cmath>
#include <utility>

#include "engine/evaluator.h"

namespace octomd::testing {

std::vector<std::int64_t> Recorder::steps() const {
  std::vector<std::int64_t> all;
  all.reserve(frames.size());
  for (const Frame& frame : frames) all.push_back(frame.place.step);
  return all;
}

std::vector<Frame> run(Device& device, TprFile& input, int steps, Recorder recorder, const EngineOptions& options) {
  const State start = input.state;
  Simulation simulation(device, input.system, input.params, start, options, {&recorder});
  simulation.run_until(start.step + steps);
  input.state = simulation.state();
  return std::move(recorder.frames);
}

Frame evaluate(Device& device, const TprFile& input) {
  Evaluator evaluator(device, input.system, input.params, input.state);
  const std::vector<double> record = evaluator.evaluate();
  Frame frame{.energies = evaluator.potential_energies(record), .forces = evaluator.domain().read_forces()};
  for (Observable& extra : evaluator.extra_energies(record)) frame.energies.push_back(std::move(extra));
  frame.energies.push_back({"Virial", "kJ/mol", trace(Ledger::virial(record))});
  return frame;
}

double relative_error(const std::vector<Vec3f>& values, const std::vector<Vec3f>& exact) {
  double error = 0;
  double size = 0;
  for (std::size_t atom = 0; atom < exact.size(); ++atom) {
    error += dot(exact[atom] - values[atom], exact[atom] - values[atom]);
    size += dot(exact[atom], exact[atom]);
  }
  return std::sqrt(error / size);
}

}  // namespace octomd::testing
