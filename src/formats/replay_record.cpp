#include "formats/replay_record.h"

#include <md5.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "formats/xdr_writer.h"

namespace octomd {
namespace {

constexpr std::int32_t magic = 0x4f435452;  // "OCTR"
constexpr std::int32_t record_version = 1;

using Digest = std::array<std::uint8_t, MD5_DIGEST_LENGTH>;

Digest digest_of(const void* bytes, std::size_t size) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, static_cast<const std::uint8_t*>(bytes), size);
  Digest digest{};
  MD5Final(digest.data(), &context);
  return digest;
}

}  // namespace

std::string encode_replay_record(const Replay& replay) {
  XdrWriter out;
  out.int32(magic);
  out.int32(record_version);
  out.int64(replay.fingerprint);
  out.int64(replay.step);
  out.int32(replay.is_first_step ? 1 : 0);
  out.int32(static_cast<std::int32_t>(replay.choices.size()));
  for (const double value : replay.choices) out.float64(value);
  out.int32(static_cast<std::int32_t>(replay.buffers.size()));
  for (const std::string& buffer : replay.buffers) out.string(buffer);
  std::string bytes = out.take();
  const Digest digest = digest_of(bytes.data(), bytes.size());
  return bytes.append(digest.begin(), digest.end());
}

std::shared_ptr<const Replay> read_replay_record(XdrReader& in) {
  if (in.remaining() < sizeof magic + sizeof record_version + sizeof(Digest)) return nullptr;
  const std::size_t offset = in.position();
  const std::span<const unsigned char> bytes = in.bytes(in.remaining() - sizeof(Digest));
  if (!std::ranges::equal(in.bytes(sizeof(Digest)), digest_of(bytes.data(), bytes.size()))) return nullptr;

  XdrReader record(bytes, in.file_name(), offset);
  record.enter("the replay record");
  if (record.int32() != magic || record.int32() != record_version) return nullptr;
  Replay replay{.fingerprint = record.int64(), .step = record.int64(), .is_first_step = record.int32() != 0};
  replay.choices.resize(record.count(sizeof(double)));
  for (double& value : replay.choices) value = record.float64();
  replay.buffers.resize(record.count(sizeof(std::int32_t)));
  for (std::string& buffer : replay.buffers) buffer = record.string();
  return std::make_shared<const Replay>(std::move(replay));
}

}  // namespace octomd
