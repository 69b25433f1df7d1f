// The friction and noise of stochastic dynamics.

// How a velocity changes in one step. `noise` is normal, and the weight is the inverse mass.
INLINE real3 langevin_change(real3 velocity, real weight, real decay, real spread, real3 noise) {
  return velocity * (decay - REAL(1)) + noise * (spread * sqrt(weight));
}
