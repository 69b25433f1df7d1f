#include "formats/gro.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "model/atom_labels.h"

namespace octomd {
namespace {

constexpr std::size_t label_width = 20;
constexpr std::size_t number_width = 8;
constexpr int number_wrap = 100'000;  // Atoms and residues are numbered in five columns.
constexpr std::string_view blanks = " \t";

/// The order of the box's elements on the last line, as {vector, axis}. A rectangular box has only the first three.
constexpr std::array<std::pair<int, int>, 9> box_order = {
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}}};

/// Readers go by columns, so a number that is too wide gives up decimals instead of pushing the others along.
void append_vector(std::string& out, Vec3f vector, int decimals) {
  for (const float value : {vector.x, vector.y, vector.z}) {
    std::array<char, 64> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr;
    const std::string_view number(digits.data(), end);
    const std::size_t size = std::min(number.size(), std::max(number_width, number.find('.')));
    out.append(number_width - std::min(size, number_width), ' ').append(number.substr(0, size));
  }
}

std::string_view trimmed(std::string_view field) {
  field.remove_prefix(std::min(field.find_first_not_of(blanks), field.size()));
  return field.substr(0, field.find_last_not_of(blanks) + 1);
}

/// Removes the first word from `line` and returns it.
std::string_view take_word(std::string_view& line) {
  line = trimmed(line);
  const std::string_view word = line.substr(0, line.find_first_of(blanks));
  line.remove_prefix(word.size());
  return word;
}

template <typename Number>
std::optional<Number> parse(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

template <typename Number>
std::optional<Number> value_in_title(std::string_view title, std::string_view key) {
  for (std::size_t at = title.find(key); at != std::string_view::npos; at = title.find(key, at + 1)) {
    std::string_view rest = title.substr(at + key.size());
    if (at == 0 || title[at - 1] == ' ') return parse<Number>(take_word(rest));
  }
  return std::nullopt;
}

[[noreturn]] void fail(const InputFile& file, const std::string& problem) {
  throw Error(ErrorKind::input, text("{}, line {}: {}", file.name(), file.line_number(), problem));
}

std::string_view excerpt(std::string_view line) { return line.substr(0, 100); }

/// The distance between decimal points gives the width of every number on an atom's line.
std::size_t field_width(const InputFile& file, std::string_view line) {
  const std::size_t x = line.find('.', label_width);
  const std::size_t y = line.find('.', x + 1);
  const std::size_t z = line.find('.', y + 1);
  if (std::max({x, y, z}) == std::string_view::npos || z - y != y - x) {
    fail(file,
         text("expected three evenly spaced coordinates after column {}, found '{}'", label_width, excerpt(line)));
  }
  return y - x;
}

Vec3f read_position(const InputFile& file, std::string_view line, std::size_t width) {
  Vec3f position;
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t start = label_width + axis * width;
    const auto value = line.size() >= start + width ? parse<float>(trimmed(line.substr(start, width))) : std::nullopt;
    if (!value || line.substr(start, width).find('.') == std::string_view::npos) {
      fail(file,
           text("expected {} in columns {} to {}, found '{}'", "xyz"[axis], start + 1, start + width, excerpt(line)));
    }
    position[axis] = *value;
  }
  return position;
}

Box read_box(const InputFile& file, std::string_view line) {
  Box box{};
  std::size_t count = 0;
  std::string_view rest = line;
  for (; count < box_order.size() && !trimmed(rest).empty(); ++count) {
    const auto value = parse<double>(take_word(rest));
    if (!value) fail(file, text("expected the box, found '{}'", excerpt(line)));
    box[box_order[count].first][box_order[count].second] = *value;
  }
  if (count != 3 && count != box_order.size()) {
    fail(file, text("expected a box of 3 or 9 numbers, found '{}'", excerpt(line)));
  }
  return box;
}

}  // namespace

std::string encode_gro(const System& system, const FrameView& frame) {
  const AtomLabels labels(system);
  const int atoms = static_cast<int>(frame.positions.size());
  std::string title = system.name;
  std::replace(title.begin(), title.end(), '\n', ' ');
  std::string out = text("{}\n{:5}\n", title, atoms);
  for (AtomId atom = 0; atom < atoms; ++atom) {
    const AtomLabel label = labels[atom];
    out += text("{:5}{:<5.5}{:>5.5}{:5}", label.residue_number % number_wrap, label.residue_name, label.name,
                (atom + 1) % number_wrap);
    append_vector(out, frame.positions[atom], 3);
    if (!frame.velocities.empty()) append_vector(out, frame.velocities[atom], 4);
    out += '\n';
  }
  const bool is_rectangular = frame.box[1].x == 0 && frame.box[2].x == 0 && frame.box[2].y == 0;
  for (const auto& [vector, axis] : std::span(box_order).first(is_rectangular ? 3 : box_order.size())) {
    out += text(" {:9.5f}", frame.box[vector][axis]);
  }
  out += '\n';
  return out;
}

std::optional<TrajectoryFrame> read_gro_frame(InputFile& file) {
  // A title may be blank, and blank lines may follow a structure: so look ahead to the first line that is not.
  std::optional<std::string_view> line = file.next_line();
  bool follows_blank_line = false;
  for (; line && trimmed(*line).empty(); line = file.next_line()) follows_blank_line = true;
  if (!line) return std::nullopt;

  const auto next_line = [&](std::string_view expected) {
    const auto next = file.next_line();
    if (!next) fail(file, text("the file ends before {}", expected));
    return *next;
  };
  TrajectoryFrame frame;
  if (!follows_blank_line || !parse<int>(trimmed(*line))) {
    frame.step = value_in_title<std::int64_t>(*line, "step=");
    frame.time = value_in_title<double>(*line, "t=");
    line = next_line("the number of atoms");
  }
  std::string_view rest = *line;
  const auto atoms = parse<int>(take_word(rest));
  if (!atoms || *atoms < 0) fail(file, text("expected the number of atoms, found '{}'", excerpt(*line)));

  std::size_t width = 0;
  for (int atom = 0; atom < *atoms; ++atom) {
    const std::string_view atom_line = next_line("its last atom");
    if (atom == 0) width = field_width(file, atom_line);
    frame.positions.push_back(read_position(file, atom_line, width));
  }
  frame.box = read_box(file, next_line("the box"));
  return frame;
}

}  // namespace octomd
