// The value of a pull coordinate as a function of the separations between its groups.
#pragma once

#include "domain/shortest_image.inc"
#include "forces/pull/layout.inc"
#include "physics/internal_coordinates.inc"

INLINE float3 from_array(const float* values) { return make_float3(values[0], values[1], values[2]); }
INLINE float3 masked(float3 a, float3 mask) { return make_float3(a.x * mask.x, a.y * mask.y, a.z * mask.z); }

// Whether a separation is so near half of the box that it may soon jump to another image. `along` is nonzero on the
// axes that count.
INLINE int is_near_half_box(DeviceBox box, float3 separation, float3 along, int is_directional) {
  const float3 on = make_float3(along.x != 0.0f, along.y != 0.0f, along.z != 0.0f);
  // Pulling along an axis meets the images that lean over it; a distance meets them at the box vectors' lengths.
  const float3 b = masked(make_float3(box.yx, box.yy, 0.0f), on), c = masked(make_float3(box.zx, box.zy, box.zz), on);
  const float x2 = box.xx * box.xx - (is_directional ? box.yx * box.yx + box.zx * box.zx : 0.0f);
  const float y2 = is_directional ? box.yy * box.yy - box.zy * box.zy : dot(b, b);
  const float z2 = is_directional ? box.zz * box.zz : dot(c, c);
  const float3 counted = masked(separation, on);
  const float span2 = dot(counted, counted) * (1.0f / (0.49f * 0.49f));
  return (on.x != 0.0f && span2 > x2) || (on.y != 0.0f && span2 > y2) ||
         (on.z != 0.0f && box.inverse_zz != 0.0f && span2 > z2);
}

// The value, and its gradient by each separation.
typedef struct {
  float value;
  float3 by[pull_most_members / 2];
} PullValue;

INLINE PullValue angle_value(float3 u, float3 v) {
  const Bend bend = bend_between(u, v);
  const float sine = length(cross(u, v)) * inverse_length(u) * inverse_length(v);
  const float slope = sine > 1e-6f ? -1.0f / sine : 0.0f;
  PullValue result;
  result.value = atan2(sine, bend.cosine);
  result.by[0] = bend.by_u * slope;
  result.by[1] = bend.by_v * slope;
  result.by[2] = make_float3(0.0f, 0.0f, 0.0f);
  return result;
}

// Gradients by separations that the geometry does not have mean nothing.
INLINE PullValue pull_value(int geometry, const float3* separations, float3 direction) {
  const float3 first = separations[0];
  if (geometry == pull_angle) return angle_value(first, separations[1]);
  if (geometry == pull_angle_axis) return angle_value(first, direction);
  PullValue result;
  if (geometry == pull_dihedral) {
    const Torsion torsion = torsion_of(first, separations[1], separations[2]);
    result.value = torsion_angle(torsion);
    result.by[0] = torsion.by_first;
    result.by[1] = torsion.by_axis;
    result.by[2] = torsion.by_last;
    return result;
  }
  const float inverse_axis = inverse_length(separations[1]);
  if (geometry == pull_distance) direction = first * inverse_length(first);
  if (geometry == pull_direction_relative) direction = separations[1] * inverse_axis;
  result.value = dot(first, direction);
  result.by[0] = direction;
  result.by[1] = result.by[2] = (first - direction * result.value) * inverse_axis;
  return result;
}

// An atom of a cylinder's reference group has the weight (1 - r^2/R^2)^2 at a distance r from the axis.
typedef struct {
  float weight, height;
  float3 weight_gradient;
} CylinderAtom;

INLINE CylinderAtom in_cylinder(float3 offset, float3 direction, float inverse_radius2, float share) {
  CylinderAtom atom;
  atom.height = dot(offset, direction);
  const float3 radial = offset - direction * atom.height;
  const float inside = fmax(1.0f - dot(radial, radial) * inverse_radius2, 0.0f);
  atom.weight = share * inside * inside;
  atom.weight_gradient = radial * (-4.0f * share * inside * inverse_radius2);
  return atom;
}
