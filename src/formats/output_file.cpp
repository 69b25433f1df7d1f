#include "formats/output_file.h"

#include <fcntl.h>
#include <md5.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

namespace fs = std::filesystem;

constexpr int max_checked_size = 1 << 20;
constexpr mode_t new_file_mode = 0666;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int cause = errno) {
  const bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  throw Error(ErrorKind::io, text("cannot {} {}: {}", action, path.string(), std::generic_category().message(cause)),
              is_full ? "free some space or raise the limit; -cpi then continues from the last checkpoint" : "");
}

[[noreturn]] void fail_as_claimed(const fs::path& path) {
  throw Error(ErrorKind::io, text("another run is writing {}", path.string()),
              "wait for it to end, or give this run other file names with -deffnm");
}

/// Closes the descriptor unless it was released.
class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : value_(::open(path.c_str(), flags | O_CLOEXEC, new_file_mode)) {}
  explicit Descriptor(int value) : value_(value) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (value_ >= 0) ::close(value_);
  }

  bool is_open() const { return value_ >= 0; }
  int get() const { return value_; }
  int release() { return std::exchange(value_, -1); }

 private:
  int value_;
};

/// A record lock is the kind that GROMACS puts on its log, so the two programs keep each other out too.
struct flock whole_file_lock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  return lock;
}

/// Returns errno's value, or 0.
int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return 0;
}

/// EINVAL means that this kind of file has nothing to sync. GROMACS's manual and its code spell the variable
/// differently.
int sync(int descriptor) {
  static const bool ignores_failure =
      std::getenv("GMX_IGNORE_FSYNC_FAILURE") != nullptr || std::getenv("GMX_IGNORE_FSYNC_FAILURE_ENV") != nullptr;
  return ::fsync(descriptor) == 0 || errno == EINVAL || ignores_failure ? 0 : errno;
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// Unlike renaming, this leaves no moment at which `path` is missing.
void duplicate(const fs::path& path, const fs::path& copy) {
  std::error_code cause;
  fs::remove(copy, cause);
  fs::create_hard_link(path, copy, cause);
  if (cause) fs::copy_file(path, copy, cause);
  if (cause) fail("write", copy, cause.value());
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  const bool is_new = !fs::exists(fs::symlink_status(path_, ignored));
  open_and_lock();
  remove_if_unused_ = is_new && size_ == 0;
}

OutputFile::~OutputFile() {
  if (remove_if_unused_) ::unlink(path_.c_str());
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::open_and_lock() {
  Descriptor file(path_, O_RDWR | O_CREAT | O_APPEND);
  if (!file.is_open()) fail("write", path_);
  // Any other error means that the file system has no locks, which is no reason not to run.
  struct flock lock = whole_file_lock();
  if (::fcntl(file.get(), F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES)) fail_as_claimed(path_);

  struct stat locked {};
  struct stat named {};
  if (::fstat(file.get(), &locked) != 0) fail("write", path_);
  // Another run may have made a backup of the file between our opening and locking it.
  if (::stat(path_.c_str(), &named) != 0 || named.st_ino != locked.st_ino) fail_as_claimed(path_);
  size_ = locked.st_size;
  descriptor_ = file.release();
}

std::optional<std::string> OutputFile::difference_from(const FileMark& mark) const {
  if (remove_if_unused_) return "is missing";
  if (size_ < mark.size) return text("has {} bytes, but had {} at the checkpoint", size_, mark.size);
  if (mark.checked_size >= 0 && checksum(mark.size, mark.checked_size) != mark.md5) {
    return "has been changed, or belongs to another run (its checksum differs)";
  }
  return std::nullopt;
}

void OutputFile::start_empty(const std::optional<fs::path>& backup) {
  if (backup) {
    if (::rename(path_.c_str(), backup->c_str()) != 0) fail("back up", path_);
    const Descriptor old_file(std::exchange(descriptor_, -1));
    open_and_lock();
  }
  cut_to(0);
}

void OutputFile::cut_to(std::int64_t size) {
  remove_if_unused_ = false;
  if (size != size_ && ::ftruncate(descriptor_, size) != 0) fail("truncate", path_);
  size_ = size;
}

void OutputFile::append(std::string_view record) {
  if (const int cause = write_all(descriptor_, record)) {
    // If this fails too, a restart cuts the partial record off.
    [[maybe_unused]] const int ignored = ::ftruncate(descriptor_, size_);
    fail("write", path_, cause);
  }
  size_ += static_cast<std::int64_t>(record.size());
}

FileMark OutputFile::mark() const {
  if (const int cause = sync(descriptor_)) fail("write", path_, cause);
  const int checked_size = static_cast<int>(std::min<std::int64_t>(size_, max_checked_size));
  return {path_.string(), size_, checked_size, checksum(size_, checked_size)};
}

std::array<std::uint8_t, 16> OutputFile::checksum(std::int64_t end, int size) const {
  std::vector<std::uint8_t> bytes(size);
  const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), end - size);
  if (count < 0) fail("read", path_);
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, bytes.data(), static_cast<std::size_t>(count));
  std::array<std::uint8_t, 16> digest{};
  MD5Final(digest.data(), &context);
  return digest;
}

bool is_claimed(const fs::path& path) {
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);
  struct flock lock = whole_file_lock();
  return file.is_open() && ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void require_replaceable(const fs::path& path) {
  if (::access(folder_of(path).c_str(), W_OK | X_OK) != 0) fail("write", path);
  if (std::error_code ignored; fs::is_directory(path, ignored)) fail("write", path, EISDIR);
}

void replace_file(const fs::path& path, std::string_view contents, const std::optional<fs::path>& previous) {
  const fs::path draft = path.string() + ".tmp";
  const Descriptor file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  if (!file.is_open()) fail("write", path);
  int cause = write_all(file.get(), contents);
  if (cause == 0) cause = sync(file.get());
  if (cause != 0) {
    ::unlink(draft.c_str());
    fail("write", path, cause);
  }
  if (std::error_code ignored; previous && fs::exists(path, ignored)) duplicate(path, *previous);
  if (::rename(draft.c_str(), path.c_str()) != 0) fail("write", path);
  // The file is whole either way; this only makes its new name last.
  if (const Descriptor folder(folder_of(path), O_RDONLY); folder.is_open()) sync(folder.get());
}

std::optional<fs::path> backup_name(const fs::path& path, int limit) {
  std::error_code is_no_file;
  if (limit <= 0 || fs::file_size(path, is_no_file) == 0 || is_no_file) return std::nullopt;
  for (int number = 1; number <= limit; ++number) {
    fs::path name = path.parent_path() / text("#{}.{}#", path.filename().string(), number);
    if (std::error_code ignored; !fs::exists(name, ignored)) return name;
  }
  throw Error(ErrorKind::io, text("cannot back up {}: it has {} backups already", path.string(), limit),
              "delete some, or raise the limit with the variable GMX_MAXBACKUP (-1 turns backups off)");
}

}  // namespace octomd
