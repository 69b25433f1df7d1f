#pragma once

// What the reader and the writer of .edr files share.
namespace octomd::edr {

inline constexpr int file_magic = -55555;
inline constexpr int frame_magic = -7777777;
inline constexpr int format_version = 5;

}  // namespace octomd::edr
