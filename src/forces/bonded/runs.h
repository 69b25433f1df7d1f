#pragma once

#include <array>
#include <vector>

#include "forces/bonded/tiles.h"

namespace octomd::bonded {

/// Items of one form, which the lanes of a vector can share.
struct Run {
  int form, first, end;
};

struct Runs {
  std::vector<Run> runs;
  std::vector<Int4> atoms;  ///< For each item.
  std::vector<int> parameter_sets;
};

/// Sorts a stream of items, each of at most four atoms, into runs. Runs that are near each other share their atoms.
class RunPacker {
 public:
  void add(const Item& item);
  Runs finish();

 private:
  void close_run(int form);

  Runs runs_;
  std::array<std::vector<Item>, form_count> open_items_;
};

}  // namespace octomd::bonded
