// Sums whose bits do not depend on the order of their addends, for a device with EXACT_SUMS.
#pragma once

#include "domain/layout.inc"

// A slot's force is a few integers. Each of them lies beside those of the other slots of its cluster, so that the
// atomics of neighbouring lanes share cache lines.
enum {
  // Ordinary addends, in units of 2^-14: x and y fill the low 39 bits of two words. Above them, the first word has
  // the low bits of z, and the second has z in units of 1, which stands in for the carries that the first one loses.
  word_x = 0,
  word_y = 1,
  packed_bits = 39,
  force_fraction_bits = 14,
  // Not zero if there has been a larger addend, from 2^14 on. Its upper half counts those that are not finite.
  word_rare = 2,
  // Those are sorted by size into tiers, each with a word for each axis. Together the tiers span all floats.
  word_first_tier = 3,
  tier_count = 4,
  tier_bits = 29,
  first_tier_exponent = 14,
  float_bits = 24,
  infinite_exponent = 128,
};

INLINE float power_of_two(int exponent) { return int_as_float((exponent + 127) << 23); }
INLINE int exponent_of(float value) { return (float_as_int(value) >> 23 & 255) - 127; }
INLINE int64 low_bits_with_sign(uint64 word, int bits) { return (int64)(word << (64 - bits)) >> (64 - bits); }

INLINE GLOBAL uint64* force_word(GLOBAL float4* sums, int slot, int word) {
  const uint place = (uint)slot % cluster_size;
  return (GLOBAL uint64*)sums + (((uint)slot - place) * exact_force_words + place) + word * cluster_size;
}

// The smallest addend of a tier keeps all its bits.
INLINE int tier_unit_exponent(int tier) { return first_tier_exponent + tier * tier_bits - float_bits; }

INLINE void add_exact_force(GLOBAL float4* sums, int slot, float3 force) {
  const float size = fabs(force.x) + fabs(force.y) + fabs(force.z);
  if (size < power_of_two(first_tier_exponent)) {
    const float3 units = force * power_of_two(force_fraction_bits);
    const int z = round_to_int(units.z);
    const int whole_z = (z + (1 << (force_fraction_bits - 1))) >> force_fraction_bits;
    atomic_add_int64(force_word(sums, slot, word_x), (uint64)(int64)round_to_int(units.x) + ((uint64)z << packed_bits));
    atomic_add_int64(force_word(sums, slot, word_y),
                     (uint64)(int64)round_to_int(units.y) + ((uint64)whole_z << packed_bits));
  } else if (exponent_of(size) == infinite_exponent) {
    atomic_add_int64(force_word(sums, slot, word_rare), (uint64)1 << 32);
  } else {
    const int tier = (exponent_of(size) - first_tier_exponent) / tier_bits;
    const float3 units = force * power_of_two(-tier_unit_exponent(tier));
    atomic_add_int64(force_word(sums, slot, word_rare), 1);
    atomic_add_int64(force_word(sums, slot, word_first_tier + 3 * tier), (uint64)(int64)units.x);
    atomic_add_int64(force_word(sums, slot, word_first_tier + 3 * tier + 1), (uint64)(int64)units.y);
    atomic_add_int64(force_word(sums, slot, word_first_tier + 3 * tier + 2), (uint64)(int64)units.z);
  }
}

INLINE uint64 take_word(GLOBAL float4* sums, int slot, int word) {
  const uint64 value = *force_word(sums, slot, word);
  *force_word(sums, slot, word) = 0;
  return value;
}

// A field holds 1024 of its largest addends. One that is half full gives no number, long before it could wrap.
INLINE float3 checked_sums(int64 x, int64 y, int64 z, int field_bits, int unit_exponent) {
  const float3 sums = make_float3((float)x, (float)y, (float)z);
  const bool is_safe = fmax(fabs(sums.x), fmax(fabs(sums.y), fabs(sums.z))) < power_of_two(field_bits - 2);
  return sums * (is_safe ? power_of_two(unit_exponent) : int_as_float(0x7fc00000));
}

// Leaves the sum zero. Nothing else may be adding to the slot.
INLINE float3 take_exact_force(GLOBAL float4* sums, int slot) {
  const uint64 rare = *force_word(sums, slot, word_rare);
  const uint64 first = take_word(sums, slot, word_x);
  const uint64 second = take_word(sums, slot, word_y);
  const int64 x = low_bits_with_sign(first, packed_bits);
  const int64 y = low_bits_with_sign(second, packed_bits);
  const int64 rough_z = ((int64)(second - (uint64)y) >> packed_bits) * (1 << force_fraction_bits);
  const int64 z =
      rough_z + low_bits_with_sign(((first - (uint64)x) >> packed_bits) - (uint64)rough_z, 64 - packed_bits);
  float3 force = checked_sums(x, y, z, packed_bits, -force_fraction_bits);
  if (rare == 0) return force;

  *force_word(sums, slot, word_rare) = 0;
  NO_UNROLL
  for (int tier = 0; tier < tier_count; ++tier) {
    const int word = word_first_tier + 3 * tier;
    force += checked_sums((int64)take_word(sums, slot, word), (int64)take_word(sums, slot, word + 1),
                          (int64)take_word(sums, slot, word + 2), 64, tier_unit_exponent(tier));
  }
  return rare >> 32 == 0 ? force : force * int_as_float(0x7fc00000);
}

// The replicas of a sum become bins, each for multiples of its own power of two. An addend is cut into a piece of 28
// bits for each bin that it reaches, so a double holds 2^25 such pieces without rounding.
INLINE void add_exact_sum(GLOBAL double* bins, double value) {
  const int bin_bits = 28;
  const int lowest_exponent = -120;
  NO_UNROLL
  for (int bin = (exponent_of((float)value) - lowest_exponent) / bin_bits; bin >= 0 && value != 0.0; --bin) {
    const int exponent = lowest_exponent + bin * bin_bits;
    const double piece = rint(value * power_of_two(-exponent)) * power_of_two(exponent);
    atomic_add_double(bins + bin, piece);
    value -= piece;
  }
}
