#pragma once

// What differs between the generations of NVIDIA's GPUs.
namespace octomd::cuda {

/// Kernels share a multiprocessor only if they agree on how its cache is split. One that needs more still gets it.
constexpr int shared_memory_percent = 50;

/// What that split leaves as shared memory, on a multiprocessor that has at most so much.
int carved_out_bytes(int most_bytes);

/// From sm_120 on, the pair kernel would spill its registers if it used them.
constexpr bool has_half_pairs(int architecture) { return architecture >= 80 && architecture < 120; }

constexpr bool has_vector_atomics(int architecture) { return architecture >= 90; }

/// Whether OCTOMD_CUDA_AS asks to do without what came with sm_90: vector atomics and dependent launches.
bool acts_as_sm_80();

}  // namespace octomd::cuda
