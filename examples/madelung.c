// Finds the Madelung constant of rock salt, 1.74756, with the non-bonded engine alone.
#include <octomd/octomd.h>
#include <stdio.h>
#include <string.h>

enum { side = 8, ion_count = side * side * side };

int main(void) {
  const double spacing = 0.3, coulomb = 138.935458, no_lj = 0;
  const double box[9] = {side * spacing, 0, 0, 0, side * spacing, 0, 0, 0, side * spacing};
  static float positions[ion_count][3];
  static double charges[ion_count];
  static int32_t lj_types[ion_count];
  for (int ion = 0; ion < ion_count; ++ion) {
    const int site[3] = {ion % side, ion / side % side, ion / side / side};
    for (int axis = 0; axis < 3; ++axis) positions[ion][axis] = (float)(site[axis] * spacing);
    charges[ion] = (site[0] + site[1] + site[2]) % 2 ? 1 : -1;
  }

  const char* options[] = {"rcoulomb", "1.1", "fourierspacing", "0.05", "pme-order", "6", "ewald-rtol", "1e-6", NULL};
  octomd_nonbonded* engine = NULL;
  octomd_frame* frame = NULL;
  if (octomd_nonbonded_create(ion_count, charges, lj_types, 1, &no_lj, &no_lj, 0, NULL, box, options, &engine) ||
      octomd_nonbonded_compute(engine, &positions[0][0], ion_count, box, &frame)) {
    fprintf(stderr, "error: %s\n", octomd_last_error());
    return 1;
  }
  for (int k = 0; octomd_frame_energy_name(frame, k); ++k) {
    if (strcmp(octomd_frame_energy_name(frame, k), "Potential") != 0) continue;
    printf("%.5f\n", -2 * octomd_frame_energy(frame, k) * spacing / (coulomb * ion_count));
  }
  octomd_frame_free(frame);
  octomd_nonbonded_free(engine);
  return 0;
}
