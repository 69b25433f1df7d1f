#include "formats/text_fields.h"

#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "base/text.h"

namespace octomd::fields {
namespace {

constexpr std::string_view blanks = " \t";

template <typename Number>
std::optional<Number> value_in_title(std::string_view title, std::string_view key) {
  for (std::size_t at = title.find(key); at != std::string_view::npos; at = title.find(key, at + 1)) {
    std::string_view rest = title.substr(at + key.size());
    if (at == 0 || title[at - 1] == ' ') return parse<Number>(take_word(rest));
  }
  return std::nullopt;
}

}  // namespace

std::string_view trimmed(std::string_view field) {
  field.remove_prefix(std::min(field.find_first_not_of(blanks), field.size()));
  return field.substr(0, field.find_last_not_of(blanks) + 1);
}

std::string_view take_word(std::string_view& line) {
  line = trimmed(line);
  const std::string_view word = line.substr(0, line.find_first_of(blanks));
  line.remove_prefix(word.size());
  return word;
}

void fail(const InputFile& file, const std::string& problem) {
  throw Error(ErrorKind::input, text("{}, line {}: {}", file.name(), file.line_number(), problem));
}

std::string_view require_line(InputFile& file, std::string_view expected) {
  const auto line = file.next_line();
  if (!line) fail(file, text("the file ends before {}", expected));
  return *line;
}

double read_column(const InputFile& file, std::string_view line, std::size_t start, std::size_t width,
                   std::string_view name) {
  const std::string_view field = line.size() >= start + width ? trimmed(line.substr(start, width)) : "";
  const auto value = parse<double>(field);
  // Columns that have slipped would often still hold digits, but no decimal point.
  if (!value || field.find('.') == std::string_view::npos) {
    fail(file, text("expected {} in columns {} to {}, found '{}'", name, start + 1, start + width, excerpt(line)));
  }
  return *value;
}

Vec3 read_position(const InputFile& file, std::string_view line, std::size_t start, std::size_t width) {
  return {read_column(file, line, start, width, "x"), read_column(file, line, start + width, width, "y"),
          read_column(file, line, start + 2 * width, width, "z")};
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

void read_title(std::string_view title, TrajectoryFrame& frame) {
  if (const auto step = value_in_title<std::int64_t>(title, "step=")) frame.step = step;
  if (const auto time = value_in_title<double>(title, "t=")) frame.time = time;
}

}  // namespace octomd::fields
