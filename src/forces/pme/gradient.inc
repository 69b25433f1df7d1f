// The gradient of the potential at an atom, from the grid points of its stencil. SIZE_LANES work-items share them.
#pragma once

#include "forces/pme/tile.inc"

// Element `index` of an array that must stay in registers.
INLINE float pick(const float* values, int index) {
  float value = 0.0f;
  UNROLL
  for (int i = 0; i < OPT_ORDER; ++i) value = i == index ? values[i] : value;
  return value;
}

typedef struct {
  float weights[max_window_order], slopes[max_window_order];
} Spline;

// Adds a line of grid points along y to the sums of a face: the derivatives along x and y, and the potential.
INLINE void add_line(const float* values, const Spline* y, float x_weight, float x_slope, float3* face) {
  float potential = values[0] * y->weights[0];
  float slope = values[0] * y->slopes[0];
  UNROLL
  for (int j = 1; j < OPT_ORDER; ++j) {
    potential += values[j] * y->weights[j];
    slope += values[j] * y->slopes[j];
  }
  *face += make_float3(potential * x_slope, slope * x_weight, potential * x_weight);
}

INLINE float3 gradient_of_face(float3 face, const Spline* z, int k) {
  const float weight = pick(z->weights, k);
  return make_float3(face.x * weight, face.y * weight, face.z * pick(z->slopes, k));
}

typedef struct {
  Spline x, y, z;
} Stencil;

INLINE Stencil stencil_of(const WindowPolynomials* window, Cell cell) {
  Stencil stencil;
  window_weights(window, OPT_ORDER, cell.fraction.x, stencil.x.weights, stencil.x.slopes);
  window_weights(window, OPT_ORDER, cell.fraction.y, stencil.y.weights, stencil.y.slopes);
  window_weights(window, OPT_ORDER, cell.fraction.z, stencil.z.weights, stencil.z.slopes);
  return stencil;
}

// `g` is the lane's share of the gradient along the grid's axes.
INLINE float3 force_of_lanes(ITEM_PARAM, Reciprocal axes, float3 g, float strength) {
  UNROLL_COLLECTIVE
  for (int mask = SIZE_LANES / 2; mask > 0; mask /= 2) {
    g.x += subgroup_shuffle_xor_float(g.x, mask);
    g.y += subgroup_shuffle_xor_float(g.y, mask);
    g.z += subgroup_shuffle_xor_float(g.z, mask);
  }
  return make_float3(g.x * axes.ax, g.x * axes.ay + g.y * axes.by, g.x * axes.az + g.y * axes.bz + g.z * axes.cz) *
         -strength;
}
