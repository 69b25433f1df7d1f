#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace octomd {

/// How far a file had been written, as a checkpoint records it.
struct FileMark {
  std::string name;
  std::int64_t size = 0;
  int checked_size = 0;  ///< The checksum covers this many bytes before `size`; negative if there is none.
  std::array<std::uint8_t, 16> md5{};
};

/// A file that grows by whole records, and that no other run can claim meanwhile.
/// Every failure is an Error that names the file and the cause.
class OutputFile {
 public:
  /// Claims the file but leaves its contents alone, so that a run can still be refused without a trace.
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::filesystem::path& path() const { return path_; }
  std::int64_t size() const { return size_; }

  /// Says why the file does not continue the one that was marked, if it does not.
  std::optional<std::string> difference_from(const FileMark& mark) const;

  /// One of these comes before the first record. Without a name for its backup, an old file's contents are dropped.
  void start_empty(const std::optional<std::filesystem::path>& backup);
  void cut_to(std::int64_t size);

  /// Adds all of the record or, if that fails, none of it.
  void append(std::string_view record);

  /// Waits until all records are on the disk.
  FileMark mark() const;

 private:
  void open_and_lock();
  std::array<std::uint8_t, 16> checksum(std::int64_t end, int size) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::int64_t size_ = 0;
  bool remove_if_unused_ = false;
};

/// Whether a run of octomd or GROMACS is writing the file.
bool is_claimed(const std::filesystem::path& path);

/// Throws unless a file of this name could be created or replaced.
void require_replaceable(const std::filesystem::path& path);

/// Gives the file new contents such that, whenever the process or the machine dies, it is whole: old or new.
/// The old contents, if there are any, are kept under the name `previous`.
void replace_file(const std::filesystem::path& path, std::string_view contents,
                  const std::optional<std::filesystem::path>& previous = {});

/// The first free name among #NAME.1#, #NAME.2#, ...; nothing if the file has no contents or `limit` is not positive.
/// Throws if `limit` backups exist.
std::optional<std::filesystem::path> backup_name(const std::filesystem::path& path, int limit);

}  // namespace octomd
