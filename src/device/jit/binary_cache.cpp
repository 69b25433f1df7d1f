#include "device/jit/binary_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "base/text.h"
#include "device/environment.h"

namespace octomd {

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return text("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string BinaryCache::default_folder() {
  if (const auto folder = environment("OCTOMD_CACHE_DIR")) return *folder;
  if (const auto folder = environment("XDG_CACHE_HOME")) return *folder + "/octomd";
  if (const auto home = environment("HOME")) return *home + "/.cache/octomd";
  return {};
}

std::string BinaryCache::path_of(std::string_view recipe) const { return text("{}/{}.bin", folder_, digest(recipe)); }

// An entry is a line with the binary's digest, then the binary. Some drivers abort when given a truncated one.
std::optional<std::string> BinaryCache::load(std::string_view recipe) const {
  if (folder_.empty()) return std::nullopt;
  std::ifstream file(path_of(recipe), std::ios::binary);
  std::string checksum;
  if (!std::getline(file, checksum)) return std::nullopt;
  std::ostringstream rest;
  rest << file.rdbuf();
  std::string binary = std::move(rest).str();
  if (digest(binary) != checksum) return std::nullopt;
  return binary;
}

void BinaryCache::store(std::string_view recipe, std::string_view binary) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);

  const std::string path = path_of(recipe);
  const std::string temporary = text("{}.{:08x}", path, std::random_device()());
  std::ofstream file(temporary, std::ios::binary);
  file << digest(binary) << '\n' << binary;
  file.close();
  if (file) std::filesystem::rename(temporary, path, ignored);
  std::filesystem::remove(temporary, ignored);
}

}  // namespace octomd
