#pragma once

#include <array>
#include <vector>

#include "device/buffer.h"
#include "forces/bonded/kinds.h"

namespace octomd::bonded {

/// The work of one work-item: one form on one tuple of atoms.
struct Item {
  int form = form_none;
  int parameter_set = 0;
  std::array<int, max_interaction_atoms> atoms{};
};

/// The kernel's tables, as layout.inc describes them.
struct Tiles {
  std::vector<Int4> items;
  std::vector<Int2> atoms;
};

/// Cuts a stream of items into tiles. The fewer atoms consecutive items touch, the fewer atomics the kernel makes.
class TilePacker {
 public:
  explicit TilePacker(int atom_count) : place_of_atom_(atom_count, -1) {}

  void add(const Item& item);
  Tiles finish();

 private:
  struct Member {
    int atom = 0;
    int shares = 0;
  };

  void close_tile();

  Tiles tiles_;
  std::vector<Item> open_items_;
  std::vector<Member> members_;
  int share_count_ = 0;
  std::vector<int> place_of_atom_;  ///< In members_, or -1.
};

}  // namespace octomd::bonded
