#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The bit stream of an .xtc frame. It holds points on an integer grid, in groups: one point in full, relative to the
// corner of the bounding box, then a run of points that are each a short hop from the one before.
namespace octomd::xtc {

using Point = std::array<std::int32_t, 3>;

/// The largest coordinate, and the widest bounding box, that the stream can hold.
inline constexpr std::int64_t max_extent = 2'147'483'645;

struct StreamHeader {
  Point low{}, high{};  ///< The bounding box.
  int hop_bits = 0;     ///< The size of a hop in the first group. Each group may change it by one.
};

/// Sets `header.hop_bits`, and needs the bounding box to be set. There must be a point.
std::string compress(std::span<const Point> points, StreamHeader& header);

/// Nothing if the stream is damaged.
std::optional<std::vector<Point>> expand(std::span<const unsigned char> stream, const StreamHeader& header, int count);

}  // namespace octomd::xtc
