// The cell that the mesh is periodic in: the box, with its third vector stretched by OPT_Z_STRETCH between walls.
#pragma once

#include "domain/layout.inc"

FLOAT_OPTIONS(OPT_Z_STRETCH)

// The reciprocal vectors, without 2 pi: a = (ax, ay, az), b = (0, by, bz) and c = (0, 0, cz).
typedef struct {
  float ax, ay, az, by, bz, cz;
} Reciprocal;

INLINE Reciprocal reciprocal_of(DeviceBox box) {
  const float inverse_zz = OPT_PERIODIC_Z ? box.inverse_zz : 1.0f / box.zz;
  Reciprocal cell;
  cell.ax = box.inverse_xx;
  cell.by = box.inverse_yy;
  cell.cz = inverse_zz * (1.0f / OPT_Z_STRETCH);
  cell.ay = -box.yx * cell.ax * cell.by;
  cell.bz = -box.zy * cell.by * inverse_zz;
  cell.az = -(box.zx * cell.ax + box.zy * cell.ay) * inverse_zz;
  return cell;
}
