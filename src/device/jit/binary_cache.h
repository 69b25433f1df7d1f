#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace octomd {

/// 32 hexadecimal digits that stand for the bytes.
std::string digest(std::string_view bytes);

/// Compiled kernels on disk. Any number of threads and processes may share a folder.
class BinaryCache {
 public:
  /// OCTOMD_CACHE_DIR, or else octomd/ in the user's cache folder. Empty if the user has none.
  static std::string default_folder();

  /// OCTOMD_CACHE_MB, or else 500 MB.
  static std::uintmax_t default_limit();

  /// With an empty name, nothing is kept.
  explicit BinaryCache(std::string folder = default_folder(), std::uintmax_t limit_bytes = default_limit())
      : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

  /// `recipe` is all that the binary depends on: source, flags, device and compiler. A damaged entry is a miss.
  std::optional<std::string> load(std::string_view recipe) const;
  /// Does nothing if the folder cannot be written. Beyond the limit, the entries that were used longest ago go.
  void store(std::string_view recipe, std::string_view binary) const;

 private:
  std::string path_of(std::string_view recipe) const;

  std::string folder_;
  std::uintmax_t limit_bytes_;
};

}  // namespace octomd
