// Where a virtual site is, and how its force is passed on.
#pragma once

#include "physics/internal_coordinates.inc"

// A vector for each of a site's second, third and fourth atoms: their places relative to the first, or their forces.
typedef struct {
  real3 j, k, l;
} Arms;

// The site's place relative to its first atom, and the parts of a force on the site that go to the other atoms.
typedef struct {
  real3 offset;
  Arms forces;
} Construction;

INLINE Construction make_construction(real3 offset, real3 on_j, real3 on_k, real3 on_l) {
  Construction construction;
  construction.offset = offset;
  construction.forces.j = on_j;
  construction.forces.k = on_k;
  construction.forces.l = on_l;
  return construction;
}

// The vector of a given length along v, and what a force on that vector does to v.
typedef struct {
  real3 vector, force;
} Rescaled;

INLINE Rescaled rescale(real3 v, real wanted_length, real3 force) {
  const real inverse = inverse_length(v);
  Rescaled rescaled;
  rescaled.vector = v * (wanted_length * inverse);
  rescaled.force = (force - v * (dot(v, force) * inverse * inverse)) * (wanted_length * inverse);
  return rescaled;
}

// a j + b k + c j x k
INLINE Construction linear_site(Arms r, real a, real b, real c, real3 force) {
  return make_construction(r.j * a + r.k * b + cross(r.j, r.k) * c, force * a + cross(r.k, force) * c,
                           force * b + cross(force, r.j) * c, force * REAL(0));
}

// At distance c along j + a (k - j) + b (l - j).
INLINE Construction fixed_distance_site(Arms r, real a, real b, real c, real3 force) {
  const Rescaled site = rescale(r.j + (r.k - r.j) * a + (r.l - r.j) * b, c, force);
  return make_construction(site.vector, site.force * (REAL(1) - a - b), site.force * a, site.force * b);
}

// a along j, and b at right angles to it, towards k.
INLINE Construction fixed_angle_site(Arms r, real a, real b, real3 force) {
  const real inverse_j2 = REAL(1) / dot(r.j, r.j);
  const real projection = dot(r.j, r.k) * inverse_j2;
  const real3 across = r.k - r.j * projection;
  const Rescaled parallel = rescale(r.j, a, force);
  const Rescaled normal = rescale(across, b, force);
  const real lengthwise = dot(r.j, normal.force) * inverse_j2;
  const real3 on_k = normal.force - r.j * lengthwise;
  return make_construction(parallel.vector + normal.vector, parallel.force - on_k * projection - across * lengthwise,
                           on_k, force * REAL(0));
}

// At distance c along the normal of the plane through j, a k and b l.
INLINE Construction normal_site(Arms r, real a, real b, real c, real3 force) {
  const real3 u = r.k * a - r.j;
  const real3 v = r.l * b - r.j;
  const Rescaled site = rescale(cross(u, v), c, force);
  const real3 on_u = cross(v, site.force);
  const real3 on_v = cross(site.force, u);
  return make_construction(site.vector, -(on_u + on_v), on_u * a, on_v * b);
}

INLINE real3 weighted_sum(Arms r, real3 weights) { return r.j * weights.x + r.k * weights.y + r.l * weights.z; }

// At `place` in a right-handed frame. Its origin, its x axis and a vector in its xy plane are weighted sums of the
// arms.
INLINE Construction frame_site(Arms r, real3 origin, real3 along, real3 beside, real3 place, real3 force) {
  const real3 u = weighted_sum(r, along), v = weighted_sum(r, beside);
  real3 normal = cross(u, v);
  normal.x += REAL(1e-12);  // A site on the x axis needs no plane, and may have none.
  const real3 x = u * inverse_length(u), z = normal * inverse_length(normal);
  const real3 on_normal = rescale(normal, REAL(1), force * place.z + cross(x, force) * place.y).force;
  const real3 on_u = rescale(u, REAL(1), force * place.x + cross(force, z) * place.y).force + cross(v, on_normal);
  const real3 on_v = cross(on_normal, u);
  return make_construction(weighted_sum(r, origin) + x * place.x + cross(z, x) * place.y + z * place.z,
                           force * origin.x + on_u * along.x + on_v * beside.x,
                           force * origin.y + on_u * along.y + on_v * beside.y,
                           force * origin.z + on_u * along.z + on_v * beside.z);
}
