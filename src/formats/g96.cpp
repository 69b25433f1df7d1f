#include "formats/g96.h"

#include <string>

#include "base/text.h"
#include "formats/text_fields.h"

namespace octomd {
namespace {

constexpr std::size_t g96_label_width = 24;
constexpr std::size_t g96_number_width = 15;

bool is_g96_comment(std::string_view line) { return line.starts_with('#') || fields::trimmed(line).empty(); }

void read_g96_line(const InputFile& file, std::string_view block, std::string_view line, TrajectoryFrame& frame) {
  if (block == "POSITION" || block == "POSITIONRED") {
    const std::size_t start = block == "POSITION" ? g96_label_width : 0;
    frame.positions.push_back(narrow(fields::read_position(file, line, start, g96_number_width)));
  } else if (block == "BOX") {
    frame.box = fields::read_box(file, line);
  } else if (block == "TIMESTEP") {
    std::string_view rest = line;
    frame.step = fields::parse<std::int64_t>(fields::take_word(rest));
    frame.time = fields::parse<double>(fields::take_word(rest));
    if (!frame.step || !frame.time) {
      fields::fail(file, text("expected the step and the time, found '{}'", fields::excerpt(line)));
    }
  }
}

}  // namespace

std::optional<TrajectoryFrame> read_g96_frame(InputFile& file) {
  TrajectoryFrame frame;
  while (const auto heading = file.next_line()) {
    if (is_g96_comment(*heading)) continue;
    const std::string block(fields::excerpt(fields::trimmed(*heading)));
    if (block.starts_with("POSITION") && !frame.positions.empty()) fields::fail(file, "the frame before has no box");
    const std::string end = text("the END of its block '{}'", block);
    for (auto line = fields::require_line(file, end); fields::trimmed(line) != "END";
         line = fields::require_line(file, end)) {
      if (!is_g96_comment(line)) read_g96_line(file, block, line, frame);
    }
    if (block == "BOX") return frame;
  }
  if (frame.positions.empty()) return std::nullopt;
  return frame;
}

}  // namespace octomd
