#pragma once

#include <vector>

#include "device/routine.h"
#include "domain/domain.h"
#include "transport/mailbox.h"

namespace octomd {

/// The traffic of one of several ranks. On each step, it sends the positions of its own atoms to the ranks whose
/// columns they are in or near, and to those that need them as ghosts, and gets the forces on them back. A search
/// chooses those atoms on the device, within room that the host has laid out. Its Domain says what the members do.
class Halo {
 public:
  Halo(Domain& domain, const Decomposition& decomposition, bool has_mesh);

  void need(AtomId atom) { is_ghost_[atom] = true; }
  void lay_out(double radius);
  void enlarge(int trouble) { ++(trouble == trouble_left_region ? enlargements.regions : enlargements.room); }
  bool wants_other_borders();

  void send_positions(Plan& plan, Step step, double radius);
  void return_forces(Plan& plan, const Buffer<Float4>& forces);
  Arrivals arrivals() const { return {labels_.inbox(), positions_.inbox(), slots_, positions_.received_size()}; }

  void park();
  void unpark();
  const Buffer<Float4>& parked() const { return parked_; }

  int strip_size() const { return std::max(counts_[1], 1); }
  const std::vector<Region>& regions() const { return regions_; }
  std::vector<std::string> describe() const;
  std::vector<std::string> describe_traffic(std::int64_t steps) const;

  Enlargements enlargements;

 private:
  /// What a search would find now.
  struct Census {
    Box box{};
    double radius = 0;
    std::vector<double> column_counts, imports;  ///< Of all ranks.
    std::vector<int> exports;
  };

  Kernel& kernel(const char* name) const;
  void choose_exports(Plan& plan, double radius, const Buffer<int>& column_counts) const;
  void take_census(double radius);
  /// For a count of the census, and for the chance and the change that may add to it.
  int room_for(double count, double margin) const;
  void lay_out_mail(const std::vector<std::vector<int>>& invited_places);
  void lay_out_slots(int chosen_imports, const std::vector<AtomId>& ghosts);

  Domain* domain_;
  Peers* peers_;
  DomainCounts counts_;
  bool balances_load_, has_mesh_;
  std::vector<bool> is_ghost_;
  std::vector<int> rank_of_column_;
  std::vector<double> cost_of_atom_;  ///< For each column, as the ranks' times suggest.
  Census census_;
  std::vector<Region> regions_;
  Traffic traffic_at_balance_;
  double seconds_to_balance_ = 0.25;

  int row_words_, first_slot_ = 0;  ///< The owned atoms have the slots from there on.
  Mailbox labels_, positions_, forces_;
  Buffer<int> bits_, totals_, column_of_place_, sources_, slots_;
  Buffer<Int2> words_;
  Buffer<Int4> pages_;
  Buffer<Float4> parked_;
  Routine parking_, unparking_;
};

}  // namespace octomd
