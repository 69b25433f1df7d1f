#include "run/job.h"

#include <numeric>
#include <utility>

#include "base/text.h"
#include "base/version.h"
#include "report/log_parameters.h"
#include "run/summaries.h"

namespace octomd {

int Job::meeting_interval() const {
  int interval = 0;
  for (const auto& module : input.params.modules) interval = std::gcd(interval, module->meeting_interval());
  return interval;
}

AllGather Job::all_gather() const {
  if (member == nullptr) return [](const std::vector<double>& own) { return std::vector<std::vector<double>>{own}; };
  return [&ensemble = member->ensemble](const std::vector<double>& own) {
    const std::vector<double> values = ensemble.concatenate(own);
    std::vector<std::vector<double>> all;
    for (auto start = values.begin(); const std::ptrdiff_t size : ensemble.concatenate(std::vector{std::ssize(own)})) {
      all.emplace_back(start, start + size);
      start += size;
    }
    return all;
  };
}

std::vector<Reporter*> Job::reporters() const {
  std::vector<Reporter*> all = outputs ? outputs->reporters() : std::vector<Reporter*>{};
  for (const auto& observer : observers) all.push_back(observer.get());
  return all;
}

std::vector<HostForce*> Job::host_forces(RunKind kind) {
  std::vector<HostForce*> all;
  all.reserve(forces.size() + 1);
  for (const auto& force : forces) all.push_back(force.get());
  if (!plumed_script) return all;
  if (!plumed) plumed = std::make_unique<Plumed>(*plumed_script, input, is_continued);
  plumed->set_minimising(kind == RunKind::minimisation);
  all.push_back(plumed.get());
  return all;
}

double Job::bias_energy(std::int64_t step, const State& state, double potential) const {
  double energy = plumed ? plumed->try_atoms(step, state.box, state.positions, potential) : 0;
  for (const auto& force : forces) {
    if (force->is_on_device()) throw Error(ErrorKind::usage, "replicas cannot exchange with a force on the device");
    std::vector<Vec3f> positions;
    for (const AtomId atom : force->atoms_at(step)) positions.push_back(state.positions[atom]);
    std::vector<Vec3f> unused(positions.size());
    energy += force->compute(step, state.box, positions, unused).energy;
  }
  return energy;
}

void Job::start_files(const std::vector<std::string>& choices) {
  if (member != nullptr) member->ensemble.barrier();
  supervisor.tell(as_lines(outputs->start()));
  std::string summary = input_summary(input, options.input);
  if (files.restart) {
    summary += text("Checkpoint: {}, step {}; this is part {}\n", files.restart->string(), input.state.step,
                    outputs->options().simulation_part);
  }
  summary += device_summary(device->properties());
  const std::string notes = note_lines(options.notes);

  supervisor.introduce(text("octomd {}\n{}{}", version(), summary, notes),
                       note_lines(std::exchange(options.notes, {}), true));
  log(text("{}{}{}{}\n{}\nStarted mdrun on rank 0 {}\n\n", options.log_heading, input_parameters(input), summary, notes,
           as_lines(choices), local_time()));
}

Checkpoint Job::take_checkpoint(State state) const {
  if (plumed) plumed->note_checkpoint();
  if (outputs) return outputs->take_checkpoint(std::move(state));
  return {.state = std::move(state), .simulation_part = input.params.simulation_part};
}

void Job::log(const std::string& lines) const {
  if (outputs && outputs->is_started()) outputs->log(lines);
}

void Job::log_end() const { log(text("Finished mdrun on rank 0 {}\n\n", local_time())); }

void Job::announce(const std::string& lines) const {
  supervisor.tell(lines);
  log(lines);
}

std::optional<std::string> Job::reason_to_stop() const {
  if (auto reason = supervisor.reason_to_stop()) return reason;
  if (options.max_seconds && options.since_launch.seconds() >= *options.max_seconds) return "The time of -maxh is up";
  if (member != nullptr && member->has_other_failed) return "Another simulation has failed";
  return std::nullopt;
}

}  // namespace octomd
