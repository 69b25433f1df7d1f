#include "formats/xtc_codec.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <utility>

namespace octomd::xtc {
namespace {

__extension__ using Wide = unsigned __int128;
using Digits = std::array<std::uint32_t, 3>;

constexpr int min_hop_bits = 9;
constexpr int max_hop_bits = 72;
constexpr int max_run = 8;
constexpr int run_code_bits = 5;

/// How many values each coordinate of a hop can take, for each hop size from min_hop_bits. It is about 2^(bits/3);
/// the irregular entries are part of the format.
constexpr std::array<std::uint32_t, max_hop_bits - min_hop_bits + 1> hop_radices = {
    8,       10,      12,      16,      20,      25,      32,       40,       50,      64,      80,
    101,     128,     161,     203,     256,     322,     406,      512,      645,     812,     1024,
    1290,    1625,    2048,    2580,    3250,    4096,    5060,     6501,     8192,    10321,   13003,
    16384,   20642,   26007,   32768,   41285,   52015,   65536,    82570,    104031,  131072,  165140,
    208063,  262144,  330280,  416127,  524287,  660561,  832255,   1048576,  1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216};

std::uint32_t hop_radix(int bits) { return hop_radices[bits - min_hop_bits]; }

class BitWriter {
 public:
  /// At most 32 bits, the highest first.
  void put(std::uint32_t value, int bits) {
    pending_ = pending_ << bits | value;
    for (pending_bits_ += bits; pending_bits_ >= 8; pending_bits_ -= 8) {
      bytes_.push_back(static_cast<char>(pending_ >> (pending_bits_ - 8)));
    }
  }

  std::string finish() {
    put(0, (8 - pending_bits_) % 8);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  std::uint64_t pending_ = 0;
  int pending_bits_ = 0;
};

/// Gives zeros past the end, and remembers that it did.
class BitReader {
 public:
  explicit BitReader(std::span<const unsigned char> bytes) : bytes_(bytes) {}

  std::uint32_t get(int bits) {
    for (; pending_bits_ < bits; pending_bits_ += 8, ++position_) {
      pending_ = pending_ << 8 | (position_ < bytes_.size() ? bytes_[position_] : 0);
    }
    pending_bits_ -= bits;
    return static_cast<std::uint32_t>(pending_ >> pending_bits_ & ((std::uint64_t{1} << bits) - 1));
  }

  bool ran_out() const { return position_ > bytes_.size(); }

 private:
  std::span<const unsigned char> bytes_;
  std::size_t position_ = 0;
  std::uint64_t pending_ = 0;
  int pending_bits_ = 0;
};

/// How three digits are stored: as one mixed-radix number, low byte first, or side by side if a radix is too large.
class Packing {
 public:
  static Packing of_hops(int bits) { return {{hop_radix(bits), hop_radix(bits), hop_radix(bits)}, bits, false}; }

  static Packing of_full_points(const StreamHeader& header) {
    Digits radices{};
    int separate_bits = 0;
    for (int axis = 0; axis < 3; ++axis) {
      radices[axis] = static_cast<std::uint32_t>(std::int64_t{header.high[axis]} - header.low[axis] + 1);
      separate_bits += width(radices[axis]);
    }
    if (std::max({radices[0], radices[1], radices[2]}) > 0xffffff) return {radices, separate_bits, true};
    int bits = 0;
    for (Wide product = Wide{radices[0]} * radices[1] * radices[2]; product != 0; product >>= 1) ++bits;
    return {radices, bits, false};
  }

  int bits() const { return bits_; }

  void put(BitWriter& out, const Digits& digits) const {
    if (is_separate_) {
      for (int axis = 0; axis < 3; ++axis) out.put(digits[axis], width(radices_[axis]));
      return;
    }
    Wide number = Wide{std::uint64_t{digits[0]} * radices_[1] + digits[1]} * radices_[2] + digits[2];
    for (int left = bits_; left > 0; left -= 8, number >>= 8) {
      out.put(static_cast<std::uint8_t>(number), std::min(left, 8));
    }
  }

  Digits get(BitReader& in) const {
    if (is_separate_) return {in.get(width(radices_[0])), in.get(width(radices_[1])), in.get(width(radices_[2]))};
    Wide number = 0;
    for (int done = 0; done < bits_; done += 8) number |= Wide{in.get(std::min(bits_ - done, 8))} << done;
    const auto first_two = static_cast<std::uint64_t>(number / radices_[2]);
    return {static_cast<std::uint32_t>(first_two / radices_[1]), static_cast<std::uint32_t>(first_two % radices_[1]),
            static_cast<std::uint32_t>(number - Wide{first_two} * radices_[2])};
  }

 private:
  Packing(Digits radices, int bits, bool is_separate) : radices_(radices), bits_(bits), is_separate_(is_separate) {}
  static int width(std::uint32_t radix) { return static_cast<int>(std::bit_width(radix)); }

  Digits radices_;
  int bits_;
  bool is_separate_;
};

// Unsigned arithmetic wraps, which is exact for every valid stream and harmless for a damaged one.
Digits to_digits(const Point& point, const Point& origin, std::uint32_t bias) {
  Digits digits{};
  for (int axis = 0; axis < 3; ++axis) {
    digits[axis] = static_cast<std::uint32_t>(point[axis]) - static_cast<std::uint32_t>(origin[axis]) + bias;
  }
  return digits;
}

Point to_point(const Digits& digits, const Point& origin, std::uint32_t bias) {
  Point point{};
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] = static_cast<std::int32_t>(static_cast<std::uint32_t>(origin[axis]) + digits[axis] - bias);
  }
  return point;
}

/// The point that the stream holds at `place` in a group. The first two are swapped, so that both of a water's
/// hydrogens are one bond away from their predecessor.
std::size_t stored_at(int place) { return place < 2 ? 1 - place : place; }

/// The number of hops in the longest group that can start the points.
int longest_run(std::span<const Point> points, int hop_bits) {
  const std::uint32_t radix = hop_radix(hop_bits);
  const int limit = static_cast<int>(std::min<std::size_t>(points.size() - 1, max_run));
  int run = 0;
  for (; run < limit; ++run) {
    const Digits hop = to_digits(points[stored_at(run + 1)], points[stored_at(run)], radix / 2);
    if (std::max({hop[0], hop[1], hop[2]}) >= radix) break;
  }
  return run;
}

std::int64_t stream_bits(std::span<const Point> points, int hop_bits, int full_bits) {
  std::int64_t bits = 0;
  for (int previous_run = 0; !points.empty();) {
    const int run = longest_run(points, hop_bits);
    bits += full_bits + 1 + (run == previous_run ? 0 : run_code_bits) + run * hop_bits;
    previous_run = run;
    points = points.subspan(run + 1);
  }
  return bits;
}

/// The hop size that suits the next points best, found by trying them all on a sample.
int best_hop_bits(std::span<const Point> points, int full_bits) {
  constexpr std::size_t sample_size = 48;
  const auto sample = points.first(std::min(points.size(), sample_size));
  int best = min_hop_bits;
  std::int64_t least_bits = std::numeric_limits<std::int64_t>::max();
  // Staying below the table's last entry keeps clear of readers that look one entry ahead.
  for (int hop_bits = min_hop_bits; hop_bits < std::min(full_bits, max_hop_bits); ++hop_bits) {
    const std::int64_t bits = stream_bits(sample, hop_bits, full_bits);
    if (bits < least_bits) {
      least_bits = bits;
      best = hop_bits;
    }
  }
  return best;
}

}  // namespace

std::string compress(std::span<const Point> points, StreamHeader& header) {
  constexpr std::size_t points_between_samples = 1024;
  const Packing full = Packing::of_full_points(header);
  int wanted_bits = header.hop_bits = best_hop_bits(points, full.bits());
  int hop_bits = wanted_bits;
  int previous_run = 0;
  BitWriter out;
  for (std::size_t next = 0, last_sample = 0; next < points.size();) {
    const auto group = points.subspan(next);
    if (next - last_sample >= points_between_samples) {
      wanted_bits = best_hop_bits(group, full.bits());
      last_sample = next;
    }
    const int run = longest_run(group, hop_bits);
    const int change = std::clamp(wanted_bits - hop_bits, -1, 1);

    full.put(out, to_digits(group[run > 0 ? stored_at(0) : 0], header.low, 0));
    const bool has_run_code = run != previous_run || change != 0;
    out.put(has_run_code ? 1 : 0, 1);
    if (has_run_code) out.put(3 * run + change + 1, run_code_bits);
    const Packing hops = Packing::of_hops(hop_bits);
    for (int place = 1; place <= run; ++place) {
      hops.put(out, to_digits(group[stored_at(place)], group[stored_at(place - 1)], hop_radix(hop_bits) / 2));
    }

    hop_bits += change;
    previous_run = run;
    next += run + 1;
  }
  return out.finish();
}

std::optional<std::vector<Point>> expand(std::span<const unsigned char> stream, const StreamHeader& header, int count) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t extent = std::int64_t{header.high[axis]} - header.low[axis];
    if (extent < 0 || extent > max_extent) return std::nullopt;
  }
  const Packing full = Packing::of_full_points(header);
  BitReader in(stream);
  std::vector<Point> points;
  int run = 0;
  for (std::int64_t hop_bits = header.hop_bits; std::ssize(points) < count && !in.ran_out();) {
    const std::size_t first = points.size();
    points.push_back(to_point(full.get(in), header.low, 0));
    int change = 0;
    if (in.get(1) != 0) {
      const int code = static_cast<int>(in.get(run_code_bits));
      run = code / 3;
      change = code % 3 - 1;
    }
    if (run > 0) {
      if (hop_bits < min_hop_bits || hop_bits > max_hop_bits) return std::nullopt;
      const Packing hops = Packing::of_hops(static_cast<int>(hop_bits));
      const std::uint32_t bias = hop_radix(hops.bits()) / 2;
      for (int hop = 0; hop < run; ++hop) points.push_back(to_point(hops.get(in), points.back(), bias));
      std::swap(points[first], points[first + 1]);
    }
    hop_bits += change;
  }
  if (in.ran_out() || std::ssize(points) != count) return std::nullopt;
  return points;
}

}  // namespace octomd::xtc
