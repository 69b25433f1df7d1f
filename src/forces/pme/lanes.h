// The vectors of the CPU's mesh tasks, on which the kernels' formulas run. It is included once for each instruction
// set.
#if defined(OCTOMD_MESH_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef OCTOMD_MESH_LANES
#undef OCTOMD_MESH_LANES
#else
#define OCTOMD_MESH_LANES
#endif

#include <hwy/highway.h>

#include "forces/pme/native_grid.h"

#undef INLINE
#define INLINE HWY_INLINE HWY_MAYBE_UNUSED
#undef UNROLL
#define UNROLL _Pragma("GCC unroll 16")
#undef REAL
#define REAL(value) real(static_cast<float>(value))

HWY_BEFORE_NAMESPACE();
namespace octomd::mesh::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Sixteen lanes would mostly be padding on the grids that are usual.
using Tag = hn::CappedTag<float, max_lanes>;
constexpr Tag tag;
constexpr hn::RebindToSigned<Tag> int_tag;
constexpr int lanes = hn::MaxLanes(tag);

struct Lanes {
  Lanes() = default;
  // NOLINTBEGIN(google-explicit-constructor): the formulas mix vectors with plain floats.
  INLINE Lanes(hn::Vec<Tag> vector) : v(vector) {}
  INLINE Lanes(float value) : v(hn::Set(tag, value)) {}
  // NOLINTEND(google-explicit-constructor)

  hn::Vec<Tag> v;
};

INLINE Lanes operator+(Lanes a, Lanes b) { return a.v + b.v; }
INLINE Lanes operator-(Lanes a, Lanes b) { return a.v - b.v; }
INLINE Lanes operator*(Lanes a, Lanes b) { return a.v * b.v; }
// Unlike Neg, this folds into the sum that takes it.
INLINE Lanes operator-(Lanes a) { return hn::Vec<Tag>{-a.v.raw}; }
INLINE void operator+=(Lanes& a, Lanes b) { a = a + b; }
INLINE void operator*=(Lanes& a, Lanes b) { a = a * b; }
INLINE Lanes load(const float* from) { return hn::LoadU(tag, from); }
INLINE void store(Lanes value, float* to) { hn::StoreU(value.v, tag, to); }

/// A complex number in each lane.
struct Wave {
  Lanes x, y;
};

using real = Lanes;
using float2 = Wave;
INLINE Wave make_float2(Lanes x, Lanes y) { return {x, y}; }

/// The transform of one line in each lane. `to` may be `from`, and `scratch` has room for two lines.
void transform_line(const Axis& axis, const Wave* from, int from_stride, Wave* to, int to_stride, Wave* scratch);

INLINE Wave* scratch_of(const NativeGrid& grid, const cpu::Work& work, float* scratch) {
  return reinterpret_cast<Wave*>(scratch + std::ptrdiff_t{work.thread} * grid.scratch_floats);
}

}  // namespace octomd::mesh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
