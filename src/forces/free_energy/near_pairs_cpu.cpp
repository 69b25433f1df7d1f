#include "forces/free_energy/near_pairs_cpu.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/free_energy/near_pairs_cpu.cpp"
#include <hwy/foreach_target.h>

#include "domain/packs.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {
namespace {

using alchemy::NearPair;

constexpr int packs_per_block = super_cluster_size / pack_lanes;

INLINE Pack3 in_all_lanes(Float4 a) { return {Pack(a.x), Pack(a.y), Pack(a.z)}; }

/// The atoms of a super-cluster, and a sphere around them. A filler's lane repeats an atom.
class Block {
 public:
  INLINE Block(const Float4* positions, const int* atom_of_slot, int first_slot, int any_slot)
      : first_slot_(first_slot), centre_(in_all_lanes(positions[any_slot])) {
    Pack farthest = REAL(0);
    for (int pack = 0; pack < packs_per_block; ++pack) {
      Indices slots;
      is_atom_[pack] = 0;
      for (int lane = 0; lane < pack_lanes; ++lane) {
        const int slot = first_slot + pack * pack_lanes + lane;
        slots[lane] = atom_of_slot[slot] >= 0 ? slot : any_slot;
        is_atom_[pack] |= std::uint32_t{atom_of_slot[slot] >= 0} << lane;
      }
      atoms_[pack] = xyz(gather(&positions->x, slots));
      farthest = fmax(farthest, dot(atoms_[pack] - centre_, atoms_[pack] - centre_));
    }
    radius_ = std::sqrt(hn::GetLane(hn::MaxOfLanes(floats, hn::Max(farthest.a, farthest.b))));
  }

  /// A bit for each lane that may be within the cut-off of an atom.
  INLINE std::uint32_t reaches(const DeviceBox& box, float cutoff, Pack3 sources) const {
    const float reach = cutoff + radius_;
    const Pack3 d = nearest_image(box, sources - centre_);
    return reach <= brick_radius(box) ? bits_of(dot(d, d) < Pack(reach * reach)) : ~std::uint32_t{0};
  }

  INLINE void add_pairs(const DeviceBox& box, float cutoff, Float4 position, int source,
                        std::vector<NearPair>& pairs) const {
    for (int pack = 0; pack < packs_per_block; ++pack) {
      const Pack3 apart = atoms_[pack] - in_all_lanes(position);
      const Pack3 d = cutoff <= brick_radius(box) ? nearest_image(box, apart) : shortest_image(box, apart);
      std::uint32_t left = bits_of(dot(d, d) < Pack(cutoff * cutoff)) & is_atom_[pack];
      if (left == 0) continue;
      LaneQuads quads;
      quads.set(d, REAL(0));
      for (; left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        Float4 own;
        store_quad(quads.of(lane), &own);
        pairs.push_back({first_slot_ + pack * pack_lanes + lane, source, {own.x, own.y, own.z}});
      }
    }
  }

 private:
  int first_slot_;
  float radius_;
  Pack3 centre_, atoms_[packs_per_block];
  std::array<std::uint32_t, packs_per_block> is_atom_;
};

void find_in_block(const Float4* positions, const int* atom_of_slot, int first_slot, std::span<const Float4> sources,
                   const DeviceBox& box, float cutoff, std::vector<NearPair>& pairs) {
  const std::span atoms(atom_of_slot + first_slot, super_cluster_size);
  const auto any_atom = std::ranges::find_if(atoms, [](int atom) { return atom >= 0; });
  if (any_atom == atoms.end()) return;
  const Block block(positions, atom_of_slot, first_slot, first_slot + static_cast<int>(any_atom - atoms.begin()));

  const auto count = static_cast<int>(sources.size());
  for (int first = 0; first < count; first += pack_lanes) {
    Indices tried;
    for (int lane = 0; lane < pack_lanes; ++lane) tried[lane] = std::min(first + lane, count - 1);
    std::uint32_t left = block.reaches(box, cutoff, xyz(gather(&sources.front().x, tried)));
    for (left &= bits_of(first_lanes(count - first)); left != 0; left &= left - 1) {
      const int source = first + std::countr_zero(left);
      block.add_pairs(box, cutoff, sources[source], source, pairs);
    }
  }
}

}  // namespace
}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void octomd::alchemy::find_near_pairs(const Float4* positions, const int* atom_of_slot, int first_slot,
                                      std::span<const Float4> sources, const DeviceBox& box, float cutoff,
                                      std::vector<NearPair>& pairs) {
  OCTOMD_BEST_TARGET(find_in_block)(positions, atom_of_slot, first_slot, sources, box, cutoff, pairs);
}
#endif
