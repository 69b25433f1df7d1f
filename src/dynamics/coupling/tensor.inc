// 3x3 arithmetic in double precision, for the one work-item that steers the box.
#pragma once

#include "dynamics/coupling/baths.inc"

#define EACH_ELEMENT(row, column) \
  UNROLL for (int row = 0; row < 3; ++row) UNROLL for (int column = 0; column < 3; ++column)

INLINE Tensor diagonal_tensor(double xx, double yy, double zz) {
  const Tensor tensor = {{{xx, 0.0, 0.0}, {0.0, yy, 0.0}, {0.0, 0.0, zz}}};
  return tensor;
}

INLINE Tensor unit_tensor() { return diagonal_tensor(1.0, 1.0, 1.0); }

INLINE Tensor box_tensor(DeviceBox box) {
  const Tensor tensor = {{{box.xx, 0.0, 0.0}, {box.yx, box.yy, 0.0}, {box.zx, box.zy, box.zz}}};
  return tensor;
}

INLINE LowerTriangle lower_triangle(Tensor a) {
  const LowerTriangle lower = {(float)a.at[0][0], (float)a.at[1][0], (float)a.at[1][1],
                               (float)a.at[2][0], (float)a.at[2][1], (float)a.at[2][2]};
  return lower;
}

INLINE double tensor_trace(Tensor a) { return a.at[0][0] + a.at[1][1] + a.at[2][2]; }

INLINE double box_volume(Tensor box) { return box.at[0][0] * box.at[1][1] * box.at[2][2]; }

// a + factor b
INLINE Tensor tensor_sum(Tensor a, double factor, Tensor b) {
  EACH_ELEMENT(i, j) a.at[i][j] += factor * b.at[i][j];
  return a;
}

INLINE Tensor tensor_times(Tensor a, double factor) {
  EACH_ELEMENT(i, j) a.at[i][j] *= factor;
  return a;
}

INLINE Tensor tensor_product(Tensor a, Tensor b) {
  Tensor product;
  EACH_ELEMENT(i, j) product.at[i][j] = a.at[i][0] * b.at[0][j] + a.at[i][1] * b.at[1][j] + a.at[i][2] * b.at[2][j];
  return product;
}

INLINE Tensor transposed(Tensor a) {
  Tensor result;
  EACH_ELEMENT(i, j) result.at[i][j] = a.at[j][i];
  return result;
}

INLINE Tensor lower_inverse(Tensor a) {
  Tensor inverse = diagonal_tensor(1.0 / a.at[0][0], 1.0 / a.at[1][1], 1.0 / a.at[2][2]);
  inverse.at[1][0] = -a.at[1][0] * inverse.at[0][0] * inverse.at[1][1];
  inverse.at[2][1] = -a.at[2][1] * inverse.at[1][1] * inverse.at[2][2];
  inverse.at[2][0] = -(a.at[2][0] * inverse.at[0][0] + a.at[2][1] * inverse.at[1][0]) * inverse.at[2][2];
  return inverse;
}

// Adds the part above the diagonal to the part below. To first order that only rotates the box, back to its form.
INLINE Tensor folded_down(Tensor a) {
  Tensor lower;
  EACH_ELEMENT(i, j) lower.at[i][j] = j < i ? a.at[i][j] + a.at[j][i] : j > i ? 0.0 : a.at[i][j];
  return lower;
}
