// What vector code needs to work on a Domain's buffers, as domain.inc is for kernels. It is included once for each
// instruction set, after every header of the host.
#if defined(OCTOMD_DOMAIN_PACKS) == defined(HWY_TARGET_TOGGLE)
#ifdef OCTOMD_DOMAIN_PACKS
#undef OCTOMD_DOMAIN_PACKS
#else
#define OCTOMD_DOMAIN_PACKS
#endif

#include <array>

#include "device/cpu/native.h"
#include "device/cpu/quads.h"
#include "domain/cpu_sums.h"
#include "physics/pack_dialect.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {

/// An index for each lane.
using Indices = std::array<int, pack_lanes>;

struct QuadsAt {
  const float* values;
  const int* indices;
  INLINE Quad operator()(int lane) const { return hn::LoadU(QuadTag(), values + std::ptrdiff_t{4} * indices[lane]); }
};

/// Each lane gets the four floats at values[4 * its index].
INLINE Pack4 gather(const float* values, const Indices& indices) {
  const Columns<FloatTag> a = gather_columns(floats, QuadsAt{values, indices.data()});
  const Columns<FloatTag> b = gather_columns(floats, QuadsAt{values, indices.data() + lanes});
  return {{a.x, b.x}, {a.y, b.y}, {a.z, b.z}, {a.w, b.w}};
}

/// A Float4 for each lane.
class LaneQuads {
 public:
  INLINE void set(Pack3 a, Pack w) {
    store_columns(floats, {a.x.a, a.y.a, a.z.a, w.a}, quads_.data());
    store_columns(floats, {a.x.b, a.y.b, a.z.b, w.b}, quads_.data() + lanes);
  }

  INLINE Quad of(int lane) const { return load_quad(&quads_[places[lane]]); }

 private:
  static constexpr Indices places = [] {
    Indices all{};
    for (int lane = 0; lane < pack_lanes; ++lane)
      all[lane] = lane / lanes * lanes + place_of_lane(floats, lane % lanes);
    return all;
  }();

  std::array<Float4, pack_lanes> quads_;
};

INLINE void scatter(Pack3 a, Pack w, Float4* values, const Indices& indices) {
  LaneQuads quads;
  quads.set(a, w);
  UNROLL
  for (int lane = 0; lane < pack_lanes; ++lane) store_quad(quads.of(lane), values + indices[lane]);
}

INLINE Pack3 box_translation(const DeviceBox& box, Pack a, Pack b, Pack c) {
  return {a * Pack(box.xx) + b * Pack(box.yx) + c * Pack(box.zx), b * Pack(box.yy) + c * Pack(box.zy),
          c * Pack(box.zz)};
}

INLINE Pack3 nearest_image(const DeviceBox& box, Pack3 d) {
  d -= Pack3{Pack(box.zx), Pack(box.zy), Pack(box.zz)} * rint(d.z * Pack(box.inverse_zz));
  const Pack b = rint(d.y * Pack(box.inverse_yy));
  d.x -= b * Pack(box.yx);
  d.y -= b * Pack(box.yy);
  d.x -= Pack(box.xx) * rint(d.x * Pack(box.inverse_xx));
  return d;
}

/// nearest_image finds every image that is shorter than this.
INLINE float brick_radius(const DeviceBox& box) {
  return 0.5F / std::max({box.inverse_xx, box.inverse_yy, box.inverse_zz});
}

INLINE Pack3 shortest_image(const DeviceBox& box, Pack3 d) {
  const Pack3 in_brick = nearest_image(box, d);
  Pack3 best = in_brick;
  if (all_of(dot(best, best) < Pack(brick_radius(box) * brick_radius(box)))) return best;
  for (int image = 0; image < 27; ++image) {
    const auto [a, b, c] = std::array{image % 3 - 1, image / 3 % 3 - 1, box.inverse_zz > 0 ? image / 9 - 1 : 0};
    const Pack3 other = in_brick + box_translation(box, REAL(a), REAL(b), REAL(c));
    best = choose(dot(other, other) < dot(best, best), other, best);
  }
  return best;
}

/// Each lane's sum of r (x) F.
struct Moment {
  INLINE Moment() { elements.fill(hn::Zero(floats)); }

  /// The lanes that do not count may hold anything.
  INLINE void add(PackMask counts, Pack3 r, Pack3 force) {
    const Pack rows[3] = {r.x, r.y, r.z};
    const Pack columns[3] = {force.x, force.y, force.z};
    UNROLL
    for (int k = 0; k < 9; ++k) {
      const Pack product = zero_unless(counts, rows[k / 3] * columns[k % 3]);
      elements[k] += product.a + product.b;
    }
  }

  INLINE void add_to_virial(const cpu::Sums<double>& ledger, float factor) const {
    for (int k = 0; k < 9; ++k) add_sum(ledger, ledger_virial + k, factor * sum_of(elements[k]));
  }

  std::array<Floats, 9> elements;
};

}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
