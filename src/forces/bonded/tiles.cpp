#include "forces/bonded/tiles.h"

#include <algorithm>
#include <span>
#include <utility>

namespace octomd::bonded {

void TilePacker::add(const Item& item) {
  const auto atoms = std::span(item.atoms).first(atom_count_of(item.form));
  const auto newcomers = std::ranges::count_if(atoms, [&](int atom) { return place_of_atom_[atom] < 0; });
  if (open_items_.size() == tile_items || std::ssize(members_) + newcomers > tile_atoms ||
      share_count_ + std::ssize(atoms) > tile_shares) {
    close_tile();
  }
  open_items_.push_back(item);
  for (const int atom : atoms) {
    if (place_of_atom_[atom] < 0) {
      place_of_atom_[atom] = static_cast<int>(members_.size());
      members_.push_back({atom, 0});
    }
    ++members_[place_of_atom_[atom]].shares;
    ++share_count_;
  }
}

Tiles TilePacker::finish() {
  if (!open_items_.empty()) close_tile();
  return std::move(tiles_);
}

void TilePacker::close_tile() {
  // Both orders make the lanes of a sub-group do alike.
  std::ranges::stable_sort(members_, std::greater{}, &Member::shares);
  std::ranges::stable_sort(open_items_, {}, &Item::form);

  std::array<int, tile_atoms> next_share{};
  int first_share = 0;
  for (int place = 0; const Member& member : members_) {
    tiles_.atoms.push_back({member.atom, first_share | member.shares << 16});
    next_share[place] = first_share;
    first_share += member.shares;
    place_of_atom_[member.atom] = place++;
  }
  tiles_.atoms.insert(tiles_.atoms.end(), tile_atoms - members_.size(), {-1, 0});

  for (const Item& item : open_items_) {
    std::array<int, max_interaction_atoms> place{};
    std::array<int, max_interaction_atoms> share{};
    for (int n = 0, count = atom_count_of(item.form); n < count; ++n) {
      place[n] = place_of_atom_[item.atoms[n]];
      share[n] = next_share[place[n]]++;
    }
    tiles_.items.push_back({place[0] | place[1] << 8 | place[2] << 16 | place[3] << 24,
                            share[0] | share[1] << share_bits | share[2] << 2 * share_bits,
                            share[3] | share[4] << share_bits | place[4] << 2 * share_bits,
                            item.form | item.parameter_set << form_bits});
  }
  tiles_.items.insert(tiles_.items.end(), tile_items - open_items_.size(), {});

  for (const Member& member : members_) place_of_atom_[member.atom] = -1;
  members_.clear();
  open_items_.clear();
  share_count_ = 0;
}

}  // namespace octomd::bonded
