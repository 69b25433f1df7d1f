#include "formats/bonded_table_files.h"

#include <algorithm>
#include <cmath>

#include "formats/xvg_reader.h"
#include "model/bonded_tables.h"
#include "model/require.h"

namespace octomd {
namespace {

std::vector<double> slopes_from_energies(const BondedTable& table) {
  const std::vector<double>& v = table.energies;
  std::vector<double> slopes{(4 * v[1] - 3 * v[0] - v[2]) / 2};
  for (std::size_t k = 1; k + 1 < v.size(); ++k) slopes.push_back((v[k + 1] - v[k - 1]) / 2);
  slopes.push_back((3 * v.back() - 4 * v.end()[-2] + v.end()[-3]) / 2);
  for (double& slope : slopes) slope /= table.spacing;
  return slopes;
}

/// Real tables have capped cores and noisy tails, but forces of the wrong sign or unit are off nearly everywhere.
bool mostly_agree(const std::vector<double>& given, const std::vector<double>& derived) {
  int balance = 0;
  for (std::size_t k = 0; k < given.size(); ++k) {
    if (given[k] != 0 && derived[k] != 0) balance += std::abs(given[k] / derived[k] - 1) < 0.5 ? 3 : -1;
  }
  return balance >= 0;
}

BondedTable read_table(const std::filesystem::path& path, char letter) {
  const std::string name = path.string();
  const std::vector<std::vector<double>> rows = read_xvg_rows(path);
  require(rows.size() >= 3 && rows[0].size() == 3, "{} needs at least 3 rows of x, the energy and the force", name);
  const double first = letter == 'd' ? -180 : 0, last = rows.back()[0];
  require(rows[0][0] == first, "{} starts at {:g}, but must start at {:g}", name, rows[0][0], first);
  require(letter == 'b' ? last > 0 : last == 180, "{} ends at {:g}, but must end {}", name, last,
          letter == 'b' ? "at a distance above 0" : "at 180 degrees");

  BondedTable table{.spacing = (last - first) / static_cast<double>(rows.size() - 1)};
  for (const std::vector<double>& row : rows) {
    const double place = first + table.spacing * static_cast<double>(table.energies.size());
    require(std::abs(row[0] - place) < 0.05 * table.spacing, "the rows of {} are not evenly spaced, at {:g}", name,
            row[0]);
    constexpr double within_single_precision = 1e36;
    require(std::max(std::abs(row[1]), std::abs(row[2])) < within_single_precision, "{} has too large a value at {:g}",
            name, row[0]);
    table.energies.push_back(row[1]);
    table.slopes.push_back(-row[2]);
  }
  const std::vector<double> derived = slopes_from_energies(table);
  if (std::ranges::all_of(table.slopes, [](double slope) { return slope == 0; })) table.slopes = derived;
  require(mostly_agree(table.slopes, derived),
          "the third column of {} is not minus the derivative of the second, per {}", name,
          letter == 'b' ? "nm" : "degree");
  return table;
}

}  // namespace

void read_bonded_tables(System& system, std::span<const std::filesystem::path> files) {
  for (const std::string& name : needed_tables(system)) {
    const auto file = std::ranges::find_if(
        files, [&](const std::filesystem::path& path) { return path.stem().string().ends_with('_' + name); });
    if (file == files.end()) {
      throw Error(ErrorKind::input, text("the topology needs the table {}, but no such file is given", name),
                  text("name it with -tableb, as in -tableb table_{}.xvg", name));
    }
    system.bonded_tables[name] = read_table(*file, name[0]);
  }
}

}  // namespace octomd
