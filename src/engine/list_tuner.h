#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "domain/domain.h"
#include "engine/tuning.h"
#include "pairs/choose_list.h"

namespace octomd {

/// Chooses the pair lists for the temperature, the density and the fastest atoms, and follows these through a run.
/// The system and the settings must outlive it.
class ListTuner {
 public:
  /// The first choice is for the state. It does not look at the tuning's own list.
  ListTuner(const Device& device, int ranks, const System& system, const RunParams& params, const Tuning& tuning,
            const Preferences& preferences, std::optional<int> search_interval, const State& state);

  /// The input's list if its radius is fixed, and otherwise the cheapest that keeps its tolerances.
  ListSettings choose();

  /// For when the settings have changed in place.
  void follow_parameters() { buffers_.reset(); }

  /// A list of `failed_radius`, if there is one, did not fit a box that came later.
  void measure_box(const Box& box, double failed_radius = HUGE_VAL);
  void measure_density(const State& state);

  /// For a batch that has ended in trouble_list_outrun.
  void note_outrun(const Status& status, const ListSettings& list);
  /// Whether a sound batch has ended so much hotter than its list allows that it should be repeated.
  bool note_overheating(const Status& status);

  enum class Verdict : std::uint8_t { keep, choose_again, measure_density };
  /// For a sound batch that ends just before a search. The calls should be evenly spaced.
  Verdict review(const Status& status);

  /// All that it has learnt. Loading takes its values from the front, and fails if they are not a tuner's.
  std::vector<double> save() const;
  bool load(std::span<const double>& values);

 private:
  static constexpr double least_patience = 20, most_patience = 1280;

  struct Memory {
    double temperature = 0, density = 0, longest_radius = 0;
    Excursions seen;
    double list_entries = 0;  ///< At the first review of the present choice.
    /// The reviews since that choice, the highest temperature that they saw, and how many it takes to relax the list.
    double calm_reviews = 0, recent_temperature = 0;
    double patience = least_patience;
  };

  /// The device idles while a list is chosen, and most choices are for the same temperature and density.
  struct Buffers {
    double temperature, density;
    BufferEstimator outer, inner;
  };

  const Buffers& buffers();
  double temperature_of(const Status& status) const;
  void start_over();

  const System* system_;
  const RunParams* params_;
  Splitting splitting_;
  std::optional<int> search_interval_;
  ListProblem problem_;
  Memory memory_;
  std::optional<Buffers> buffers_;
};

}  // namespace octomd
