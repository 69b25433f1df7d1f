// The cell that the mesh is periodic in: the box, with its third vector stretched between walls.
#pragma once

#include "domain/layout.inc"

// The reciprocal vectors, without 2 pi: a = (ax, ay, az), b = (0, by, bz) and c = (0, 0, cz).
typedef struct {
  float ax, ay, az, by, bz, cz;
} Reciprocal;

INLINE Reciprocal reciprocal_of(DeviceBox box, int periodic_z, float z_stretch) {
  const float inverse_zz = periodic_z ? box.inverse_zz : 1.0f / box.zz;
  Reciprocal cell;
  cell.ax = box.inverse_xx;
  cell.by = box.inverse_yy;
  cell.cz = inverse_zz * (1.0f / z_stretch);
  cell.ay = -box.yx * cell.ax * cell.by;
  cell.bz = -box.zy * cell.by * inverse_zz;
  cell.az = -(box.zx * cell.ax + box.zy * cell.ay) * inverse_zz;
  return cell;
}

INLINE float inverse_volume(Reciprocal cell) { return cell.ax * cell.by * cell.cz; }
