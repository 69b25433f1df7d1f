#include "dynamics/coupling/baths.h"

#include "base/units.h"

namespace octomd {

Baths::Baths(Domain& domain, const RunParams& params) {
  std::vector<AnnealingPoint> all_points;
  std::vector<int> starts;
  for (const TemperatureGroup& group : params.thermostat.groups) {
    const Annealing& annealing = group.annealing;
    starts.push_back(static_cast<int>(all_points.size()));
    for (std::size_t k = 0; k < annealing.times.size(); ++k) {
      all_points.push_back({annealing.times[k], annealing.temperatures[k]});
    }
  }
  points = domain.device().upload(all_points);
  // A schedule may be dropped for a constant temperature, but not changed.
  baths = domain.registry.parameters(params, [starts](const RunParams& now) {
    std::vector<Bath> all;
    for (const TemperatureGroup& group : now.thermostat.groups) {
      const int begin = starts[all.size()];
      all.push_back({group.degrees_of_freedom, group.temperature, group.tau, begin,
                     begin + static_cast<int>(group.annealing.times.size()), group.annealing.periodic ? 1 : 0});
    }
    return all;
  });
}

CouplingClock coupling_clock(const RunParams& params, int interval) {
  return {interval * params.time_step, units::boltzmann};
}

}  // namespace octomd
