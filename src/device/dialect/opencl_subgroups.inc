// Votes and shuffles on OpenCL: trivial, native, or emulated in local memory.
#pragma once

#if SUBGROUP_WIDTH > 32
typedef ulong LaneMask;
#else
typedef uint LaneMask;
#endif
#define ALL_LANES (~(LaneMask)0 >> (8 * sizeof(LaneMask) - SUBGROUP_WIDTH))
#define count_lanes(mask) ((int)popcount((LaneMask)(mask)))
INLINE int first_lane(LaneMask mask) { return mask ? count_lanes((mask - 1) & ~mask) : -1; }

#if SUBGROUP_WIDTH == 1 || NATIVE_SUBGROUPS
#define ITEM_PARAM int item_unused
#define ITEM 0
#define KERNEL_PROLOGUE
#else
#define ITEM_PARAM __local int* item_scratch
#define ITEM item_scratch
#define KERNEL_PROLOGUE __local int item_scratch[GROUP_SIZE]
#endif

#if SUBGROUP_WIDTH == 1

#define subgroup_barrier()
#define subgroup_any(condition) ((condition) != 0)
#define subgroup_ballot(condition) ((LaneMask)((condition) != 0))
#define subgroup_shuffle_int(value, lane) ((int)(value))

#elif NATIVE_SUBGROUPS && NVIDIA_ARCHITECTURE

// NVIDIA's OpenCL has no sub-group functions, but takes PTX.
INLINE uint ptx_ballot(int vote) {
  uint mask;
  __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                   : "=r"(mask)
                   : "r"(vote));
  return mask;
}

INLINE int ptx_shuffle(int value, int lane) {
  int result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(value), "r"(lane));
  return result;
}

#define subgroup_barrier() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#define subgroup_any(condition) (subgroup_ballot(condition) != 0)
#define subgroup_ballot(condition) ptx_ballot((condition) != 0)
#define subgroup_shuffle_int(value, lane) ptx_shuffle((int)(value), lane)

#elif NATIVE_SUBGROUPS

#define subgroup_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define subgroup_any(condition) (sub_group_any((condition) != 0) != 0)
#define subgroup_ballot(condition) ((LaneMask)as_ulong(sub_group_ballot((condition) != 0).xy))
#define subgroup_shuffle_int(value, lane) intel_sub_group_shuffle((int)(value), (uint)(lane) & (SUBGROUP_WIDTH - 1))

#else

// These hold work-group barriers, so kernels that branch around them have one sub-group to a work-group.
INLINE int emulated_shuffle(ITEM_PARAM, int value, int lane) {
  item_scratch[LOCAL_ID] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int result = item_scratch[LOCAL_ID - LANE_ID + (lane & (SUBGROUP_WIDTH - 1))];
  barrier(CLK_LOCAL_MEM_FENCE);
  return result;
}

INLINE LaneMask emulated_ballot(ITEM_PARAM, int vote) {
  item_scratch[LOCAL_ID] = vote;
  barrier(CLK_LOCAL_MEM_FENCE);
  LaneMask mask = 0;
  for (int lane = 0; lane < SUBGROUP_WIDTH; ++lane) mask |= (LaneMask)item_scratch[LOCAL_ID - LANE_ID + lane] << lane;
  barrier(CLK_LOCAL_MEM_FENCE);
  return mask;
}

#define subgroup_barrier() group_barrier()
#define subgroup_any(condition) (subgroup_ballot(condition) != 0)
#define subgroup_ballot(condition) emulated_ballot(ITEM, (condition) != 0)
#define subgroup_shuffle_int(value, lane) emulated_shuffle(ITEM, (int)(value), lane)

#endif

#define subgroup_shuffle_float(value, lane) as_float(subgroup_shuffle_int(float_as_int(value), lane))
#define subgroup_shuffle_xor_int(value, mask) subgroup_shuffle_int(value, LANE_ID ^ (mask))
#define subgroup_shuffle_xor_float(value, mask) subgroup_shuffle_float(value, LANE_ID ^ (mask))
