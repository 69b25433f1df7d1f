#include "device/jit/binary_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <random>
#include <sstream>

#include "base/text.h"
#include "device/environment.h"

namespace octomd {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_length = 32;
constexpr std::uintmax_t smallest_file_bytes = 4096;

/// An entry, or what a job that was killed has left of one. The folder may hold a user's files too.
bool is_entry(const std::string& name) {
  return name.find_first_not_of("0123456789abcdef") == digest_length && name.compare(digest_length, 4, ".bin") == 0;
}

/// Others may be deleting at the same time, so no error matters.
void trim(const std::string& folder, std::uintmax_t bytes_to_keep) {
  std::multimap<fs::file_time_type, std::pair<fs::path, std::uintmax_t>, std::greater<>> newest_first;
  std::error_code error;
  for (fs::directory_iterator file(folder, error); file != fs::directory_iterator(); file.increment(error)) {
    if (!is_entry(file->path().filename())) continue;
    const std::uintmax_t bytes = std::max(file->file_size(error), smallest_file_bytes);
    if (!error) newest_first.emplace(file->last_write_time(error), std::pair(file->path(), bytes));
  }
  std::uintmax_t total = 0;
  for (const auto& [used, file] : newest_first) {
    total += file.second;
    if (total > bytes_to_keep) fs::remove(file.first, error);
  }
}

/// Listing a shared folder is slow, so each trim makes room for many entries.
void keep_within_limit(const std::string& folder, std::uintmax_t limit_bytes, std::uintmax_t added_bytes) {
  static std::mutex mutex;
  static std::map<std::string, std::uintmax_t> rooms;
  const std::scoped_lock lock(mutex);
  std::uintmax_t& room = rooms[folder];
  if (added_bytes <= room) {
    room -= added_bytes;
  } else {
    room = limit_bytes / 8;
    trim(folder, limit_bytes - room);
  }
}

}  // namespace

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

std::uintmax_t BinaryCache::default_limit() {
  constexpr int most_megabytes = 1'000'000;
  return environment_integer("OCTOMD_CACHE_MB", 0, most_megabytes).value_or(500) * std::uintmax_t{1'000'000};
}

std::string BinaryCache::path_of(std::string_view recipe) const { return text("{}/{}.bin", folder_, digest(recipe)); }

// An entry is a line with the binary's digest, then the binary. Some drivers abort when given a truncated one.
std::optional<std::string> BinaryCache::load(std::string_view recipe) const {
  if (folder_.empty()) return std::nullopt;
  const std::string path = path_of(recipe);
  std::ifstream file(path, std::ios::binary);
  std::string checksum;
  if (!std::getline(file, checksum)) return std::nullopt;
  std::ostringstream rest;
  rest << file.rdbuf();
  std::string binary = std::move(rest).str();
  if (digest(binary) != checksum) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
  return binary;
}

void BinaryCache::store(std::string_view recipe, std::string_view binary) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);

  const std::string path = path_of(recipe);
  const std::string temporary = text("{}.{:08x}", path, std::random_device()());
  std::ofstream file(temporary, std::ios::binary);
  file << digest(binary) << '\n' << binary;
  file.close();
  if (file) fs::rename(temporary, path, ignored);
  fs::remove(temporary, ignored);
  keep_within_limit(folder_, limit_bytes_, binary.size() + smallest_file_bytes);
}

}  // namespace octomd
