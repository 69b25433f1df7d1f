#include "formats/input_file.h"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

[[noreturn]] void fail_to_read(const std::string& name, std::error_code cause) {
  throw Error(ErrorKind::input, text("cannot read {}: {}", name, cause.message()));
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  std::error_code cause;
  size_ = std::filesystem::file_size(path, cause);
  if (cause) fail_to_read(name_, cause);
  stream_.open(path, std::ios::binary);
  if (!stream_) fail_to_read(name_, {errno, std::generic_category()});
}

XdrReader InputFile::next_bytes(std::uint64_t size, std::string section) {
  bytes_.resize(std::min(size, remaining()));
  if (!stream_.read(reinterpret_cast<char*>(bytes_.data()), static_cast<std::streamsize>(bytes_.size()))) {
    fail_to_read(name_, std::make_error_code(std::errc::io_error));
  }
  XdrReader reader(bytes_, name_, position_);
  reader.enter(std::move(section));
  position_ += bytes_.size();
  return reader;
}

std::optional<std::string_view> InputFile::next_line() {
  if (!std::getline(stream_, line_)) {
    if (stream_.bad()) fail_to_read(name_, std::make_error_code(std::errc::io_error));
    return std::nullopt;
  }
  position_ = std::min(size_, position_ + line_.size() + 1);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (++line_number_ == 1 && line_.starts_with(byte_order_mark)) line_.erase(0, byte_order_mark.size());
  return std::string_view(line_).substr(0, line_.find_last_not_of('\r') + 1);
}

}  // namespace octomd
