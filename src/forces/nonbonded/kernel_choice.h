#pragma once

#include <optional>

#include "device/device.h"
#include "pairs/list_settings.h"

namespace octomd {

/// The shape of the tiles, or none for rows. An automatic choice times both kernels on the device's first use.
/// Throws if tiles are asked of the cpu back end or of a reproducible run.
std::optional<TileShape> choose_tiles(Device& device, PairKernel wish);

}  // namespace octomd
