// What every kernel needs to work on a Domain's buffers.
#pragma once

#include "domain/controls.inc"
#include "domain/exact_sums.inc"
#include "domain/layout.inc"

INLINE DeviceBox make_device_box(float xx, float yx, float yy, float zx, float zy, float zz, int periodic_z) {
  const DeviceBox box = {xx, yx, yy, zx, zy, zz, 1.0f / xx, 1.0f / yy, periodic_z ? 1.0f / zz : 0.0f, 0.0f, 0.0f, 0.0f};
  return box;
}

INLINE float3 box_translation(DeviceBox box, float a, float b, float c) {
  return make_float3(a * box.xx + b * box.yx + c * box.zx, b * box.yy + c * box.zy, c * box.zz);
}

// What is added to a position for its image with this shift.
INLINE float3 shift_vector(DeviceBox box, int shift) {
  const float code = (float)(shift - shift_none);
  const float c = rint(code * (1.0f / 15.0f));
  const float b = rint((code - 15.0f * c) * (1.0f / 5.0f));
  return box_translation(box, code - 15.0f * c - 5.0f * b, b, c);
}

INLINE float3 put_in_brick(DeviceBox box, float3 r) {
  r -= box_translation(box, 0.0f, 0.0f, floor(r.z * box.inverse_zz));
  r -= box_translation(box, 0.0f, floor(r.y * box.inverse_yy), 0.0f);
  r.x -= box.xx * floor(r.x * box.inverse_xx);
  return r;
}

// The multiples of the box's vectors that make up `r`.
INLINE float3 box_fractions(DeviceBox box, float3 r) {
  const float c = r.z / box.zz;
  const float b = (r.y - c * box.zy) / box.yy;
  return make_float3((r.x - c * box.zx - b * box.yx) / box.xx, b, c);
}

// The image of `d` in the brick around the origin: the shortest one, for any that is within a cut-off.
INLINE float3 nearest_image(DeviceBox box, float3 d) {
  d -= make_float3(box.zx, box.zy, box.zz) * rint(d.z * box.inverse_zz);
  const float b = rint(d.y * box.inverse_yy);
  d.x -= b * box.yx;
  d.y -= b * box.yy;
  d.x -= box.xx * rint(d.x * box.inverse_xx);
  return d;
}

// Every sum of forces goes through here. `forces` is the target of a ForceSums, whose layout only these two know.
INLINE void add_force(GLOBAL float4* forces, int slot, float3 force) {
  if (EXACT_SUMS) {
    add_exact_force(forces, slot, force);
  } else {
    atomic_add_float3(forces + slot, force);
  }
}

// Leaves the slot's sum zero.
INLINE float3 take_force(GLOBAL float4* forces, int slot) {
  if (EXACT_SUMS) return take_exact_force(forces, slot);
  const float3 force = xyz(forces[slot]);
  forces[slot] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  return force;
}

// A table of sums holds sum_replicas doubles for each entry.
INLINE void add_sum(ITEM_PARAM, GLOBAL double* sums, int entry, double value) {
  if (EXACT_SUMS) {
    add_exact_sum(sums + entry * sum_replicas, value);
  } else if (value != 0.0) {
    atomic_add_double(sums + entry * sum_replicas + (GROUP_ID & (sum_replicas - 1)), value);
  }
}

// All lanes of the sub-group call this together.
INLINE void add_subgroup_sum(ITEM_PARAM, GLOBAL double* sums, int entry, float value) {
  const float total = subgroup_sum(ITEM, value);
  if (LANE_ID == 0) add_sum(ITEM, sums, entry, total);
}

INLINE double read_sum(GLOBAL const double* sums, int entry) {
  double total = 0.0;
  for (int replica = 0; replica < sum_replicas; ++replica) total += sums[entry * sum_replicas + replica];
  return total;
}

INLINE double sum_of_entries(GLOBAL const double* sums, GLOBAL const int* entries, int count) {
  double total = 0.0;
  for (int k = 0; k < count; ++k) total += read_sum(sums, entries[k]);
  return total;
}

INLINE void set_sum(GLOBAL double* sums, int entry, double value) {
  for (int replica = 0; replica < sum_replicas; ++replica) sums[entry * sum_replicas + replica] = replica ? 0.0 : value;
}

// A work-item's sum of r (x) F.
typedef struct {
  float3 x, y, z;
} Moment;

INLINE Moment zero_moment() {
  Moment moment;
  moment.x = moment.y = moment.z = make_float3(0.0f, 0.0f, 0.0f);
  return moment;
}

INLINE void add_moment(Moment* moment, float3 r, float3 force) {
  moment->x += force * r.x;
  moment->y += force * r.y;
  moment->z += force * r.z;
}

// Adds `factor` times the moments of all lanes to nine entries. All lanes of the sub-group call this together.
INLINE void add_subgroup_moment(ITEM_PARAM, GLOBAL double* sums, int first_entry, Moment m, float factor) {
  const float elements[9] = {m.x.x, m.x.y, m.x.z, m.y.x, m.y.y, m.y.z, m.z.x, m.z.y, m.z.z};
  UNROLL_COLLECTIVE
  for (int k = 0; k < 9; ++k) add_subgroup_sum(ITEM, sums, first_entry + k, factor * elements[k]);
}

INLINE void add_virial(ITEM_PARAM, GLOBAL double* ledger, Moment moment) {
  add_subgroup_moment(ITEM, ledger, ledger_virial, moment, -0.5f);
}

// Reads what other work-items may be changing by atomics.
#ifndef peek_int
#define peek_int(pointer) (*(volatile GLOBAL int*)(pointer))
#endif

// Pass the status as adds_to(domain.status), so that it does not order the tasks.
INLINE void report_trouble(GLOBAL Status* status, int trouble, int step_offset, int atom) {
  if (atomic_compare_exchange_int(&status->trouble, trouble_none, trouble) == trouble_none) {
    status->step_offset = step_offset;
    status->atom = atom;
  }
}

INLINE void report_pair_trouble(GLOBAL Status* status, int trouble, int step_offset, int atom, int partner) {
  if (atomic_compare_exchange_int(&status->trouble, trouble_none, trouble) == trouble_none) {
    status->step_offset = step_offset;
    status->atom = atom;
    status->partner = partner;
  }
}
