#include "formats/pdb.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.h"
#include "formats/text_fields.h"
#include "model/atom_labels.h"

namespace octomd {
namespace {

constexpr double angstrom_per_nm = 10;

double degrees_between(Vec3 a, Vec3 b) { return std::atan2(length(cross(a, b)), dot(a, b)) * 180 / std::numbers::pi; }

/// A coordinate that is too wide for its eight columns gives up decimals.
std::string coordinate(float nm) { return text("{:8.3f}", angstrom_per_nm * nm).substr(0, 8); }

/// Blank if the atom is no element.
std::string_view element_symbol(int atomic_number) {
  constexpr std::string_view symbols =
      " HHELIBE B C N O FNENAMGALSI P SCLAR KCASCTI VCRMNFECONICUZNGAGEASSEBRKRRBSR YZRNBMOTCRURHPDAGCDINSNSBTE IXE"
      "CSBALACEPRNDPMSMEUGDTBDYHOERTMYBLUHFTA WREOSIRPTAUHGTLPBBIPOATRNFRRAACTHPA UNPPUAMCMBKCFESFMMDNOLR";
  static_assert(symbols.size() == std::size_t{2} * 103);
  return atomic_number >= 1 && atomic_number <= 103 ? symbols.substr(std::size_t{2} * (atomic_number - 1), 2) : "  ";
}

/// A .tpr has no chains. As in `gmx editconf`, each molecule of 15 atoms or more is one, and those past the last label
/// get none.
char chain_label(const MoleculeType& type, std::size_t& chain_count) {
  constexpr std::string_view labels = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  return type.atoms.size() >= 15 && chain_count < labels.size() ? labels[chain_count++] : ' ';
}

Box read_unit_cell(const InputFile& file, std::string_view line) {
  const auto side = [&](std::size_t start) {
    return fields::read_column(file, line, start, 9, "a length of the cell") / angstrom_per_nm;
  };
  const auto cosine = [&](std::size_t start) {
    const double degrees = fields::read_column(file, line, start, 7, "an angle of the cell");
    return degrees == 90 ? 0 : std::cos(degrees * std::numbers::pi / 180);
  };
  const double alpha = cosine(33), beta = cosine(40), gamma = cosine(47);
  const double by = std::sqrt(1 - gamma * gamma);
  const double cy = (alpha - beta * gamma) / by;
  return {Vec3{side(6), 0, 0}, Vec3{gamma, by, 0} * side(15),
          Vec3{beta, cy, std::sqrt(1 - beta * beta - cy * cy)} * side(24)};
}

}  // namespace

std::string encode_pdb(const System& system, const FrameView& frame) {
  std::string title = system.name;
  std::replace(title.begin(), title.end(), '\n', ' ');
  const auto& [a, b, c] = frame.box;
  std::string out = text("TITLE     {}\nCRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\n", title,
                         angstrom_per_nm * length(a), angstrom_per_nm * length(b), angstrom_per_nm * length(c),
                         degrees_between(b, c), degrees_between(a, c), degrees_between(a, b));
  out += "MODEL        1\n";
  const AtomLabels labels(system);
  std::size_t chain_count = 0;
  system.for_each_molecule([&](const MoleculeType& type, AtomId atom) {
    const char chain = chain_label(type, chain_count);
    for (const Atom& entry : type.atoms) {
      const auto [name, residue_name, residue_number] = labels[atom];
      const Vec3f position = frame.positions[atom++];
      const std::string_view element = element_symbol(entry.atomic_number);
      // A name starts in the second of its four columns, and a residue's ends in the third, unless it needs all four.
      out += text("ATOM  {:5} {:<4.4} {:>4.4}{}{:4}    {}{}{}  1.00  0.00          {}\n", atom % 100'000,
                  text("{}{}", name.size() < 4 && element.front() == ' ' ? " " : "", name), text("{} ", residue_name),
                  chain, residue_number % 10'000, coordinate(position.x), coordinate(position.y),
                  coordinate(position.z), element);
    }
  });
  return out + "TER\nENDMDL\n";
}

std::optional<TrajectoryFrame> read_pdb_frame(InputFile& file, Box& box) {
  TrajectoryFrame frame;
  while (const auto line = file.next_line()) {
    const std::string_view record = fields::trimmed(line->substr(0, 6));
    // Past 99,999 atoms, some programs let the serial number grow into the record's name.
    if (record.starts_with("ATOM") || record == "HETATM") {
      frame.positions.push_back(narrow(fields::read_position(file, *line, 30, 8) / angstrom_per_nm));
    } else if (record == "CRYST1") {
      box = read_unit_cell(file, *line);
    } else if (record == "TITLE") {
      fields::read_title(*line, frame);
    } else if ((record == "ENDMDL" || record == "END") && !frame.positions.empty()) {
      break;
    }
  }
  if (frame.positions.empty()) return std::nullopt;
  frame.box = box;
  return frame;
}

}  // namespace octomd
