// Along an axis with an even number of points, the highest frequency has no sign of its own, and in a skewed box the
// two signs give different wave numbers. GROMACS's choice follows from keeping the half of the spectrum with kz >= 0.
// On side 0, the highest frequencies along x and y are negative and that along z is positive. Side 1 is its mirror.

// The sides that a line of modes along x is evaluated on, and the weight of each.
typedef struct {
  int first, last;
  float weight;
} Sides;

// A line that is its own mirror image in z takes the mean of both sides. A mesh that drops its highest waves needs one.
INLINE Sides sides_of(int has_highest_waves, float z_frequency, int is_highest_along_z) {
  const int has_both = has_highest_waves && (z_frequency == 0.0f || is_highest_along_z);
  const int first = has_highest_waves && !has_both && z_frequency < 0.0f ? 1 : 0;
  const Sides sides = {first, has_both ? 1 : first, has_both ? 0.5f : 1.0f};
  return sides;
}
