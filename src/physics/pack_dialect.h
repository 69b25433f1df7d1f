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

#include <algorithm>
#include <cstdint>
#include <numbers>

#undef INLINE
#define INLINE HWY_INLINE HWY_MAYBE_UNUSED
#undef UNROLL
#define UNROLL _Pragma("GCC unroll 16")
#undef CHOOSE
#define CHOOSE choose
#undef ANY
#define ANY any_of
#undef NO_UNROLL
#define NO_UNROLL
#undef GLOBAL
#define GLOBAL
#undef RESTRICT
#define RESTRICT
#undef REAL
#define REAL(value) real(static_cast<float>(value))

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
constexpr FloatTag floats;
constexpr int lanes = hn::MaxLanes(floats);
constexpr int pack_lanes = 2 * lanes;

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

struct Pack3 {
  Pack x, y, z;
};

struct Pack4 {
  Pack x, y, z, w;
};

using real = Pack;
using real3 = Pack3;
using real4 = Pack4;

INLINE Pack operator+(Pack x, Pack y) { return {x.a + y.a, x.b + y.b}; }
INLINE Pack operator-(Pack x, Pack y) { return {x.a - y.a, x.b - y.b}; }
INLINE Pack operator*(Pack x, Pack y) { return {x.a * y.a, x.b * y.b}; }
INLINE Pack operator/(Pack x, Pack y) { return {x.a / y.a, x.b / y.b}; }
// Unlike Neg, this folds into a fused multiply-add.
INLINE Pack operator-(Pack x) { return {Floats{-x.a.raw}, Floats{-x.b.raw}}; }
INLINE void operator+=(Pack& x, Pack y) { x = x + y; }
INLINE void operator-=(Pack& x, Pack y) { x = x - y; }
INLINE void operator*=(Pack& x, Pack y) { x = x * y; }
INLINE PackMask operator<(Pack x, Pack y) { return {x.a < y.a, x.b < y.b}; }

INLINE Pack choose(PackMask m, Pack x, Pack y) {
  return {hn::IfThenElse(m.a, x.a, y.a), hn::IfThenElse(m.b, x.b, y.b)};
}
INLINE Pack zero_unless(PackMask m, Pack x) { return {hn::IfThenElseZero(m.a, x.a), hn::IfThenElseZero(m.b, x.b)}; }
INLINE Pack fmax(Pack x, Pack y) { return {hn::Max(x.a, y.a), hn::Max(x.b, y.b)}; }
INLINE Pack fmin(Pack x, Pack y) { return {hn::Min(x.a, y.a), hn::Min(x.b, y.b)}; }
INLINE Pack fabs(Pack x) { return {hn::Abs(x.a), hn::Abs(x.b)}; }
INLINE Pack rint(Pack x) { return {hn::Round(x.a), hn::Round(x.b)}; }
INLINE Pack sqrt(Pack x) { return {hn::Sqrt(x.a), hn::Sqrt(x.b)}; }
INLINE Pack rsqrt(Pack x) { return REAL(1) / sqrt(x); }
INLINE Pack exp(Pack x) { return {hn::Exp(floats, x.a), hn::Exp(floats, x.b)}; }
INLINE Pack log(Pack x) { return {hn::Log(floats, x.a), hn::Log(floats, x.b)}; }
INLINE Pack sin(Pack x) { return {hn::Sin(floats, x.a), hn::Sin(floats, x.b)}; }
INLINE Pack cos(Pack x) { return {hn::Cos(floats, x.a), hn::Cos(floats, x.b)}; }
INLINE Pack acos(Pack x) { return {hn::Acos(floats, x.a), hn::Acos(floats, x.b)}; }
INLINE Pack sinpi(Pack x) { return sin(x * REAL(std::numbers::pi)); }
INLINE Pack cospi(Pack x) { return cos(x * REAL(std::numbers::pi)); }

INLINE Pack pow(Pack x, Pack y) { return exp(y * log(x)); }

/// For x >= 0. Newton's step takes out the error that the exponential adds to the logarithm's.
INLINE Pack cbrt(Pack x) {
  const Pack root = pow(fmax(x, REAL(1e-30)), REAL(1.0 / 3));
  return root + (x / (root * root) - root) * REAL(1.0 / 3);
}

INLINE Pack atan2(Pack y, Pack x) {
  const Pack slope = fabs(y) / fmax(fabs(x), REAL(1e-30));
  const Pack acute = {hn::Atan(floats, slope.a), hn::Atan(floats, slope.b)};
  const Pack size = choose(x < REAL(0), REAL(std::numbers::pi) - acute, acute);
  return {hn::CopySignToAbs(size.a, y.a), hn::CopySignToAbs(size.b, y.b)};
}

INLINE bool all_of(PackMask m) { return hn::AllTrue(floats, hn::And(m.a, m.b)); }
INLINE bool any_of(PackMask m) { return !hn::AllFalse(floats, hn::Or(m.a, m.b)); }
INLINE std::uint32_t bits_of(PackMask m) {
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  hn::StoreMaskBits(floats, m.a, reinterpret_cast<std::uint8_t*>(&a));
  hn::StoreMaskBits(floats, m.b, reinterpret_cast<std::uint8_t*>(&b));
  return static_cast<std::uint32_t>(a | b << lanes);
}
INLINE PackMask first_lanes(int count) {
  return {hn::FirstN(floats, std::min(count, lanes)), hn::FirstN(floats, std::clamp(count - lanes, 0, lanes))};
}
INLINE float sum_of(Floats x) { return hn::GetLane(hn::SumOfLanes(floats, x)); }
INLINE float sum_of(Pack x) { return sum_of(x.a + x.b); }

INLINE Pack3 make_real3(Pack x, Pack y, Pack z) { return {x, y, z}; }
INLINE Pack3 xyz(Pack4 a) { return {a.x, a.y, a.z}; }
INLINE Pack3 operator+(Pack3 a, Pack3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE Pack3 operator-(Pack3 a, Pack3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Pack3 operator-(Pack3 a) { return {-a.x, -a.y, -a.z}; }
INLINE Pack3 operator*(Pack3 a, Pack s) { return {a.x * s, a.y * s, a.z * s}; }
INLINE void operator+=(Pack3& a, Pack3 b) { a = a + b; }
INLINE void operator-=(Pack3& a, Pack3 b) { a = a - b; }
INLINE Pack dot(Pack3 a, Pack3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE Pack3 cross(Pack3 a, Pack3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
INLINE Pack3 choose(PackMask m, Pack3 a, Pack3 b) {
  return {choose(m, a.x, b.x), choose(m, a.y, b.y), choose(m, a.z, b.z)};
}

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
