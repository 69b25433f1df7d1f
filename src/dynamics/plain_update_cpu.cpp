#include "dynamics/plain_update_cpu.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "device/cpu/native.h"
#include "device/cpu/simd.h"
#include "dynamics/atom_tags.h"
#include "dynamics/constraints/job.h"
#include "dynamics/layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dynamics/plain_update_cpu.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/quads.h"
#include "physics/pack_dialect.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {
namespace {

constexpr int pack_lanes = 2 * lanes;

struct Pack3 {
  Pack x, y, z;
};
using real3 = Pack3;

INLINE Pack3 make_real3(Pack x, Pack y, Pack z) { return {x, y, z}; }
INLINE Pack3 operator+(Pack3 a, Pack3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE Pack3 operator-(Pack3 a, Pack3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Pack3 operator*(Pack3 a, Pack s) { return {a.x * s, a.y * s, a.z * s}; }
INLINE void operator+=(Pack3& a, Pack3 b) { a = a + b; }
INLINE void operator-=(Pack3& a, Pack3 b) { a = a - b; }
INLINE Pack dot(Pack3 a, Pack3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE Pack3 cross(Pack3 a, Pack3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

#define NO_UNROLL
#include "physics/lincs.inc"
#include "physics/settle.inc"

INLINE Pack3 nearest_image(const DeviceBox& box, Pack3 d) {
  const Pack c = d.z * Pack(box.inverse_zz);
  d -= Pack3{Pack(box.zx), Pack(box.zy), Pack(box.zz)} * Pack(hn::Round(c.a), hn::Round(c.b));
  const Pack b = d.y * Pack(box.inverse_yy);
  d -= Pack3{Pack(box.yx), Pack(box.yy), REAL(0)} * Pack(hn::Round(b.a), hn::Round(b.b));
  const Pack a = d.x * Pack(box.inverse_xx);
  d.x -= Pack(box.xx) * Pack(hn::Round(a.a), hn::Round(a.b));
  return d;
}

struct Pack4 {
  Pack3 xyz;
  Pack w;
};

/// An index for each lane.
using Indices = std::array<int, pack_lanes>;

struct QuadsAt {
  const float* values;
  const int* indices;
  HWY_INLINE Quad operator()(int lane) const {
    return hn::LoadU(QuadTag(), values + std::ptrdiff_t{4} * indices[lane]);
  }
};

INLINE Pack4 gather(const float* values, const Indices& indices) {
  const auto a = gather_columns(floats, QuadsAt{values, indices.data()});
  const auto b = gather_columns(floats, QuadsAt{values, indices.data() + lanes});
  return {{{a.x, b.x}, {a.y, b.y}, {a.z, b.z}}, {a.w, b.w}};
}

INLINE void scatter(Pack3 xyz, Pack w, Float4* values, const Indices& indices) {
  std::array<Float4, pack_lanes> quads;
  store_columns(floats, {xyz.x.a, xyz.y.a, xyz.z.a, w.a}, quads.data());
  store_columns(floats, {xyz.x.b, xyz.y.b, xyz.z.b, w.b}, quads.data() + lanes);
  UNROLL
  for (int lane = 0; lane < pack_lanes; ++lane) {
    store_quad(load_quad(&quads[lane / lanes * lanes + place_of_lane(floats, lane % lanes)]), values + indices[lane]);
  }
}

/// The first lane in which the move is not under a nanometre, or -1.
INLINE int unsound_lane(Pack3 move) {
  const PackMask is_sound = dot(move, move) < REAL(1);
  if (hn::AllTrue(floats, hn::And(is_sound.a, is_sound.b))) return -1;
  const auto first = static_cast<int>(hn::FindFirstTrue(floats, hn::Not(is_sound.a)));
  return first >= 0 ? first : lanes + static_cast<int>(hn::FindFirstTrue(floats, hn::Not(is_sound.b)));
}

struct Arguments {
  UpdateJob job;
  LincsEffort effort;
  const Int4* members;
  const Float4* shapes;
  const int *slot_of_atom, *tags;
  DeviceBox box;
  Float4 *positions, *velocities, *forces;
  const VelocityFactors* factors;
  Status* status;
};

void report_trouble(const Arguments& in, int trouble, int atom) {
  int expected = trouble_none;
  if (std::atomic_ref(in.status->trouble).compare_exchange_strong(expected, trouble)) {
    in.status->step_offset = in.job.step_offset;
    in.status->atom = atom;
  }
}

/// Spare lanes repeat the last cluster. The centre stands in for a missing partner, and its own result is stored last.
template <bool is_water>
void update_pack(const Arguments& in, int first, int end) {
  constexpr int members = is_water ? 3 : cluster_members;
  Indices items;
  std::array<Indices, members> atoms;
  std::array<Indices, members> slots;
  for (int lane = 0; lane < pack_lanes; ++lane) {
    items[lane] = std::min(first + lane, end - 1);
    const Int4 packed = in.members[items[lane]];
    const std::array<int, cluster_members> listed{packed.x, packed.y, packed.z, packed.w};
    UNROLL
    for (int m = 0; m < members; ++m) {
      atoms[m][lane] = is_water || listed[m] >= 0 ? listed[m] : packed.x;
      slots[m][lane] = in.slot_of_atom[atoms[m][lane]];
    }
  }

  std::array<Pack4, members> position;
  std::array<Pack3, members> velocity;
  std::array<Pack3, cluster_members> move;
  std::array<Pack, cluster_members> weight;
  for (int m = 0; m < members; ++m) {
    position[m] = gather(&in.positions->x, slots[m]);
    const Pack4 before = gather(&in.velocities->x, atoms[m]);
    const Pack3 kick = gather(&in.forces->x, slots[m]).xyz * (before.w * Pack(in.job.kick_time));
    velocity[m] = before.xyz + kick;
    if (in.job.is_coupled != 0) {
      Indices groups;
      for (int lane = 0; lane < pack_lanes; ++lane) groups[lane] = in.tags[atoms[m][lane]] & tag_group_mask;
      const Pack3 factors = gather(&in.factors->before_kick, groups).xyz;
      velocity[m] = (before.xyz * factors.x + kick) * factors.y;
    }
    weight[m] = before.w;
    move[m] = velocity[m] * Pack(in.job.time_step);
    if (const int lane = unsound_lane(move[m]); lane >= 0) {
      report_trouble(in, trouble_not_finite, atoms[m][lane]);
    }
  }

  std::array<Pack3, cluster_partners> bond;
  std::array<Pack3, cluster_partners> shift;
  std::array<Pack3, cluster_partners> impulse;
  for (int k = 0; k + 1 < members; ++k) {
    bond[k] = nearest_image(in.box, position[k + 1].xyz - position[0].xyz);
    shift[k] = move[k + 1] - move[0];
  }
  const Pack3 shape = gather(&in.shapes->x, items).xyz;
  if constexpr (is_water) {
    settle(bond.data(), shift.data(), weight[0], weight[1], shape.x, shape.y, impulse.data());
  } else {
    const std::array<Pack, cluster_partners> target{shape.x, shape.y, shape.z};
    solve_star(bond.data(), target.data(), weight.data(), shift.data(), in.effort.order, in.effort.iterations, 0,
               impulse.data());
  }

  Pack3 recoil{REAL(0), REAL(0), REAL(0)};
  for (int m = members - 1; m >= 0; --m) {
    const Pack3 correction = (m > 0 ? impulse[m - 1] : recoil) * weight[m];
    if (m > 0) recoil -= impulse[m - 1];
    move[m] += correction;
    scatter(position[m].xyz + move[m], position[m].w, in.positions, slots[m]);
    scatter(velocity[m] + correction * Pack(in.job.inverse_time_step), weight[m], in.velocities, atoms[m]);
    for (const int slot : slots[m]) in.forces[slot] = {};
    if (const int lane = unsound_lane(move[m]); lane >= 0) {
      report_trouble(in, trouble_constraint, atoms[0][lane]);
    }
  }
}

void plain_update(const cpu::Work& work, UpdateJob job, ClusterRanges ranges, LincsEffort effort, const Int4* members,
                  const Float4* shapes, const int* slot_of_atom, const int* tags, const DeviceBox* box,
                  Float4* positions, Float4* velocities, Float4* forces, const VelocityFactors* factors,
                  Status* status) {
  const Arguments in{job,  effort,    members,    shapes, slot_of_atom, tags,
                     *box, positions, velocities, forces, factors,      status};
  const int star_groups = cpu_group_count(ranges.stars_end);
  for (int group = work.first_group; group < work.end_group; ++group) {
    const bool is_water = group >= star_groups;
    const int begin =
        is_water ? ranges.stars_end + (group - star_groups) * clusters_per_cpu_group : group * clusters_per_cpu_group;
    const int end = std::min(begin + clusters_per_cpu_group, is_water ? ranges.waters_end : ranges.stars_end);
    for (int first = begin; first < end; first += pack_lanes) {
      is_water ? update_pack<true>(in, first, end) : update_pack<false>(in, first, end);
    }
  }
}

}  // namespace
}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::unique_ptr<octomd::Kernel> octomd::make_cpu_plain_update() {
  return cpu::make_kernel("plain_update", OCTOMD_BEST_TARGET(plain_update));
}
#endif
