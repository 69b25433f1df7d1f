// Lets vector code use the formulas of physics/*.inc. Like all Highway code, it is included once for each instruction
// set. Include the formulas after it, inside octomd::HWY_NAMESPACE.
#if defined(OCTOMD_PACK_DIALECT) == defined(HWY_TARGET_TOGGLE)
#ifdef OCTOMD_PACK_DIALECT
#undef OCTOMD_PACK_DIALECT
#else
#define OCTOMD_PACK_DIALECT
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#undef INLINE
#define INLINE HWY_INLINE HWY_MAYBE_UNUSED
#undef UNROLL
#define UNROLL _Pragma("GCC unroll 16")
#undef CHOOSE
#define CHOOSE choose
#undef REAL
#define REAL(value) real(static_cast<float>(value))

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
constexpr FloatTag floats;
constexpr int lanes = hn::MaxLanes(floats);

/// Two vectors. A formula is one long chain of dependent steps, and a core is only kept busy by two at once.
struct Pack {
  Pack() = default;
  INLINE Pack(Floats first, Floats second) : a(first), b(second) {}
  INLINE explicit Pack(Floats both) : a(both), b(both) {}
  INLINE explicit Pack(float value) : Pack(hn::Set(floats, value)) {}

  Floats a, b;
};

struct PackMask {
  hn::Mask<FloatTag> a, b;
};

using real = Pack;

INLINE Pack operator+(Pack x, Pack y) { return {x.a + y.a, x.b + y.b}; }
INLINE Pack operator-(Pack x, Pack y) { return {x.a - y.a, x.b - y.b}; }
INLINE Pack operator*(Pack x, Pack y) { return {x.a * y.a, x.b * y.b}; }
INLINE Pack operator/(Pack x, Pack y) { return {x.a / y.a, x.b / y.b}; }
// Unlike Neg, this folds into a fused multiply-add.
INLINE Pack operator-(Pack x) { return {Floats{-x.a.raw}, Floats{-x.b.raw}}; }
INLINE void operator+=(Pack& x, Pack y) { x = x + y; }
INLINE void operator-=(Pack& x, Pack y) { x = x - y; }
INLINE PackMask operator<(Pack x, Pack y) { return {x.a < y.a, x.b < y.b}; }

INLINE Pack choose(PackMask m, Pack x, Pack y) {
  return {hn::IfThenElse(m.a, x.a, y.a), hn::IfThenElse(m.b, x.b, y.b)};
}
INLINE Pack zero_unless(PackMask m, Pack x) { return {hn::IfThenElseZero(m.a, x.a), hn::IfThenElseZero(m.b, x.b)}; }
INLINE Pack fmax(Pack x, Pack y) { return {hn::Max(x.a, y.a), hn::Max(x.b, y.b)}; }
INLINE Pack exp(Pack x) { return {hn::Exp(floats, x.a), hn::Exp(floats, x.b)}; }

INLINE Pack fast_reciprocal(Pack x) { return REAL(1) / x; }

INLINE Pack fast_rsqrt(Pack x) {
  constexpr int newton_steps = HWY_ARCH_X86 ? 1 : 2;
  Pack y = {hn::ApproximateReciprocalSqrt(x.a), hn::ApproximateReciprocalSqrt(x.b)};
  for (int step = 0; step < newton_steps; ++step) y = (y * REAL(-0.5)) * ((x * y) * y - REAL(3));
  return y;
}

/// For x >= 0: the Taylor series below 1, and Abramowitz and Stegun's 7.1.26, good to 1.5e-7, above.
INLINE Pack erf(Pack x) {
  const Pack x2 = x * x;
  Pack series = REAL(1);
  UNROLL
  for (int n = 10; n > 0; --n) series = REAL(1) - series * x2 * REAL((2.0 * n - 1) / (n * (2.0 * n + 1)));
  const Pack t = fast_reciprocal(REAL(1) + REAL(0.3275911) * x);
  const Pack factor =
      REAL(0.254829592) +
      t * (REAL(-0.284496736) + t * (REAL(1.421413741) + t * (REAL(-1.453152027) + t * REAL(1.061405429))));
  return choose(x < REAL(1), REAL(1.1283791670955126) * x * series, REAL(1) - t * factor * exp(-x2));
}

}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
