#pragma once

#include <optional>

#include "device/device.h"
#include "pairs/list_settings.h"

namespace octomd {

/// The cpu back end and reproducible runs have only rows.
bool has_tiles(const Device& device);

/// The shape of the tiles, or none for rows. An automatic choice times both kernels on the device's first use.
/// Throws if tiles are asked of a device that has none.
std::optional<TileShape> choose_tiles(Device& device, PairKernel wish);

/// Whether in that timing neither was twice as fast, so that another system might favour the other.
bool kernels_are_close(Device& device);

}  // namespace octomd
