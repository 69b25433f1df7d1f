// Votes, shuffles and sums on OpenCL. The first half names what the device has, and the second emulates the rest.
#pragma once

#if SUBGROUP_WIDTH > 32
typedef ulong LaneMask;
#else
typedef uint LaneMask;
#endif
#define ALL_LANES (~(LaneMask)0 >> (8 * sizeof(LaneMask) - SUBGROUP_WIDTH))
#define count_lanes(mask) ((int)popcount((LaneMask)(mask)))
INLINE int first_lane(LaneMask mask) { return mask ? count_lanes((mask - 1) & ~mask) : -1; }

#if SUBGROUP_WIDTH == 1

#define subgroup_barrier()
#define NATIVE_BALLOT(vote) (vote)
#define NATIVE_SHUFFLE(value, lane) (value)

#elif !NATIVE_SUBGROUPS

// So kernels that branch around collectives have one sub-group to a work-group.
#define subgroup_barrier() group_barrier()

#elif NVIDIA_ARCHITECTURE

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

INLINE int ptx_shuffle_xor(int value, int mask) {
  int result;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(value), "r"(mask));
  return result;
}

#define subgroup_barrier() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#define NATIVE_BALLOT(vote) ptx_ballot(vote)
#define NATIVE_SHUFFLE(value, lane) ptx_shuffle(value, lane)
#define NATIVE_SHUFFLE_XOR(value, mask) ptx_shuffle_xor(value, mask)

#elif defined(__AMDGCN__)

#if defined(__AMDGCN_WAVEFRONT_SIZE) && __AMDGCN_WAVEFRONT_SIZE != SUBGROUP_WIDTH
#error "The compiler's wavefronts are not as wide as the driver says. Give their width in OCTOMD_SUBGROUP_WIDTH."
#endif

INLINE void wavefront_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#define subgroup_barrier() wavefront_barrier()
// LLVM's code for "is not equal" is 33.
#define NATIVE_BALLOT(vote) __builtin_amdgcn_uicmp(vote, 0, 33)
#define NATIVE_SHUFFLE(value, lane) __builtin_amdgcn_ds_bpermute(4 * (lane), value)

#else

#define subgroup_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define NATIVE_ANY(vote) sub_group_any(vote)

#if defined(cl_khr_subgroup_ballot) && defined(cl_khr_subgroup_shuffle) && !WITHOUT_KHRONOS
#define NATIVE_BALLOT(vote) as_ulong(sub_group_ballot(vote).xy)
#define NATIVE_SHUFFLE(value, lane) sub_group_shuffle(value, (uint)(lane))
#define NATIVE_SHUFFLE_XOR(value, mask) sub_group_shuffle_xor(value, (uint)(mask))
#else
#define NATIVE_BALLOT(vote) sub_group_reduce_add((LaneMask)(vote) << LANE_ID)
#define NATIVE_SHUFFLE(value, lane) intel_sub_group_shuffle(value, (uint)(lane))
#define NATIVE_SHUFFLE_XOR(value, mask) intel_sub_group_shuffle_xor(value, (uint)(mask))
#endif

#if !WITHOUT_REDUCTIONS
#define NATIVE_SUM(value) sub_group_reduce_add(value)
#endif

#if defined(cl_intel_subgroups) && !WITHOUT_BLOCK_READS
#define subgroup_block_read(pointer) intel_sub_group_block_read(pointer)
#endif

#endif

#if defined(NATIVE_BALLOT) && !WITHOUT_VOTES
#define NATIVE_VOTES 1
#else
#define NATIVE_VOTES 0
#endif

#if defined(NATIVE_SHUFFLE) && !WITHOUT_SHUFFLES
#define NATIVE_SHUFFLES 1
#else
#define NATIVE_SHUFFLES 0
#endif

#if NATIVE_VOTES && NATIVE_SHUFFLES
#define ITEM_PARAM int item_unused
#define ITEM 0
#define KERNEL_PROLOGUE
#else
#define ITEM_PARAM __local int* item_scratch
#define ITEM item_scratch
#define KERNEL_PROLOGUE __local int item_scratch[GROUP_SIZE]
#endif

#if NATIVE_VOTES
#define subgroup_ballot(condition) ((LaneMask)NATIVE_BALLOT((condition) != 0))
#else
INLINE LaneMask emulated_ballot(ITEM_PARAM, int vote) {
  item_scratch[LOCAL_ID] = vote;
  subgroup_barrier();
  LaneMask mask = 0;
  for (int lane = 0; lane < SUBGROUP_WIDTH; ++lane) mask |= (LaneMask)item_scratch[LOCAL_ID - LANE_ID + lane] << lane;
  subgroup_barrier();
  return mask;
}
#define subgroup_ballot(condition) emulated_ballot(ITEM, (condition) != 0)
#endif

#if NATIVE_VOTES && defined(NATIVE_ANY)
#define subgroup_any(condition) (NATIVE_ANY((condition) != 0) != 0)
#else
#define subgroup_any(condition) (subgroup_ballot(condition) != 0)
#endif

#if NATIVE_SHUFFLES
#define subgroup_shuffle_int(value, lane) NATIVE_SHUFFLE((int)(value), (lane) & (SUBGROUP_WIDTH - 1))
#else
INLINE int emulated_shuffle(ITEM_PARAM, int value, int lane) {
  item_scratch[LOCAL_ID] = value;
  subgroup_barrier();
  const int result = item_scratch[LOCAL_ID - LANE_ID + (lane & (SUBGROUP_WIDTH - 1))];
  subgroup_barrier();
  return result;
}
#define subgroup_shuffle_int(value, lane) emulated_shuffle(ITEM, (int)(value), lane)
#endif

#if NATIVE_SHUFFLES && defined(NATIVE_SHUFFLE_XOR)
#define subgroup_shuffle_xor_int(value, mask) NATIVE_SHUFFLE_XOR((int)(value), mask)
#else
#define subgroup_shuffle_xor_int(value, mask) subgroup_shuffle_int(value, LANE_ID ^ (mask))
#endif

#define subgroup_shuffle_float(value, lane) as_float(subgroup_shuffle_int(float_as_int(value), lane))
#define subgroup_shuffle_xor_float(value, mask) as_float(subgroup_shuffle_xor_int(float_as_int(value), mask))
