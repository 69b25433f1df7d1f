// The constraints of one cluster, solved in registers: every loop over members is unrolled.
#pragma once

#include "dynamics/atoms.inc"
#include "dynamics/constraints/layout.inc"
#include "physics/lincs.inc"
#include "physics/settle.inc"

typedef struct {
  int is_water;
  LincsEffort effort;
  float3 bond[cluster_partners];   // From the centre to each partner, before the step.
  float target[cluster_partners];  // A star's lengths, 0 without a partner; for water, half of H-H and the height.
  float weight[cluster_members];   // Inverse masses.
} Cluster;

// What a work-item adds to the ledger.
typedef struct {
  Moment moment;
  float deviation;
} ConstraintSums;

INLINE ConstraintSums zero_constraint_sums() {
  ConstraintSums sums;
  sums.moment = zero_moment();
  sums.deviation = 0.0f;
  return sums;
}

// The atoms of a cluster, or -1.
INLINE void load_members(GLOBAL const int4* RESTRICT members, int item, int count, int* atom) {
  const int4 packed = item < count ? members[item] : make_int4(-1, -1, -1, -1);
  atom[0] = packed.x;
  atom[1] = packed.y;
  atom[2] = packed.z;
  atom[3] = packed.w;
}

// The caller sets the weights.
INLINE void shape_cluster(Cluster* cluster, int is_water, LincsEffort effort, float4 shape, DeviceBox box,
                          const float4* position) {
  cluster->is_water = is_water;
  cluster->effort = effort;
  cluster->target[0] = shape.x;
  cluster->target[1] = shape.y;
  cluster->target[2] = shape.z;
  UNROLL
  for (int k = 0; k < cluster_partners; ++k) {
    const float3 bond = nearest_image(box, xyz(position[k + 1]) - xyz(position[0]));
    cluster->bond[k] = cluster->target[k] > 0.0f ? bond : zero3();
  }
}

// Finds the correction to each member's vector: a move, or with `project` a rate.
INLINE void solve_cluster(const Cluster* cluster, const float3* vector, int project, float3* correction,
                          ConstraintSums* sums) {
  float3 shift[cluster_partners];
  float3 impulse[cluster_partners];
  UNROLL
  for (int k = 0; k < cluster_partners; ++k) shift[k] = vector[k + 1] - vector[0];

  if (cluster->is_water) {
    const float* weight = cluster->weight;
    if (project) {
      project_water(cluster->bond, shift, weight[0], weight[1], impulse);
    } else {
      settle(cluster->bond, shift, weight[0], weight[1], cluster->target[0], cluster->target[1], impulse);
    }
    impulse[2] = zero3();
  } else {
    solve_star(cluster->bond, cluster->target, cluster->weight, shift, cluster->effort.order,
               cluster->effort.iterations, project, impulse);
    UNROLL
    for (int k = 0; k < cluster_partners; ++k) {
      const float error2 =
          squared_relative_error(corrected_bond(cluster->bond, cluster->weight, shift, impulse, k), cluster->target[k]);
      sums->deviation += cluster->target[k] > 0.0f ? error2 : 0.0f;
    }
  }

  correction[0] = (impulse[0] + impulse[1] + impulse[2]) * -cluster->weight[0];
  UNROLL
  for (int k = 0; k < cluster_partners; ++k) {
    correction[k + 1] = impulse[k] * cluster->weight[k + 1];
    add_moment(&sums->moment, cluster->bond[k], impulse[k]);
  }
}
