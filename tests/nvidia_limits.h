#pragma once

// What a multiprocessor of each of NVIDIA's architectures holds, from the CUDA programming guide's table of compute
// capabilities.
#include <algorithm>
#include <array>

#include "device/cuda/compiler.h"
#include "device/cuda/generation.h"
#include "device/device.h"

namespace octomd {

struct NvidiaLimits {
  int architecture, warps, blocks, shared_kilobytes;

  /// It is so small that the demo fills it, and shortens its Coulomb cut-off.
  DeviceProperties properties() const {
    const int reserved = architecture >= 80 ? 1024 : 0;
    return {.backend = "cuda",
            .name = std::to_string(architecture),
            .is_gpu = true,
            .compute_units = 2,
            .subgroup_width = cuda::warp_size,
            .independent_subgroups = true,
            .max_group_size = 1024,
            .local_bytes = 48 << 10,
            .large_local_bytes = (shared_kilobytes << 10) - reserved,
            .groups_per_unit = blocks,
            .local_bytes_per_unit = cuda::carved_out_bytes(shared_kilobytes << 10),
            .local_bytes_per_group = reserved,
            .has_half_pairs = cuda::has_half_pairs(architecture),
            .has_vector_atomics = cuda::has_vector_atomics(architecture)};
  }

  int resident_warps(int group_size, int registers, int shared_bytes) const {
    const auto round_up = [](int count, int unit) { return (count + unit - 1) / unit * unit; };
    constexpr int quarters = 4, registers_per_quarter = 16384, register_unit = 256;
    const DeviceProperties gpu = properties();
    const int per_block = group_size / cuda::warp_size;
    const int by_registers = registers_per_quarter / round_up(registers * cuda::warp_size, register_unit) * quarters;
    const int block_bytes = round_up(shared_bytes + gpu.local_bytes_per_group, architecture >= 80 ? 128 : 256);
    return per_block *
           std::min({blocks, std::min(warps, by_registers) / per_block, gpu.local_bytes_per_unit / block_bytes});
  }
};

constexpr std::array<NvidiaLimits, 8> nvidia_limits{{{70, 64, 32, 96},
                                                     {75, 32, 16, 64},
                                                     {80, 64, 32, 164},
                                                     {86, 48, 16, 100},
                                                     {89, 48, 24, 100},
                                                     {90, 64, 32, 228},
                                                     {100, 64, 32, 228},
                                                     {120, 48, 24, 100}}};

}  // namespace octomd
