#include "api/session.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "engine/self_check.h"
#include "forces/modules.h"
#include "ranks/threads.h"

namespace octomd {
namespace {

class Observer final : public Reporter {
 public:
  Observer(std::int64_t interval, FrameFields fields, std::function<void(const Frame&)> observe)
      : interval_(interval), fields_(fields), observe_(std::move(observe)) {}

  /// A step that ends the files comes again when the run goes on.
  FrameFields needs(StepPlace place) const override {
    return !place.is_last && is_due(place.step, interval_) ? fields_ : FrameFields{};
  }
  void report(const Frame& frame) override { observe_(frame); }

 private:
  std::int64_t interval_;
  FrameFields fields_;
  std::function<void(const Frame&)> observe_;
};

std::unique_ptr<Device> open_last(Settings& settings) {
  const DeviceChoice choice = take_device_choice(settings);
  settings.refuse_the_rest();
  return open_checked_device(choice);
}

FileOptions files_named(const std::string& name, Settings settings) {
  FileOptions files{.outputs = {.names = {.log = name + ".log",
                                          .energies = name + ".edr",
                                          .trr = name + ".trr",
                                          .xtc = name + ".xtc",
                                          .structure = name + ".gro",
                                          .checkpoint = name + ".cpt",
                                          .dhdl = name + ".xvg"}}};
  for (const ModuleKind* kind : module_kinds()) {
    for (const ModuleFile& file : kind->files)
      files.outputs.names.tables[file.name] = text("{}_{}.xvg", name, file.name);
  }
  const auto toggle = [&](std::string_view key) -> std::optional<bool> {
    const auto choice = settings.choice(key, {"no", "yes"});
    return choice ? std::optional(*choice == 1) : std::nullopt;
  };
  if (const auto checkpoint = settings.word("cpi"); checkpoint && *checkpoint != "no") {
    files.restart = *checkpoint == "yes" ? files.outputs.names.checkpoint.string() : *checkpoint;
  }
  files.append = toggle("append");
  if (double minutes = 0; settings.take("cpt", minutes)) files.checkpoint_seconds = 60 * minutes;
  files.outputs.numbered_checkpoints = toggle("cpnum") == true;
  files.outputs.final_structure = toggle("confout") != false;
  if (toggle("backup") == false) files.outputs.backup_limit = 0;
  settings.refuse_the_rest();
  return files;
}

ExchangeOptions exchange_options(Settings settings) {
  ExchangeOptions exchange;
  settings.take("replex", exchange.interval);
  settings.take("nex", exchange.swaps);
  settings.take("reseed", exchange.seed);
  settings.refuse_the_rest();
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  if (std::min(exchange.interval, exchange.swaps) < 0 || std::max(exchange.interval, exchange.swaps) > most) {
    throw Error(ErrorKind::usage, text("replex and nex must be from 0 to {}", most));
  }
  return exchange;
}

}  // namespace

void require_supported(TprFile& input, const std::string& name) {
  for (std::string& setting : unsupported_settings(input.system, input.params)) {
    input.unsupported.push_back(std::move(setting));
  }
  refuse_unsupported(input, name);
}

Session::Session(TprFile input, Settings settings)
    : Session(std::move(input), settings,
              {.input = "the input",
               .log_heading = text("octomd {}, as a library\n\n", version()),
               .engine = take_engine_options(settings),
               .steps = -1}) {}

Session::Session(TprFile input, Settings& settings, RunOptions options)
    : driver_(std::move(input), open_last(settings), std::move(options), *this) {}

std::optional<std::string> Session::reason_to_stop() const {
  if (is_stop_requested_) return "The program has asked for a stop";
  return std::nullopt;
}

void Session::run(std::int64_t steps) {
  driver_.run(steps);
  is_stop_requested_ = false;
}

void Session::rerun(const std::filesystem::path& trajectory, const std::optional<std::string>& name) {
  driver_.rerun(trajectory, name ? std::optional(files_named(*name, {})) : std::nullopt);
  is_stop_requested_ = false;
}

void Session::run_together(std::span<Session* const> sessions, std::int64_t steps, Settings settings) {
  const ExchangeOptions exchange = exchange_options(std::move(settings));
  if (std::ssize(sessions) < (exchange.interval > 0 ? 2 : 1)) {
    throw Error(ErrorKind::usage, text("{} simulations are too few", sessions.size()));
  }
  run_members(*single_rank(), static_cast<int>(sessions.size()), [&](const Member& member) {
    Session& session = *sessions[member.ensemble.index()];
    const std::unique_ptr<Driver, void (*)(Driver*)> joined(&session.driver_, [](Driver* own) { own->leave(); });
    try {
      joined->join(member, exchange);
      session.run(steps);
    } catch (const Error& error) {
      throw Error(error.kind(), text("simulation {}: {}", member.ensemble.index(), error.what()), error.hint());
    }
  });
}

void Session::every(std::int64_t interval, FrameFields fields, std::function<void(const Frame&)> observe) {
  if (interval < 1 || !fields.any()) throw Error(ErrorKind::usage, "an observer needs a positive interval and a field");
  driver_.add_observer(std::make_unique<Observer>(interval, fields, std::move(observe)));
}

void Session::write_files(const std::string& name, Settings settings) {
  driver_.open_files(files_named(name, std::move(settings)));
}

}  // namespace octomd
