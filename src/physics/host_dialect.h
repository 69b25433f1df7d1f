#pragma once

#include <cmath>

#include "base/vec3.h"

// Lets the host use the formulas of physics/*.inc in double precision: include them inside octomd::exact.
#ifndef INLINE
#define INLINE inline
#endif
#ifndef GLOBAL
#define GLOBAL
#endif
#ifndef UNROLL
#define UNROLL
#endif
#ifndef REAL
#define REAL(value) (static_cast<real>(value))
#endif

namespace octomd::exact {

using real = double;
using real3 = Vec3;

inline real3 make_real3(real x, real y, real z) { return {x, y, z}; }
inline real rsqrt(real value) { return 1 / std::sqrt(value); }
inline real fast_rsqrt(real value) { return rsqrt(value); }
inline real fast_reciprocal(real value) { return 1 / value; }

}  // namespace octomd::exact
