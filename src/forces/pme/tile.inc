// What spreading and gathering share. A work-group takes one super-cluster, and keeps the part of the grid that its
// atoms touch in a *tile* in local memory. An atom that does not fit the tile works on the grid itself.
//
// The grid is [x][y][z], with rows of OPT_ROW floats, a multiple of 4.
#pragma once

#include "domain/domain.inc"
#include "forces/pme/reciprocal.inc"
#include "forces/pme/window_layout.inc"
// It needs the layout.
#include "forces/pme/window.inc"

FLOAT_OPTIONS(OPT_Z_STRETCH)

// The atom's charge, or with OPT_OWN_STRENGTHS its entry of `strengths`, in place of w.
INLINE float4 load_source(GLOBAL const float4* positions, GLOBAL const int* atom_of_slot, GLOBAL const float* strengths,
                          int slot) {
  float4 source = positions[slot];
  if (OPT_OWN_STRENGTHS) source.w = atom_of_slot[slot] < 0 ? 0.0f : strengths[atom_of_slot[slot]];
  return source;
}

// The reciprocal vectors in grid points per nm.
INLINE Reciprocal grid_axes(DeviceBox box) {
  const Reciprocal c = reciprocal_of(box, OPT_PERIODIC_Z, OPT_Z_STRETCH);
  const Reciprocal axes = {c.ax * OPT_NX, c.ay * OPT_NX, c.az * OPT_NX, c.by * OPT_NY, c.bz * OPT_NY, c.cz * OPT_NZ};
  return axes;
}

// An atom's first grid point, not wrapped, and its place in that cell.
typedef struct {
  int x, y, z;
  float3 fraction;
} Cell;

// The clamp keeps all index arithmetic in range, whatever the position.
INLINE int split_coordinate(float coordinate, float* fraction) {
  const float whole = floor(coordinate);
  *fraction = coordinate - whole;
  return (int)fmin(fmax(whole, -1e8f), 1e8f);
}

INLINE Cell cell_of(Reciprocal axes, float4 p) {
  Cell cell;
  float x, y, z;
  cell.x = split_coordinate(p.x * axes.ax + p.y * axes.ay + p.z * axes.az, &x);
  cell.y = split_coordinate(p.y * axes.by + p.z * axes.bz, &y);
  cell.z = split_coordinate(p.z * axes.cz, &z);
  cell.fraction = make_float3(x, y, z);
  return cell;
}

// For an index of at least -2^28.
INLINE int wrapped(int index, int count) { return (int)((uint)(index + ((1 << 28) / count + 1) * count) % count); }

// For an index from 0 to count + reach.
INLINE int wrapped_near(int index, int count, int reach) {
  return reach > count ? (int)((uint)index % count) : (int)min((uint)index, (uint)(index - count));
}

// With OPT_SLAB, the grid has only some planes: `slab` is the first, and their number. An atom beyond them is trouble.
INLINE int grid_row(int2 slab, int x, int y) {
  if (OPT_SLAB) x = min(wrapped_near(x + OPT_NX - slab.x, OPT_NX, OPT_NX), slab.y - 1);
  return (x * OPT_NY + y) * OPT_ROW;
}

// A tile is an int4: its first grid point, not wrapped, and in w a byte for each axis with the number of points in use.
// Along z, it starts and ends at whole quads of floats.
INLINE int tile_size(int4 tile, int axis) { return (tile.w >> (8 * axis)) & 255; }

// The place of the cell in the tile, or -1 if the atom does not fit.
INLINE int place_in_tile(int4 tile, Cell cell) {
  const int x = cell.x - tile.x;
  const int y = cell.y - tile.y;
  const int z = cell.z - tile.z;
  const int fits = (uint)x <= (uint)(tile_size(tile, 0) - OPT_ORDER) &&
                   (uint)y <= (uint)(tile_size(tile, 1) - OPT_ORDER) &&
                   (uint)z <= (uint)(tile_size(tile, 2) - OPT_ORDER);
  return fits ? x * OPT_TILE_PLANE + y * OPT_TILE_Z + z : -1;
}

// What it takes to count through the quads of a tile that are in use.
typedef struct {
  int count;
  int rows, quads;
  uint inverse_rows, inverse_quads;
  int x, y, z;
} Walk;

// For dividing numbers below 2048 by at most 128, with a product and a shift.
INLINE uint small_inverse(int divisor) { return (uint)(1048576.0f * fast_reciprocal((float)max(divisor, 1))) + 2; }
INLINE int small_quotient(int dividend, uint inverse) { return (int)((uint)dividend * inverse >> 20); }

INLINE Walk make_walk(int4 tile) {
  Walk walk;
  walk.rows = tile_size(tile, 1);
  walk.quads = tile_size(tile, 2) / 4;
  walk.count = tile_size(tile, 0) * walk.rows * walk.quads;
  walk.inverse_rows = small_inverse(walk.rows);
  walk.inverse_quads = small_inverse(walk.quads);
  walk.x = wrapped(tile.x, OPT_NX);
  walk.y = wrapped(tile.y, OPT_NY);
  walk.z = wrapped(tile.z, OPT_NZ);
  return walk;
}

// Four neighbours along z. If they are not whole, they lie past the end of the row or across it, and z is not wrapped.
typedef struct {
  int in_tile;  // In quads.
  int row, z;
  int is_whole;
} Quad;

INLINE Quad quad_of(Walk walk, int2 slab, int index) {
  const int row = small_quotient(index, walk.inverse_quads);
  const int z = index - row * walk.quads;
  const int x = small_quotient(row, walk.inverse_rows);
  const int y = row - x * walk.rows;
  Quad quad;
  quad.in_tile = x * (OPT_TILE_PLANE / 4) + y * (OPT_TILE_Z / 4) + z;
  quad.row = grid_row(slab, wrapped_near(walk.x + x, OPT_NX, OPT_TILE_X), wrapped_near(walk.y + y, OPT_NY, OPT_TILE_Y));
  quad.z = OPT_NZ % 4 == 0 ? wrapped_near(walk.z + 4 * z, OPT_NZ, OPT_TILE_Z) : walk.z + 4 * z;
  quad.is_whole = OPT_NZ % 4 == 0 || quad.z + 4 <= OPT_NZ;
  return quad;
}

INLINE int point_of_quad(Quad quad, int i) { return quad.row + wrapped_near(quad.z + i, OPT_NZ, OPT_TILE_Z); }
