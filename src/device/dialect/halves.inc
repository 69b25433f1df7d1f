// Two numbers side by side, of half precision with OPT_HALVES and otherwise floats. Kernels that need them include
// this. Halves are fast only on a device with DeviceProperties::has_half_pairs; elsewhere floats are rounded alike,
// which serves the tests.
#pragma once

#if OPT_HALVES && PTX_ARCHITECTURE >= 80

typedef uint Halves;

// A function of one PTX statement or block, in which %0 is the result and %1 to %3 are a, b and c.
#define HALVES_FUNCTION(head, code, operands) \
  INLINE Halves head {                        \
    Halves result;                            \
    asm(code : "=r"(result) : operands);      \
    return result;                            \
  }
// OpenCL C has no variadic macros.
#define TWO_FLOATS "f"(a), "f"(b)
#define TWO_HALVES "r"(a), "r"(b)
#define THREE_HALVES "r"(a), "r"(b), "r"(c)

HALVES_FUNCTION(make_halves(float a, float b), "cvt.rn.f16x2.f32 %0, %2, %1;", TWO_FLOATS)
HALVES_FUNCTION(first_twice(Halves a), "{ .reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {l, l}; }", "r"(a))
HALVES_FUNCTION(second_twice(Halves a), "{ .reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {h, h}; }", "r"(a))
HALVES_FUNCTION(halves_negated(Halves a), "neg.f16x2 %0, %1;", "r"(a))
HALVES_FUNCTION(halves_max(Halves a, Halves b), "max.f16x2 %0, %1, %2;", TWO_HALVES)
HALVES_FUNCTION(halves_min(Halves a, Halves b), "min.f16x2 %0, %1, %2;", TWO_HALVES)
// Sets all 16 bits of each half in which it holds.
HALVES_FUNCTION(halves_greater(Halves a, Halves b), "set.gt.u32.f16x2 %0, %1, %2;", TWO_HALVES)
HALVES_FUNCTION(halves_sum(Halves a, Halves b), "add.rn.f16x2 %0, %1, %2;", TWO_HALVES)
HALVES_FUNCTION(halves_product(Halves a, Halves b), "mul.rn.f16x2 %0, %1, %2;", TWO_HALVES)
HALVES_FUNCTION(halves_fma(Halves a, Halves b, Halves c), "fma.rn.f16x2 %0, %1, %2, %3;", THREE_HALVES)
// Clamped to [0, 1].
HALVES_FUNCTION(halves_clamped_fma(Halves a, Halves b, Halves c), "fma.rn.sat.f16x2 %0, %1, %2, %3;", THREE_HALVES)

INLINE float2 floats_of(Halves a) {
  float x, y;
  asm("{ .reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }" : "=f"(x), "=f"(y) : "r"(a));
  return make_float2(x, y);
}

#define subgroup_shuffle_xor_halves(value, mask) ((Halves)subgroup_shuffle_xor_int(value, mask))

#else

typedef float2 Halves;

INLINE float rounded_to_half(float a) {
  return OPT_HALVES ? int_as_float(((uint)float_as_int(a) + 0x1000u) & ~0x1fffu) : a;
}
INLINE Halves make_halves(float a, float b) { return make_float2(rounded_to_half(a), rounded_to_half(b)); }
INLINE Halves first_twice(Halves a) { return make_float2(a.x, a.x); }
INLINE Halves second_twice(Halves a) { return make_float2(a.y, a.y); }
INLINE Halves halves_negated(Halves a) { return make_float2(-a.x, -a.y); }
INLINE Halves halves_max(Halves a, Halves b) { return make_float2(fmax(a.x, b.x), fmax(a.y, b.y)); }
INLINE Halves halves_min(Halves a, Halves b) { return make_float2(fmin(a.x, b.x), fmin(a.y, b.y)); }
INLINE uint halves_greater(Halves a, Halves b) { return (a.x > b.x ? 0xffffu : 0u) | (a.y > b.y ? 0xffff0000u : 0u); }
INLINE Halves halves_sum(Halves a, Halves b) { return make_halves(a.x + b.x, a.y + b.y); }
INLINE Halves halves_product(Halves a, Halves b) { return make_halves(a.x * b.x, a.y * b.y); }
INLINE Halves halves_fma(Halves a, Halves b, Halves c) { return make_halves(a.x * b.x + c.x, a.y * b.y + c.y); }
INLINE Halves halves_clamped_fma(Halves a, Halves b, Halves c) {
  return make_halves(fmin(fmax(a.x * b.x + c.x, 0.0f), 1.0f), fmin(fmax(a.y * b.y + c.y, 0.0f), 1.0f));
}
INLINE float2 floats_of(Halves a) { return a; }

#define subgroup_shuffle_xor_halves(value, mask) \
  make_float2(subgroup_shuffle_xor_float((value).x, mask), subgroup_shuffle_xor_float((value).y, mask))

#endif

INLINE Halves twice(float value) { return make_halves(value, value); }
