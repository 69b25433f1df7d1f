#include "formats/xvg_reader.h"

#include "base/text.h"
#include "formats/text_fields.h"

namespace octomd {

std::vector<std::vector<double>> read_xvg_rows(const std::filesystem::path& path) {
  InputFile file(path);
  std::vector<std::vector<double>> rows;
  while (const std::optional<std::string_view> line = file.next_line()) {
    std::string_view rest = line->substr(0, line->find_first_of("#@&"));
    std::vector<double> row;
    for (std::string_view word = fields::take_word(rest); !word.empty(); word = fields::take_word(rest)) {
      const std::optional<double> value = fields::parse<double>(word);
      if (!value) fields::fail(file, text("'{}' is no finite number", fields::excerpt(word)));
      row.push_back(*value);
    }
    if (row.empty()) continue;
    if (!rows.empty() && row.size() != rows[0].size())
      fields::fail(file, text("it has {} values, but the first row has {}", row.size(), rows[0].size()));
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace octomd
