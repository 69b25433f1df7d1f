// The mesh's force on a single charge, straight from the grid.
#pragma once

#include "forces/pme/gradient.inc"

// SIZE_LANES neighbouring work-items, whose number divides the order, share the z indices. Each gets the whole force.
INLINE float3 mesh_force(ITEM_PARAM, const WindowPolynomials* window, DeviceBox box, GLOBAL const float* grid,
                         float4 source) {
  const Reciprocal axes = grid_axes(box);
  const Cell cell = cell_of(axes, source);
  const Stencil stencil = stencil_of(window, cell);
  const int x = wrapped(cell.x, OPT_NX), y = wrapped(cell.y, OPT_NY), z = wrapped(cell.z, OPT_NZ);
  float3 gradient = make_float3(0.0f, 0.0f, 0.0f);
  UNROLL_COLLECTIVE
  for (int first = 0; first < OPT_ORDER; first += SIZE_LANES) {
    const int k = first + LOCAL_ID % SIZE_LANES;
    if (source.w == 0.0f) break;
    float3 face = make_float3(0.0f, 0.0f, 0.0f);
    UNROLL_COLLECTIVE
    for (int i = 0; i < OPT_ORDER; ++i) {
      float values[max_window_order];
      UNROLL
      for (int j = 0; j < OPT_ORDER; ++j) {
        values[j] = grid[grid_row(make_int2(0, OPT_NX), wrapped_near(x + i, OPT_NX, OPT_ORDER),
                                  wrapped_near(y + j, OPT_NY, OPT_ORDER)) +
                         wrapped_near(z + k, OPT_NZ, OPT_ORDER)];
      }
      add_line(values, &stencil.y, stencil.x.weights[i], stencil.x.slopes[i], &face);
    }
    gradient += gradient_of_face(face, &stencil.z, k);
  }
  return force_of_lanes(ITEM, axes, gradient, source.w);
}
