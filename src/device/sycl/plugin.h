#pragma once

#include <cstddef>

// The border between octomd and its SYCL plug-in. Each has a compiler and a C++ library of its own, so only C's types
// cross it, and no exceptions.
namespace octomd::sycl_plugin {

/// Raise it with every change to this file.
constexpr int interface_version = 3;

/// Null, or what went wrong. It lasts until the thread's next call.
using Failure = const char*;

/// A queue, allocation, marker, program or kernel. A queue must outlive all that was made with it.
struct Object;

/// What it points to lasts as long as the process.
struct DeviceFacts {
  const char* name;
  const char* toolchain;
  const char* place;    ///< Tells it from the other devices of its machine, if the driver can.
  const char* problem;  ///< Why it cannot be used; empty if it can.
  bool is_gpu, is_integrated, has_doubles, has_wide_atomics;
  int compute_units;
  const std::size_t* subgroup_widths;
  std::size_t width_count;
  std::size_t max_group_size, local_bytes, memory_bytes;
};

/// The bytes of a value, or with `bytes` zero an address on the device.
struct KernelArgument {
  const void* data;
  std::size_t bytes;
};

struct KernelFacts {
  int parameter_count, subgroup_width;
};

/// Both last until the thread's next compilation.
struct Compiled {
  const char* binary;
  std::size_t bytes;
  const char* log;
};

/// Copies, fills, markers and launches are queued, and run in order.
struct Functions {
  Failure (*count_devices)(int* count);
  Failure (*describe)(int device, DeviceFacts* facts);
  Failure (*open)(int device, Object** queue);
  /// Another queue, which shares the memory and programs of the first.
  Failure (*open_beside)(Object* first, Object** queue);
  void (*release)(Object* object);

  /// The address is null if there is not enough memory.
  Failure (*allocate)(Object* queue, std::size_t bytes, bool on_host, void** address, Object** allocation);
  Failure (*fill_with_zeros)(Object* queue, void* address, std::size_t bytes);
  Failure (*copy)(Object* queue, const void* from, void* to, std::size_t bytes);
  Failure (*mark)(Object* queue, Object** marker);
  Failure (*wait)(Object* marker);
  /// Makes what is queued from now on wait for the marker of another queue.
  Failure (*follow)(Object* queue, Object* marker);

  /// Spaces part the flags.
  Failure (*compile)(Object* queue, const char* source, const char* flags, Compiled* compiled);
  Failure (*load)(Object* queue, const char* binary, std::size_t bytes, Object** program);
  Failure (*find_kernel)(Object* queue, Object* program, const char* name, KernelFacts* facts, Object** kernel);
  /// With `seconds`, it waits and times the kernel. The queue must then be idle.
  Failure (*launch)(Object* queue, Object* kernel, int groups, int group_size, const KernelArgument* arguments,
                    int argument_count, double* seconds);
};

/// The plug-in's one symbol. It returns null for another version than its own.
extern "C" __attribute__((visibility("default"))) const Functions* octomd_sycl_functions(int version);

}  // namespace octomd::sycl_plugin
