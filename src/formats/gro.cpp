#include "formats/gro.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "formats/text_fields.h"
#include "model/atom_labels.h"

namespace octomd {
namespace {

using namespace fields;

constexpr std::size_t label_width = 20;
constexpr std::size_t number_width = 8;
constexpr int number_wrap = 100'000;  // Atoms and residues are numbered in five columns.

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

  TrajectoryFrame frame;
  if (!follows_blank_line || !parse<int>(trimmed(*line))) {
    read_title(*line, frame);
    line = require_line(file, "the number of atoms");
  }
  std::string_view rest = *line;
  const auto atoms = parse<int>(take_word(rest));
  if (!atoms || *atoms < 0) fail(file, text("expected the number of atoms, found '{}'", excerpt(*line)));

  std::size_t width = 0;
  for (int atom = 0; atom < *atoms; ++atom) {
    const std::string_view atom_line = require_line(file, "its last atom");
    if (atom == 0) width = field_width(file, atom_line);
    frame.positions.push_back(narrow(read_position(file, atom_line, label_width, width)));
  }
  frame.box = read_box(file, require_line(file, "the box"));
  return frame;
}

}  // namespace octomd
