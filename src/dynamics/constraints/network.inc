// Constraints that are coupled beyond one cluster. What LINCS and SHAKE share.
#pragma once

#include "dynamics/atoms.inc"
#include "dynamics/constraints/layout.inc"
#include "physics/lincs.inc"

// A solver's arguments. A link's multiplier draws its second atom back along its axis, and its first atom forward.
typedef struct {
  NetworkBlock block;
  ConstraintJob job;
  GLOBAL const Link* links;
  GLOBAL const Node* nodes;
  GLOBAL const int* slot_of_place;
  GLOBAL const float4* positions;
  GLOBAL float4* vectors;
  GLOBAL float4* solved;  // By atom: the corrected vector, and the weight.
  GLOBAL float4* axes;    // By link: its direction and length before the step.
  GLOBAL float* multipliers;
  GLOBAL Status* status;
} Network;

#define EACH_LINK(index) \
  for (int index = net->block.links_begin + LOCAL_ID; index < net->block.links_end; index += GROUP_SIZE)
#define EACH_NODE(index) \
  for (int index = net->block.nodes_begin + LOCAL_ID; index < net->block.nodes_end; index += GROUP_SIZE)

INLINE float3 across_link(GLOBAL const float4* values, Link link) {
  return xyz(values[link.second_atom]) - xyz(values[link.first_atom]);
}

INLINE float3 solved_bond(const Network* net, Link link, float4 axis) {
  return xyz(axis) * axis.w + across_link(net->solved, link);
}

INLINE float4 link_axis(const Network* net, Link link, DeviceBox box) {
  const float3 bond = nearest_image(box, xyz(net->positions[net->slot_of_place[link.second_atom]]) -
                                             xyz(net->positions[net->slot_of_place[link.first_atom]]));
  const float length2 = dot(bond, bond);
  const float inverse_length = fast_rsqrt(length2);
  return with_w(bond * inverse_length, length2 * inverse_length);
}

// The whole work-group calls this together.
INLINE void finish_network(ITEM_PARAM, const Network* net, GLOBAL const int* tags, GLOBAL float4* moved_positions,
                           GLOBAL float4* velocities, GLOBAL double* ledger) {
  const ConstraintJob job = net->job;
  EACH_NODE(index) {
    const int atom = net->nodes[index].atom;
    const float4 vector = net->vectors[atom];
    const float3 correction = xyz(net->solved[atom]) - xyz(vector);
    if (!job.project && !is_sound_move(correction)) {
      report_trouble(net->status, trouble_constraint, job.step_offset, atom);
    }
    const float3 allowed = on_free_axes(tags[atom], correction);
    net->vectors[atom] = with_w(xyz(vector) + allowed, vector.w);
    if (job.velocity_rate != 0.0f) {
      const float4 velocity = velocities[atom];
      velocities[atom] = with_w(xyz(velocity) + allowed * job.velocity_rate, velocity.w);
    }
    if (job.move_atoms) {
      GLOBAL float4* position = moved_positions + net->slot_of_place[atom];
      *position = with_w(xyz(*position) + (xyz(vector) + allowed), (*position).w);
    }
  }

  EACH_LINK(index) {
    if (!job.move_atoms) break;
    const Link link = net->links[index];
    const float4 axis = net->axes[index];
    const float cosine = turning_cosine(xyz(axis) * axis.w, across_link(net->solved, link));
    if (cosine < job.least_cosine) report_turn(net->status, job.step_offset, link.first_atom, link.second_atom, cosine);
  }
  if (job.virial_factor == 0.0f && job.slope_factor == 0.0f && job.deviation_entry < 0) return;
  Moment moment = zero_moment();
  float deviation = 0.0f;
  float slope = 0.0f;
  EACH_LINK(index) {
    const Link link = net->links[index];
    const float4 axis = net->axes[index];
    add_moment(&moment, xyz(axis) * axis.w, xyz(axis) * -net->multipliers[index]);
    slope += net->multipliers[index] * link.length_change;
    deviation += squared_relative_error(solved_bond(net, link, axis), link.target);
  }
  if (job.virial_factor != 0.0f) add_subgroup_moment(ITEM, ledger, ledger_virial, moment, job.virial_factor);
  if (job.slope_factor != 0.0f) add_subgroup_sum(ITEM, ledger, job.slope_entry, job.slope_factor * slope);
  if (job.deviation_entry >= 0) add_subgroup_sum(ITEM, ledger, job.deviation_entry, deviation);
}
