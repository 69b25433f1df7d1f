#include "dynamics/coupling/baths.h"

#include "base/units.h"

namespace octomd {

Baths::Baths(Device& device, const RunParams& params) {
  std::vector<Bath> all_baths;
  std::vector<AnnealingPoint> all_points;
  for (const TemperatureGroup& group : params.thermostat.groups) {
    const Annealing& annealing = group.annealing;
    const int begin = static_cast<int>(all_points.size());
    for (std::size_t k = 0; k < annealing.times.size(); ++k) {
      all_points.push_back({annealing.times[k], annealing.temperatures[k]});
    }
    all_baths.push_back({group.degrees_of_freedom, group.temperature, group.tau, begin,
                         static_cast<int>(all_points.size()), annealing.periodic ? 1 : 0});
  }
  baths = device.upload(all_baths);
  points = device.upload(all_points);
}

CouplingClock coupling_clock(const RunParams& params, int interval) {
  return {params.start_time, params.time_step, interval * params.time_step, units::boltzmann};
}

}  // namespace octomd
