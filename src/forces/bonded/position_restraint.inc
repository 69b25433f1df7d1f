// The forms that tie one atom to a place in the box.
#pragma once

#include "domain/shortest_image.inc"
#include "forces/bonded/forms.inc"

// Leaves the force in gradient[0], and adds to the moment's diagonal alone. As in GROMACS, the lever arm is the atom's
// place less the part of the reference that scales with the box.
INLINE void restrain_position(Chain* chain, Moment* moment, int form, DeviceBox box, float3 position, float4 p,
                              float4 fixed, float4 fractions) {
  const float3 d =
      shortest_image(box, position - (xyz(fixed) + box_translation(box, fractions.x, fractions.y, fractions.z)));
  float3 gradient = make_float3(p.x * d.x, p.y * d.y, p.z * d.z);
  if (is_form(form, form_flat_bottom_restraint)) {
    const float inverse_r = inverse_length(gradient);
    const float r = dot(gradient, gradient) * inverse_r;
    // A negative radius keeps the atom out.
    const Potential v = harmonic(p.w < 0.0f ? fmin(r + p.w, 0.0f) : fmax(r - p.w, 0.0f), fixed.w);
    chain->energy = r > 0.0f ? v.energy : 0.0f;
    gradient *= v.slope * inverse_r;
  } else {
    chain->energy = 0.5f * dot(gradient, d);
  }
  chain->link[0] = d;
  chain->gradient[0] = -gradient;
  moment->x.x -= (d.x + fixed.x) * gradient.x;
  moment->y.y -= (d.y + fixed.y) * gradient.y;
  moment->z.z -= (d.z + (box.inverse_zz > 0.0f ? fixed.z : 0.0f)) * gradient.z;
}
