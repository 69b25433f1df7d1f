// Doubles for a device that has none, in the dialects that can be C++. They have IEEE 754's bits, so the host sees no
// difference, and its rounding of + - * and /. Subnormal numbers count as zero.
#pragma once

namespace soft {

typedef uint64 Bits;

constexpr int fraction_bits = 52, exponent_bias = 1023, top_exponent = 2047;
constexpr Bits sign_bit = (Bits)1 << 63, leading_one = (Bits)1 << fraction_bits;
constexpr Bits infinity = (Bits)top_exponent << fraction_bits;

INLINE Bits magnitude(Bits a) { return a & ~sign_bit; }
INLINE bool is_finite(Bits a) { return magnitude(a) < infinity; }
INLINE bool is_nan(Bits a) { return magnitude(a) > infinity; }
// A finite magnitude is its significand times two to its exponent.
INLINE Bits significand(Bits a) { return magnitude(a) < leading_one ? 0 : (a & (leading_one - 1)) | leading_one; }
INLINE int exponent(Bits a) { return (int)(magnitude(a) >> fraction_bits) - exponent_bias - fraction_bits; }
// These integers are in the order of the numbers.
INLINE int64 rank(Bits a) { return a & sign_bit ? -(int64)magnitude(a) : (int64)a; }

// The nearest double to `whole` times two to the `power`. Digits that `whole` has lost must have set its lowest bit.
INLINE Bits rounded(Bits sign, Bits whole, int power) {
  if (whole == 0) return sign;
  constexpr int spare_bits = 63 - fraction_bits;
  const int zeros = __builtin_clzl(whole);
  const int biased = power - zeros + 63 + exponent_bias;
  if (biased <= 0) return sign;
  if (biased >= top_exponent) return sign | infinity;
  const Bits kept = whole << zeros >> spare_bits;
  const Bits rest = whole << zeros << (64 - spare_bits);
  // The leading one, and a carry from rounding, add to the exponent.
  return sign | (((Bits)(biased - 1) << fraction_bits) + kept + ((rest | (kept & 1)) > sign_bit));
}

INLINE Bits from_integer(int64 value) { return rounded((Bits)value & sign_bit, value < 0 ? -(Bits)value : value, 0); }

INLINE Bits from_float(float value) {
  const uint bits = float_as_int(value);
  const int biased = bits >> 23 & 255;
  const Bits sign = (Bits)(bits >> 31) << 63;
  const Bits head = biased == 255 ? top_exponent : biased - 127 + exponent_bias;
  return biased == 0 ? sign : sign | head << fraction_bits | (Bits)(bits & 0x7fffff) << (fraction_bits - 23);
}

INLINE float to_float(Bits a) {
  constexpr int spare_bits = fraction_bits - 23;
  const uint sign = (uint)(a >> 63) << 31;
  const int biased = exponent(a) + fraction_bits + 127;
  if (biased <= 0) return int_as_float(sign);
  if (biased >= 255) return int_as_float(sign | (is_nan(a) ? 0x7fc00000 : 0x7f800000));
  const uint kept = (uint)(significand(a) >> spare_bits);
  return int_as_float(sign | (((uint)(biased - 1) << 23) + kept + ((a << (64 - spare_bits) | (kept & 1)) > sign_bit)));
}

// Where an operand is not finite, floats give the answer, and all that matters of the other is its sign or zero.
INLINE float stand_in(Bits a) {
  return to_float(is_finite(a) && significand(a) != 0 ? (a & sign_bit) | from_float(1.0f) : a);
}

// A barostat holds hundreds of these, so they are called.
#define SOFT_OPERATION static __attribute__((noinline)) Bits

SOFT_OPERATION sum(Bits a, Bits b) {
  if (!is_finite(a) || !is_finite(b)) return from_float(stand_in(a) + stand_in(b));
  constexpr int guard_bits = 10;
  const Bits large = magnitude(a) < magnitude(b) ? b : a, small = a ^ b ^ large;
  const int gap = exponent(large) - exponent(small), shift = gap < 63 ? gap : 63;
  const Bits first = significand(large) << guard_bits, unshifted = significand(small) << guard_bits;
  const Bits second = unshifted >> shift | (unshifted >> shift << shift != unshifted);
  const Bits total = (a ^ b) & sign_bit ? first - second : first + second;
  return rounded((total != 0 ? large : a & b) & sign_bit, total, exponent(large) - guard_bits);
}

SOFT_OPERATION product(Bits a, Bits b) {
  if (!is_finite(a) || !is_finite(b)) return from_float(stand_in(a) * stand_in(b));
  const Bits a_high = significand(a) >> 32, a_low = (uint)significand(a);
  const Bits b_high = significand(b) >> 32, b_low = (uint)significand(b);
  const Bits low = a_low * b_low;
  const Bits middle = a_high * b_low + a_low * b_high + (low >> 32);
  // Of up to 106 bits, the lowest 42 go.
  const bool loses_digits = ((uint)low | (middle & 1023)) != 0;
  const Bits whole = (a_high * b_high << 22) + (middle >> 10);
  return rounded((a ^ b) & sign_bit, whole | loses_digits, exponent(a) + exponent(b) + 42);
}

SOFT_OPERATION quotient(Bits a, Bits b) {
  if (!is_finite(a) || !is_finite(b) || significand(b) == 0) return from_float(stand_in(a) / stand_in(b));
  constexpr int digits = fraction_bits + 4;
  Bits whole = 0, rest = significand(a);
  NO_UNROLL
  for (int digit = 0; digit < digits; ++digit) {
    const bool fits = rest >= significand(b);
    whole = 2 * whole + fits;
    rest = 2 * (fits ? rest - significand(b) : rest);
  }
  return rounded((a ^ b) & sign_bit, whole | (rest != 0), exponent(a) - exponent(b) - (digits - 1));
}

// Its functions are friends, so that they hide none of those for floats.
struct Double {
  Bits bits;

  Double() = default;
  Double(float value) : bits(from_float(value)) {}
  Double(int value) : bits(from_integer(value)) {}
  Double(int64 value) : bits(from_integer(value)) {}
  explicit operator float() const { return to_float(bits); }
  // Clang finds no common type for the sides of ?: if their address spaces differ, unless both convert to a scalar.
  enum class Chosen : Bits {};
  Double(Chosen chosen) : bits((Bits)chosen) {}
  operator Chosen() const { return (Chosen)bits; }

  static Double of(Bits pattern) {
    Double number;
    number.bits = pattern;
    return number;
  }
  // Times two to the power.
  Double scaled(int power) const { return of(rounded(bits & sign_bit, significand(bits), exponent(bits) + power)); }
  static Double log_of_two() { return of(0x3fe62e42fefa39ef); }

  friend Double operator-(Double a) { return of(a.bits ^ sign_bit); }
  friend Double operator+(Double a, Double b) { return of(sum(a.bits, b.bits)); }
  friend Double operator-(Double a, Double b) { return a + -b; }
  friend Double operator*(Double a, Double b) { return of(product(a.bits, b.bits)); }
  friend Double operator/(Double a, Double b) { return of(quotient(a.bits, b.bits)); }
  friend void operator+=(Double& a, Double b) { a = a + b; }
  friend void operator-=(Double& a, Double b) { a = a - b; }
  friend void operator*=(Double& a, Double b) { a = a * b; }
  friend void operator/=(Double& a, Double b) { a = a / b; }

  friend bool isnan(Double a) { return is_nan(a.bits); }
  friend bool isfinite(Double a) { return is_finite(a.bits); }
  friend bool operator<(Double a, Double b) { return !isnan(a) && !isnan(b) && rank(a.bits) < rank(b.bits); }
  friend bool operator<=(Double a, Double b) { return !isnan(a) && !isnan(b) && rank(a.bits) <= rank(b.bits); }
  friend bool operator>(Double a, Double b) { return b < a; }
  friend bool operator>=(Double a, Double b) { return b <= a; }
  friend bool operator==(Double a, Double b) { return !isnan(a) && rank(a.bits) == rank(b.bits); }
  friend bool operator!=(Double a, Double b) { return !(a == b); }

  friend Double fabs(Double a) { return of(magnitude(a.bits)); }
  friend Double fmin(Double a, Double b) { return a < b || isnan(b) ? a : b; }
  friend Double fmax(Double a, Double b) { return a > b || isnan(b) ? a : b; }
  friend Double rint(Double a) {
    const Double no_fraction = 0x1p52f;
    return fabs(a) < no_fraction ? of((fabs(a) + no_fraction - no_fraction).bits | (a.bits & sign_bit)) : a;
  }
  friend Double floor(Double a) {
    const Double nearest = rint(a);
    return nearest > a ? nearest - 1 : nearest;
  }

  // Two steps of Newton's method from the root in single precision.
  friend Double sqrt(Double a) {
    if (!(a > 0) || !isfinite(a)) return sqrt(stand_in(a.bits));
    const int half_power = (exponent(a.bits) + fraction_bits) / 2;
    const Double reduced = a.scaled(-2 * half_power);
    Double root = sqrt((float)reduced);
    for (int step = 0; step < 2; ++step) root = (root + reduced / root).scaled(-1);
    return root.scaled(half_power);
  }

  // Taylor's series, for what is left beside a power of two.
  friend Double exp(Double a) {
    if (!(fabs(a) < 1000)) return exp((float)a);
    const int power = round_to_int((float)a * 1.442695f);
    const Double reduced = a - power * log_of_two();
    Double series = 1;
    NO_UNROLL
    for (int order = 13; order > 0; --order) series = 1 + series * reduced / order;
    return series.scaled(power);
  }

  // The series of 2 artanh((x - 1) / (x + 1)), with x between 3/4 and 3/2.
  friend Double log(Double a) {
    if (!(a > 0) || !isfinite(a)) return log(stand_in(a.bits));
    const int power = exponent(a.bits) + fraction_bits + (int)(a.bits >> (fraction_bits - 1) & 1);
    const Double x = a.scaled(-power);
    const Double ratio = (x - 1) / (x + 1);
    Double series = 0;
    NO_UNROLL
    for (int order = 23; order > 0; order -= 2) series = Double(2) / order + series * ratio * ratio;
    return series * ratio + power * log_of_two();
  }
};

}  // namespace soft

#define double soft::Double
#define double_as_bits(value) (value).bits
#define bits_as_double(pattern) soft::Double::of(pattern)
