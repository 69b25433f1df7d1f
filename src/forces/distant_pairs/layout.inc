// What the host and the kernel of distant exclusions share.
#pragma once

typedef struct {
  int first, second;
  int group_entry;  // For the Coulomb energy, which LJ's follows; or -1.
  float charges;    // Times the Coulomb constant.
  float six_c6, twelve_c12, mesh_c6;
  int padding;
} DistantExclusion;
