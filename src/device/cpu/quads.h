// Between Float4 in memory and vectors of their x, y, z and w. It is included once for each instruction set.
#if defined(OCTOMD_QUADS) == defined(HWY_TARGET_TOGGLE)
#ifdef OCTOMD_QUADS
#undef OCTOMD_QUADS
#else
#define OCTOMD_QUADS
#endif

#include <hwy/highway.h>

#include "device/buffer.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using QuadTag = hn::FixedTag<float, 4>;
using Quad = hn::Vec<QuadTag>;

HWY_INLINE Quad load_quad(const Float4* from) { return hn::Load(QuadTag(), &from->x); }
HWY_INLINE void store_quad(Quad value, Float4* to) { hn::Store(value, QuadTag(), &to->x); }

template <typename Tag>
struct Columns {
  hn::Vec<Tag> x, y, z, w;
};

/// Transposes the 4 x 4 matrix in each 128-bit block of the four vectors.
template <typename Tag>
HWY_INLINE Columns<Tag> transpose(Tag d, Columns<Tag> in) {
  const hn::Repartition<double, Tag> wide;
  const auto low_xy = hn::BitCast(wide, hn::InterleaveLower(d, in.x, in.y));
  const auto low_zw = hn::BitCast(wide, hn::InterleaveLower(d, in.z, in.w));
  const auto high_xy = hn::BitCast(wide, hn::InterleaveUpper(d, in.x, in.y));
  const auto high_zw = hn::BitCast(wide, hn::InterleaveUpper(d, in.z, in.w));
  return {hn::BitCast(d, hn::InterleaveLower(wide, low_xy, low_zw)),
          hn::BitCast(d, hn::InterleaveUpper(wide, low_xy, low_zw)),
          hn::BitCast(d, hn::InterleaveLower(wide, high_xy, high_zw)),
          hn::BitCast(d, hn::InterleaveUpper(wide, high_xy, high_zw))};
}

/// Block b of the result is quad_of(lane + 4 b).
template <typename Tag, typename Source>
HWY_INLINE hn::Vec<Tag> join_quads(Tag d, const Source& quad_of, int lane) {
  constexpr int count = hn::MaxLanes(Tag());
  if constexpr (count == 4) {
    return quad_of(lane);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(d, join_quads(half, quad_of, lane + count / 2), join_quads(half, quad_of, lane));
  }
}

/// Lane k gets the parts of quad_of(k).
template <typename Tag, typename Source>
HWY_INLINE Columns<Tag> gather_columns(Tag d, const Source& quad_of) {
  return transpose(
      d, {join_quads(d, quad_of, 0), join_quads(d, quad_of, 1), join_quads(d, quad_of, 2), join_quads(d, quad_of, 3)});
}

/// Which of a run of Float4 a lane stands for in store_columns, whose order saves shuffles.
template <typename Tag>
constexpr int place_of_lane(Tag /*unused*/, int lane) {
  return lane % 4 * static_cast<int>(hn::MaxLanes(Tag()) / 4) + lane / 4;
}

template <typename Tag>
HWY_INLINE void store_columns(Tag d, Columns<Tag> columns, Float4* to) {
  float* first = &to->x;
  constexpr int count = hn::MaxLanes(Tag());
  const Columns<Tag> rows = transpose(d, columns);
  hn::StoreU(rows.x, d, first);
  hn::StoreU(rows.y, d, first + count);
  hn::StoreU(rows.z, d, first + 2 * count);
  hn::StoreU(rows.w, d, first + 3 * count);
}

/// The sum of a vector's 128-bit blocks.
template <typename Tag>
HWY_INLINE Quad sum_of_quads(Tag /*unused*/, hn::Vec<Tag> quads) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return quads;
  } else {
    const hn::Half<Tag> half;
    return sum_of_quads(half, hn::LowerHalf(half, quads) + hn::UpperHalf(half, quads));
  }
}

/// The sums over the lanes of x, y and z, and a zero.
template <typename Tag>
HWY_INLINE Quad sum_columns(Tag d, hn::Vec<Tag> x, hn::Vec<Tag> y, hn::Vec<Tag> z) {
  const hn::Repartition<double, Tag> wide;
  const auto xy = hn::BitCast(wide, hn::InterleaveLower(d, x, y) + hn::InterleaveUpper(d, x, y));
  const auto zw = hn::BitCast(wide, hn::InterleaveLower(d, z, hn::Zero(d)) + hn::InterleaveUpper(d, z, hn::Zero(d)));
  return sum_of_quads(
      d, hn::BitCast(d, hn::InterleaveLower(wide, xy, zw)) + hn::BitCast(d, hn::InterleaveUpper(wide, xy, zw)));
}

}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
