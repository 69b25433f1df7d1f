#pragma once

#include "pairs/pair_list.h"

namespace octomd {

/// Follows how far the atoms really move while a pair list is in use. A pair that is not listed cannot touch as long as
/// its atoms' displacements and cores add up to less than the list's radius. If any two may not, that is
/// trouble_list_outrun. The arguments must outlive it.
class ListWatch {
 public:
  ListWatch(const Domain& domain, const PairList& list, const std::vector<float>& core_radii);

  /// They follow the step's search, and come before its update. The last step of a batch also fills the BatchNotes.
  void add_tasks(Plan& plan, Step step);

 private:
  Kernel& kernel(const char* name) const;

  const Domain* domain_;
  const PairList* list_;
  Buffer<float> core_radii_;
  /// By slot: the box fractions of where the outer and the inner list have each atom, and its core's radius.
  Buffer<Float4> outer_origins_, inner_origins_;
  Buffer<std::int64_t> search_step_;
  Buffer<int> farthest_;  ///< By age and list: the bits of the greatest reach that is near half the radius.
};

}  // namespace octomd
