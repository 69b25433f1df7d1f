#pragma once

#include "device/buffer.h"

namespace octomd {

/// No buffer if this launch leaves it alone, so that the launch does not wait for the buffer's other users.
template <typename T>
Buffer<T> used_if(bool is_used, const Buffer<T>& buffer) {
  return is_used ? buffer : Buffer<T>{};
}

}  // namespace octomd
