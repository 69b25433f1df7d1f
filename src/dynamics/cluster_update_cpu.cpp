#include "dynamics/cluster_update_cpu.h"
#include "forces/pme/window.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "device/cpu/simd.h"
#include "domain/trouble.h"
#include "dynamics/atom_tags.h"
#include "dynamics/constraints/job.h"
#include "dynamics/layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dynamics/cluster_update_cpu.cpp"
#include <hwy/foreach_target.h>

#include "domain/packs.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {
namespace {

using uint = std::uint32_t;
using uint64 = std::uint64_t;
using int64 = std::int64_t;

INLINE uint mul_hi(uint a, uint b) { return uint64{a} * b >> 32; }

#include "dynamics/random_bits.inc"
#include "physics/langevin.inc"
#include "physics/lincs.inc"
#include "physics/settle.inc"

struct Arguments {
  bool is_stochastic, is_driven;
  UpdateJob job;
  LincsEffort effort;
  const Int4* members;
  const Float4* shapes;
  const int *slot_of_place, *tags;
  DeviceBox box;
  Float4 *positions, *velocities, *forces, *slow_forces, *network_moves;
  const VelocityFactors* factors;
  const LowerTriangle* box_friction;
  const Float4* accelerations;
  int64 seed, step_number;
  Status* status;
  const int* owned_atoms;
};

struct ConstraintSums {
  // One that the compiler wrote would not be for this instruction set.
  INLINE ConstraintSums() : deviation(0.0F) {}

  Moment moment;
  Pack deviation;
};

/// For each set of frozen axes: 1 or 0 for whether an atom can move along x, y and z, and along any.
constexpr auto freedoms = [] {
  std::array<Float4, 8> table;
  for (int frozen = 0; frozen < 8; ++frozen) {
    const auto is_free = [frozen](int axes) { return (frozen & axes) != axes ? 1.0F : 0.0F; };
    table[frozen] = {is_free(1), is_free(2), is_free(4), is_free(7)};
  }
  return table;
}();

/// In the order of ClusterRanges.
enum class Kind : std::uint8_t { star, water, lone, in_network };

HWY_NOINLINE void draw_noise(const Arguments& in, const Indices& atoms, Pack3& noise) {
  // The compiler makes vector code of this loop.
  float uniform[4][pack_lanes];
  for (int lane = 0; lane < pack_lanes; ++lane) {
    const RandomBits bits = random_bits(in.seed, in.step_number, in.owned_atoms[atoms[lane]], stream_friction, 0);
    UNROLL
    for (int k = 0; k < 4; ++k) uniform[k][lane] = uniform_from(bits.word[k]);
  }
  Pack packs[4];
  for (int k = 0; k < 4; ++k) packs[k] = {hn::LoadU(floats, uniform[k]), hn::LoadU(floats, uniform[k] + lanes)};
  noise = box_muller(packs[0], packs[1], packs[2], packs[3]);
}

INLINE Pack3 matrix_times(const LowerTriangle& m, Pack3 a) {
  return {Pack(m.xx) * a.x, Pack(m.yx) * a.x + Pack(m.yy) * a.y,
          Pack(m.zx) * a.x + Pack(m.zy) * a.y + Pack(m.zz) * a.z};
}

/// A cluster in each lane. Spare lanes repeat the last. The centre stands in for a missing partner, and its own result
/// is stored last.
template <Kind kind>
class ClusterPack {
 public:
  INLINE ClusterPack(const Arguments& in, int first, int end) : in_(in), is_used_(first_lanes(end - first)) {
    for (int lane = 0; lane < pack_lanes; ++lane) {
      items_[lane] = std::min(first + lane, end - 1);
      const Int4 packed = in.members[items_[lane]];
      const std::array<int, cluster_members> listed{packed.x, packed.y, packed.z, packed.w};
      UNROLL
      for (int m = 0; m < members; ++m) {
        atoms_[m][lane] = kind != Kind::star || listed[m] >= 0 ? listed[m] : packed.x;
        slots_[m][lane] = in.slot_of_place[atoms_[m][lane]];
      }
    }
  }

  /// Stochastic dynamics constrains again after the noise, which has acted for half of the step. The virial is that of
  /// the forces alone; the error is that of the final positions.
  INLINE void update(ConstraintSums& sums) {
    kick();
    const int last_pass = in_.is_stochastic && kind != Kind::in_network ? 1 : 0;
    for (int pass = 0; pass <= last_pass; ++pass) {
      if (pass > 0) thermalise();
      if constexpr (members > 1) {
        constrain(static_cast<float>(pass + 1) * in_.job.inverse_time_step,
                  pass == 0 && in_.job.virial_factor != 0 ? &sums.moment : nullptr,
                  pass == last_pass && in_.job.deviation_entry >= 0 ? &sums.deviation : nullptr);
      }
    }
    if constexpr (kind == Kind::star) check_turns();
    store();
  }

 private:
  static constexpr int members = kind == Kind::star ? cluster_members : kind == Kind::water ? 3 : 1;

  /// Zeroes the components along which a member is frozen.
  INLINE Pack3 free_part(int m, Pack3 a) const {
    if (!in_.is_driven) return a;
    const Pack3 is_free = xyz(freedom_[m]);
    return {zero_unless(REAL(0) < is_free.x, a.x), zero_unless(REAL(0) < is_free.y, a.y),
            zero_unless(REAL(0) < is_free.z, a.z)};
  }

  INLINE void drive(int m) {
    Indices groups;
    Indices frozen_axes;
    for (int lane = 0; lane < pack_lanes; ++lane) {
      const int tag = in_.tags[atoms_[m][lane]];
      groups[lane] = tag >> tag_acceleration_shift & tag_group_mask;
      frozen_axes[lane] = (tag & tag_frozen_everywhere) / tag_frozen_x;
    }
    freedom_[m] = gather(&freedoms.front().x, frozen_axes);
    const Pack3 acceleration = xyz(gather(&in_.accelerations->x, groups));
    velocity_[m] = free_part(m, velocity_[m] + acceleration * Pack(in_.job.kick_time));
    weight_[m] *= freedom_[m].w;
  }

  /// The VelocityFactors of a member's temperature group.
  INLINE Pack4 factors_of(int m) const {
    Indices groups;
    for (int lane = 0; lane < pack_lanes; ++lane) groups[lane] = in_.tags[atoms_[m][lane]] & tag_group_mask;
    return gather(&in_.factors->before_kick, groups);
  }

  /// No sound step moves an atom by a nanometre.
  INLINE void check_move(Pack3 move, int trouble, const Indices& atoms) const {
    const PackMask is_sound = dot(move, move) < REAL(1);
    if (all_of(is_sound)) return;
    auto lane = hn::FindFirstTrue(floats, hn::Not(is_sound.a));
    if (lane < 0) lane = lanes + hn::FindFirstTrue(floats, hn::Not(is_sound.b));
    report_trouble(*in_.status, trouble, in_.job.step_offset, atoms[lane]);
  }

  INLINE void check_turns() const {
    for (int m = 1; m < members; ++m) {
      const Pack cosine = turning_cosine(bond_to(m), move_[m] - move_[0]);
      const std::uint32_t too_far = bits_of(cosine < Pack(in_.job.least_cosine));
      if (too_far == 0) continue;
      const int lane = std::countr_zero(too_far);
      float cosines[pack_lanes];
      hn::StoreU(cosine.a, floats, cosines);
      hn::StoreU(cosine.b, floats, cosines + lanes);
      report_turn(*in_.status, {1, in_.job.step_offset, atoms_[0][lane], atoms_[m][lane], cosines[lane]});
    }
  }

  INLINE Pack3 bond_to(int m) const { return nearest_image(in_.box, xyz(position_[m]) - xyz(position_[0])); }

  INLINE void kick() {
    const UpdateJob& job = in_.job;
    for (int m = 0; m < members; ++m) {
      position_[m] = gather(&in_.positions->x, slots_[m]);
      const Pack4 before = gather(&in_.velocities->x, atoms_[m]);
      inverse_mass_[m] = weight_[m] = before.w;
      Pack3 force = xyz(gather(&in_.forces->x, slots_[m]));
      if (in_.slow_forces != nullptr) force += xyz(gather(&in_.slow_forces->x, slots_[m])) * Pack(job.slow_weight);
      Pack3 change = force * (before.w * Pack(job.kick_time));
      if (job.has_box_friction != 0) change -= matrix_times(*in_.box_friction, xyz(before));
      velocity_[m] = xyz(before) + change;
      if (job.is_coupled != 0) {
        const Pack4 factors = factors_of(m);
        velocity_[m] = (xyz(before) * factors.x + change) * factors.y;
      }
      if (in_.is_driven) drive(m);
      move_[m] = velocity_[m] * Pack(job.time_step);
      check_move(move_[m], trouble_not_finite, atoms_[m]);
    }
  }

  INLINE void thermalise() {
    for (int m = 0; m < members; ++m) {
      const Pack4 factors = factors_of(m);
      Pack3 noise;
      draw_noise(in_, atoms_[m], noise);
      const Pack3 change = free_part(m, langevin_change(velocity_[m], inverse_mass_[m], factors.z, factors.w, noise));
      velocity_[m] += change;
      move_[m] += change * Pack(0.5F * in_.job.time_step);
    }
  }

  /// Velocities change by `rate` times the corrections.
  INLINE void constrain(float rate, Moment* moment, Pack* deviation) {
    Pack3 bond[cluster_partners];
    Pack3 shift[cluster_partners];
    Pack3 impulse[cluster_partners];
    for (int k = 0; k + 1 < members; ++k) {
      bond[k] = bond_to(k + 1);
      shift[k] = move_[k + 1] - move_[0];
    }
    const Pack4 shape = gather(&in_.shapes->x, items_);
    if constexpr (kind == Kind::water) {
      settle(bond, shift, weight_[0], weight_[1], shape.x, shape.y, impulse);
    } else {
      const Pack target[cluster_partners] = {shape.x, shape.y, shape.z};
      solve_star(bond, target, weight_, shift, in_.effort.order, in_.effort.iterations, 0, impulse);
      for (int k = 0; deviation != nullptr && k < cluster_partners; ++k) {
        const Pack error2 = squared_relative_error(corrected_bond(bond, weight_, shift, impulse, k), target[k]);
        *deviation += zero_unless(is_used_, zero_unless(REAL(0) < target[k], error2));
      }
    }

    Pack3 recoil{REAL(0), REAL(0), REAL(0)};
    for (int m = members - 1; m >= 0; --m) {
      const Pack3 correction = free_part(m, (m > 0 ? impulse[m - 1] : recoil) * weight_[m]);
      if (m > 0) recoil -= impulse[m - 1];
      move_[m] += correction;
      velocity_[m] += correction * Pack(rate);
    }
    for (int k = 0; moment != nullptr && k + 1 < members; ++k) moment->add(is_used_, bond[k], impulse[k]);
  }

  INLINE void store() const {
    for (int m = members - 1; m >= 0; --m) {
      check_move(move_[m], trouble_constraint, atoms_[0]);
      if (kind == Kind::in_network) scatter(move_[m], REAL(0), in_.network_moves, atoms_[m]);
      if (in_.job.is_trial != 0) continue;
      if (kind != Kind::in_network) scatter(xyz(position_[m]) + move_[m], position_[m].w, in_.positions, slots_[m]);
      scatter(velocity_[m], inverse_mass_[m], in_.velocities, atoms_[m]);
      for (const int slot : slots_[m]) in_.forces[slot] = {};
      if (in_.slow_forces == nullptr) continue;
      for (const int slot : slots_[m]) in_.slow_forces[slot] = {};
    }
  }

  const Arguments& in_;
  PackMask is_used_;
  Indices items_, atoms_[members], slots_[members];
  Pack4 position_[members], freedom_[members];
  Pack3 velocity_[members], move_[members];
  Pack inverse_mass_[members];
  Pack weight_[members];  ///< The same, but 0 for an atom that no constraint can move.
};

/// Neighbours in the order of slots belong to the clusters of any thread.
void prefetch_atoms(const Arguments& in, int first, int end) {
  for (const Int4 members : std::span(in.members + first, in.members + end)) {
    for (const int atom : {members.x, members.y, members.z, members.w}) {
      if (atom < 0) continue;
      cpu::prefetch_to_write(in.positions + in.slot_of_place[atom]);
      cpu::prefetch_to_write(in.forces + in.slot_of_place[atom]);
    }
  }
}

template <Kind kind>
HWY_NOINLINE void update_clusters(const Arguments& in, int begin, int end, ConstraintSums& sums) {
  for (int first = begin; first < end; first += pack_lanes) {
    prefetch_atoms(in, first, std::min(first + pack_lanes, end));
    ClusterPack<kind>(in, first, end).update(sums);
  }
}

void update_group(const cpu::Work& work, const Arguments& in, ClusterRanges ranges, int group, double* ledger) {
  const auto within = [first = group * clusters_per_cpu_group](int cluster) {
    return std::clamp(cluster, first, first + clusters_per_cpu_group);
  };
  ConstraintSums sums;
  update_clusters<Kind::star>(in, within(0), within(ranges.stars_end), sums);
  update_clusters<Kind::water>(in, within(ranges.stars_end), within(ranges.waters_end), sums);
  update_clusters<Kind::lone>(in, within(ranges.waters_end), within(ranges.lone_end), sums);
  update_clusters<Kind::in_network>(in, within(ranges.lone_end), within(ranges.count), sums);
  if (in.job.virial_factor != 0) sums.moment.add_to_virial({work, ledger}, in.job.virial_factor);
  if (in.job.deviation_entry >= 0) add_sum({work, ledger}, in.job.deviation_entry, sum_of(sums.deviation));
}

std::unique_ptr<Kernel> make_update(bool is_stochastic, bool is_driven) {
  return cpu::make_kernel(
      "update", [is_stochastic, is_driven](
                    const cpu::Work& work, UpdateJob job, ClusterRanges ranges, LincsEffort effort, const Int4* members,
                    const Float4* shapes, const int* slot_of_place, const int* tags, const DeviceBox* box,
                    Float4* positions, Float4* velocities, Float4* forces, Float4* slow_forces, Float4* network_moves,
                    const VelocityFactors* factors, const LowerTriangle* box_friction, const Float4* accelerations,
                    const Controls* controls, double* ledger, Status* status, const WindowPolynomials* /*window*/,
                    const float* /*potential*/, const int* owned_atoms) {
        const int64 seed = is_stochastic ? controls->seed : 0;
        const int64 step_number = is_stochastic ? controls->step + job.step_offset : 0;
        const Arguments in{is_stochastic, is_driven,     job,        effort,       members,       shapes,
                           slot_of_place, tags,          *box,       positions,    velocities,    forces,
                           slow_forces,   network_moves, factors,    box_friction, accelerations, seed,
                           step_number,   status,        owned_atoms};
        for (int group = work.first_group; group < work.end_group; ++group)
          update_group(work, in, ranges, group, ledger);
      });
}

}  // namespace
}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::unique_ptr<octomd::Kernel> octomd::make_cpu_update(bool is_stochastic, bool is_driven) {
  return OCTOMD_BEST_TARGET(make_update)(is_stochastic, is_driven);
}
#endif
