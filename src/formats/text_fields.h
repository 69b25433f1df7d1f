#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "formats/input_file.h"
#include "formats/trajectory_frame.h"

// What the readers of .gro, .g96 and .pdb files share.
namespace octomd::fields {

/// The order of a box's elements on a line, as {vector, axis}. A rectangular box has only the first three.
inline constexpr std::array<std::pair<int, int>, 9> box_order = {
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}}};

std::string_view trimmed(std::string_view field);

/// Removes the first word from `line` and returns it.
std::string_view take_word(std::string_view& line);

/// Nothing unless the whole word is a finite number.
template <typename Number>
std::optional<Number> parse(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// Throws an input Error that names the file and the line that was read last.
[[noreturn]] void fail(const InputFile& file, const std::string& problem);

/// As much of a line as a message should quote.
inline std::string_view excerpt(std::string_view line) { return line.substr(0, 100); }

/// The next line, which must be there.
std::string_view require_line(InputFile& file, std::string_view expected);

/// The number in `width` columns from `start`, which counts from 0. `name` serves messages.
double read_column(const InputFile& file, std::string_view line, std::size_t start, std::size_t width,
                   std::string_view name);

/// Three numbers of `width` columns each.
Vec3 read_position(const InputFile& file, std::string_view line, std::size_t start, std::size_t width);

Box read_box(const InputFile& file, std::string_view line);

/// Takes the step and the time that a title gives after "step=" and "t=".
void read_title(std::string_view title, TrajectoryFrame& frame);

}  // namespace octomd::fields
