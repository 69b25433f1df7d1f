// Rigid three-site water. Entries 0 and 1 of each array belong to the hydrogens, and are relative to the oxygen.
// An impulse is a mass times a correction; the oxygen gets minus their sum. A weight is an inverse mass.

// SETTLE (Miyamoto and Kollman, J. Comput. Chem. 13, 952), for the middle of H-H and for half of H-H.
// `bond` is the molecule before the step and `shift` what the step adds to it. The rigid triangle has `height` over
// its base. The impulses are NaN if there is no solution.
INLINE void settle(const real3* bond, const real3* shift, real oxygen_weight, real hydrogen_weight, real half_base,
                   real height, real3* impulse) {
  const real3 middle = (bond[0] + bond[1]) * REAL(0.5);
  const real3 base = (bond[0] - bond[1]) * REAL(0.5);
  const real3 middle_shift = (shift[0] + shift[1]) * REAL(0.5);
  const real3 base_shift = (shift[0] - shift[1]) * REAL(0.5);

  // Axes in which the old molecule lies in the xy plane, with its middle on y.
  const real3 ey = middle * fast_rsqrt(dot(middle, middle));
  const real old_middle_y = dot(ey, middle);
  const real old_base_y = dot(ey, base);
  const real3 across = base - ey * old_base_y;
  const real inverse_base_x = fast_rsqrt(dot(across, across));
  const real3 ex = across * inverse_base_x;
  const real old_base_x = dot(ex, across);
  const real3 ez = cross(ex, ey);

  // Constraint forces lie in that plane, so the step alone sets the tilt out of it.
  const real middle_z = dot(ez, middle_shift);
  const real base_z = dot(ez, base_shift);
  const real middle_y2 = height * height - middle_z * middle_z;
  const real inverse_middle_y = fast_rsqrt(middle_y2);
  const real middle_y = middle_y2 * inverse_middle_y;
  const real base_y = -middle_z * base_z * inverse_middle_y;
  const real base_x2 = half_base * half_base - base_y * base_y - base_z * base_z;
  const real base_x = base_x2 * fast_rsqrt(base_x2);

  // They exert no torque, which sets the turn about z: alpha sin + beta cos = gamma.
  const real middle_mass = fast_reciprocal(hydrogen_weight + REAL(2) * oxygen_weight);
  const real lever = hydrogen_weight * middle_mass * old_middle_y;
  const real free_middle_x = dot(ex, middle_shift);
  const real free_middle_y = old_middle_y + dot(ey, middle_shift);
  const real free_base_x = old_base_x + dot(ex, base_shift);
  const real free_base_y = old_base_y + dot(ey, base_shift);
  const real alpha = lever * middle_y + old_base_x * base_x + old_base_y * base_y;
  const real beta = old_base_x * base_y - old_base_y * base_x;
  const real gamma = old_base_x * free_base_y - old_base_y * free_base_x - lever * free_middle_x;
  const real norm = alpha * alpha + beta * beta;
  const real root2 = norm - gamma * gamma;
  const real root = root2 * fast_rsqrt(root2);
  const real inverse_norm = fast_reciprocal(norm);
  const real sine = (alpha * gamma - beta * root) * inverse_norm;
  const real cosine = (beta * gamma + alpha * root) * inverse_norm;

  const real fix_middle_x = -middle_y * sine - free_middle_x;
  const real fix_middle_y = middle_y * cosine - free_middle_y;
  const real fix_base_x = base_x * cosine - base_y * sine - free_base_x;
  // Taken from the torque balance, so that rounding in the angle cannot act as a friction.
  const real fix_base_y = (lever * fix_middle_x + old_base_y * fix_base_x) * inverse_base_x;

  const real3 shared_impulse = (ex * fix_middle_x + ey * fix_middle_y) * middle_mass;
  const real3 opposed_impulse = (ex * fix_base_x + ey * fix_base_y) * fast_reciprocal(hydrogen_weight);
  impulse[0] = shared_impulse + opposed_impulse;
  impulse[1] = shared_impulse - opposed_impulse;
}

// The impulses that leave `rate`, such as a velocity, with no part that deforms the molecule.
INLINE void project_water(const real3* bond, const real3* rate, real oxygen_weight, real hydrogen_weight,
                          real3* impulse) {
  const real3 base = bond[0] - bond[1];
  const real both = oxygen_weight + hydrogen_weight;
  const real apex = oxygen_weight * dot(bond[0], bond[1]);
  const real first_corner = hydrogen_weight * dot(bond[0], base);
  const real second_corner = -hydrogen_weight * dot(bond[1], base);

  // One multiplier for each side, by Cramer's rule.
  const real3 a = make_real3(both * dot(bond[0], bond[0]), apex, first_corner);
  const real3 b = make_real3(apex, both * dot(bond[1], bond[1]), second_corner);
  const real3 c = make_real3(first_corner, second_corner, REAL(2) * hydrogen_weight * dot(base, base));
  const real3 stretch = make_real3(dot(bond[0], rate[0]), dot(bond[1], rate[1]), dot(base, rate[0] - rate[1]));
  const real scale = -fast_reciprocal(dot(a, cross(b, c)));
  const real3 along_base = base * (scale * dot(stretch, cross(a, b)));
  impulse[0] = bond[0] * (scale * dot(stretch, cross(b, c))) + along_base;
  impulse[1] = bond[1] * (scale * dot(stretch, cross(c, a))) - along_base;
}
