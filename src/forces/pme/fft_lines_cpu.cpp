// Forward Fourier transforms on a CPU, of one line in each lane, by Stockham's passes with the kernels' butterflies.
#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/pme/fft_lines_cpu.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <utility>

#include "forces/pme/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::mesh::HWY_NAMESPACE {
namespace {

using std::min;
#define TABLE constexpr
#include "forces/pme/butterflies.inc"

/// One pass, after earlier ones whose radices multiply to `done`.
struct Stage {
  const Axis* axis;
  int radix, done;
  const Wave* from;
  std::ptrdiff_t from_stride;
  Wave* to;
  std::ptrdiff_t to_stride;
};

INLINE Wave root_of(const Float4& mode) { return {mode.x, mode.y}; }

template <int radix>
void butterfly_stage(const Stage& stage) {
  const Float4* modes = stage.axis->modes.data();
  const int done = stage.done;
  const int blocks = stage.axis->count / (radix * done);
  const std::ptrdiff_t from_step = stage.from_stride * blocks * done;
  const std::ptrdiff_t to_step = stage.to_stride * done;
  const Wave* from = stage.from;
  for (int block = 0; block < blocks; ++block) {
    Wave* to = stage.to + to_step * radix * block;
    for (int k = 0; k < done; ++k, from += stage.from_stride, to += stage.to_stride) {
      Wave v[radix];
      UNROLL
      for (int r = 0; r < radix; ++r) v[r] = from[r * from_step];
      if (k > 0) {
        UNROLL
        for (int r = 1; r < radix; ++r) v[r] = times(v[r], root_of(modes[std::ptrdiff_t{r} * k * blocks]));
      }
      butterfly(radix, v);
      UNROLL
      for (int r = 0; r < radix; ++r) to[r * to_step] = v[r];
    }
  }
}

/// For the large primes that a user's grid may have: slow, but right.
void direct_stage(const Stage& stage) {
  const int count = stage.axis->count;
  const int span = stage.radix * stage.done;
  for (int index = 0; index < count; ++index) {
    const int first = index / span * stage.done + index % stage.done;
    const int turn = index % span * (count / span);
    Wave sum = {0.0F, 0.0F};
    for (int r = 0; r < stage.radix; ++r) {
      const Wave value = stage.from[(first + r * (count / stage.radix)) * stage.from_stride];
      sum = plus(sum, times(value, root_of(stage.axis->modes[r * turn % count])));
    }
    stage.to[index * stage.to_stride] = sum;
  }
}

template <int... index>
INLINE void run_stage(const Stage& stage, std::integer_sequence<int, index...> /*unused*/) {
  static constexpr void (*by_radix[])(const Stage&) = {butterfly_stage<index + 1>...};
  (stage.radix <= max_butterfly ? by_radix[stage.radix - 1] : direct_stage)(stage);
}

}  // namespace

void transform_line(const Axis& axis, const Wave* from, int from_stride, Wave* to, int to_stride, Wave* scratch) {
  constexpr std::make_integer_sequence<int, max_butterfly> radices;
  const auto [first, middle, last] = axis.radices;
  run_stage({&axis, first, 1, from, from_stride, scratch, 1}, radices);
  if (middle > 1) {
    run_stage({&axis, middle, first, scratch, 1, scratch + axis.count, 1}, radices);
    scratch += axis.count;
  }
  run_stage({&axis, last, first * middle, scratch, 1, to, to_stride}, radices);
}

}  // namespace octomd::mesh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octomd::mesh {

int lane_count() { return OCTOMD_BEST_TARGET(lanes); }

}  // namespace octomd::mesh
#endif
