#include "cli/job.h"

#include "base/text.h"
#include "base/version.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "cli/summaries.h"
#include "report/log_parameters.h"

namespace octomd {

void Job::start(const std::vector<std::string>& choices) const {
  member.ensemble.barrier();
  const std::string backups = as_lines(outputs.start());
  std::string summary = input_summary(input, options.input);
  if (options.restart && input.state.is_restart) {
    summary += text("Checkpoint: {}, step {}; this is part {}\n", options.restart->string(), input.state.step,
                    outputs.options().simulation_part);
  }
  summary += device_summary(device.properties());
  const std::string notes = note_lines(options.notes);

  say(backups + (options.quiet ? note_lines(options.notes, true) : text("octomd {}\n{}{}", version(), summary, notes)));
  outputs.log(text("{}{}{}{}\n{}\nStarted mdrun on rank 0 {}\n\n", log_heading, input_parameters(input), summary, notes,
                   as_lines(choices), local_time()));
}

void Job::announce(const std::string& lines) const {
  say(lines);
  outputs.log(lines);
}

std::optional<std::string> Job::reason_to_stop() const {
  if (const auto signal = stop_signal()) return text("Received {}", *signal);
  if (options.max_seconds && since_launch.seconds() >= *options.max_seconds) return "The time of -maxh is up";
  if (member.has_other_failed) return "Another simulation has failed";
  return std::nullopt;
}

}  // namespace octomd
