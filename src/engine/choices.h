#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/list_tuner.h"
#include "engine/simulation.h"
#include "engine/stepper.h"

namespace octomd {

/// What a simulation chooses for speed, within the input's accuracy, and revises as it runs. The first rank chooses for
/// all. No batch may be pending in a stepper that it is given, and a search must follow. The system and the settings
/// must outlive it.
class Choices {
 public:
  Choices(Device& device, const System& system, const RunParams& params, const State& state,
          const EngineOptions& options);

  const Tuning& tuning() const { return tuning_; }
  const ListSettings& list() const { return tuning_.list; }
  ListTuner& tuner() { return *tuner_; }

  /// Whether another choice is the cure for this trouble.
  static bool may_cure(int trouble);
  /// Makes that choice, and returns whether it may help.
  bool cure(const Status& status, Stepper& stepper, std::int64_t step);
  /// For what the tuner has learnt, and for the present box.
  void choose_list(Stepper& stepper, std::int64_t step, double failed_radius = HUGE_VAL);

  /// For Replay::choices. Loading fails if the values are not such.
  std::vector<double> save(const Stepper& stepper) const;
  bool load(std::span<const double> values, Stepper& stepper);

  /// Lines for the log, if the lists have changed.
  std::vector<std::string> describe_changes() const;

 private:
  const System* system_;
  std::optional<ListTuner> tuner_;
  Tuning tuning_;
  std::int64_t list_changes_ = 0, last_list_change_ = 0;
};

}  // namespace octomd
