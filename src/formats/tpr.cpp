#include "formats/tpr.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "formats/tpr/settings.h"
#include "formats/tpr/topology.h"
#include "model/check.h"

namespace octomd {
namespace {

using tpr::Stream;

struct Header {
  TprOrigin origin;
  int atom_count = 0;
  int temperature_group_count = 0;
  bool has_velocities = false;
  bool has_forces = false;
};

int release_year(int format_version) {
  if (format_version < tpr::module_tree) return format_version > tpr::oldest ? 2016 : 2015;
  constexpr std::array last_versions{112, 116, 119, 122, 127, 129, 134, 137, 138};
  return 2018 + static_cast<int>(std::ranges::lower_bound(last_versions, format_version) - last_versions.begin());
}

/// A .tpr starts with two lengths, then "VERSION " and the release.
constexpr std::size_t signature_offset = 8;
constexpr std::string_view signature = "VERSION ";

void check_signature(std::span<const unsigned char> bytes, const std::string& name) {
  const std::string_view start(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (start.empty()) throw Error(ErrorKind::input, text("{} is empty", name));
  if (start.size() > signature_offset && signature.starts_with(start.substr(signature_offset, signature.size()))) {
    return;
  }
  throw Error(ErrorKind::input, text("{} is not a GROMACS run input (.tpr) file", name),
              start.starts_with("\x1f\x8b") ? "it is compressed: unpack it with gunzip" : "make one with gmx grompp");
}

void check_version(const TprOrigin& origin, const std::string& name) {
  if (origin.format_version >= tpr::oldest && origin.format_version <= tpr::newest) return;
  throw Error(
      ErrorKind::unsupported,
      text("{} has .tpr format version {} (GROMACS {}), but octomd reads versions {} to {} (GROMACS 5.1 to {})", name,
           origin.format_version, origin.release, int{tpr::oldest}, int{tpr::newest}, release_year(tpr::newest)),
      "make it again with gmx grompp of one of those releases");
}

Header read_header(Stream& in) {
  Header header;
  TprOrigin& origin = header.origin;
  const std::string release = in.name();
  if (release.size() < signature.size() || release.size() > 255) in.fail("the release has no name");
  origin.release = release.substr(signature.size());
  const int precision = in.int32();
  if (precision != 4 && precision != 8) in.fail(text("its numbers are said to have {} bytes", precision));
  origin.is_double = precision == 8;
  origin.format_version = in.int32();
  check_version(origin, in.file_name());
  origin.release_year = release_year(origin.format_version);
  in.set_double_precision(origin.is_double);
  in.set_version(origin.format_version);

  const int generation = in.int32();
  if (const std::string tag = in.name(); tag != "release") {
    throw Error(ErrorKind::unsupported,
                text("{} comes from a branch of GROMACS with a .tpr format of its own, '{}'", in.file_name(), tag));
  }
  header.atom_count = in.count(0);
  header.temperature_group_count = in.count(0);
  in.skip_fields("ir");  // The lambda state and lambda, which the settings repeat.
  const bool has_settings = in.flag();
  const bool has_topology = in.flag();
  const bool has_positions = in.flag();
  header.has_velocities = in.flag();
  header.has_forces = in.flag();
  const bool has_box = in.flag();
  if (!has_settings || !has_topology || !has_positions || !has_box) {
    in.fail("it lacks the settings, the topology, the positions or the box");
  }

  if (in.has(tpr::packed_body) && generation > 26) {
    const std::int64_t body_size = in.int64();
    if (body_size < 0) in.fail(text("its size is given as {}", body_size));
    if (static_cast<std::uint64_t>(body_size) > in.remaining()) {
      throw Error(ErrorKind::input, text("{} is truncated: {} bytes should follow its header, but only {} do",
                                         in.file_name(), body_size, in.remaining()));
    }
    in.start_packed_body();
  }
  return header;
}

/// grompp keeps a topology's B state even when nothing will use it.
void drop_b_state(System& system) {
  for (InteractionParams& params : system.interaction_params) params.b = params.a;
  for (MoleculeType& type : system.molecule_types) {
    for (Atom& atom : type.atoms) atom.b = atom.a;
  }
  for (MoleculeBlock& block : system.blocks) block.restraint_positions_b = block.restraint_positions_a;
}

}  // namespace

TprFile read_tpr(const std::filesystem::path& path) { return parse_tpr(read_file(path), path.string()); }

TprFile parse_tpr(std::span<const unsigned char> bytes, const std::string& name) {
  check_signature(bytes, name);
  Stream in(bytes, name);
  const Header header = read_header(in);
  TprFile file{.origin = header.origin};

  in.enter("the box");
  file.state.box = in.number_matrix();
  file.state.coupling.box_shape = in.number_matrix();
  file.state.coupling.box_velocity = in.number_matrix();
  in.skip(header.temperature_group_count, in.real_size());

  file.system = tpr::read_topology(in, header.atom_count);

  in.enter("the coordinates");
  file.state.positions = in.vectors(header.atom_count);
  if (header.has_velocities) file.state.velocities = in.vectors(header.atom_count);
  if (header.has_forces) in.skip(header.atom_count, 3 * in.real_size());

  file.params = tpr::read_settings(in, file.system);
  // Only XDR's padding may follow. More would mean that the file has fields that we do not know of.
  if (in.remaining() >= 4) in.fail(text("{} bytes follow its end", in.remaining()));
  file.state.step = file.params.first_step;
  if (file.params.deformation) file.params.deformation->first_box = file.state.box;
  file.unsupported = in.take_refusals();
  file.idle_options = in.take_idle_options();
  if (!file.params.free_energy) drop_b_state(file.system);

  try {
    if (file.unsupported.empty()) check_input(file.system, file.params, file.state);
  } catch (const Error& error) {
    throw Error(error.kind(), text("cannot run {}: {}", name, error.what()), error.hint());
  }
  return file;
}

void refuse_unsupported(const TprFile& tpr, const std::string& name) {
  if (tpr.unsupported.empty()) return;
  std::string message = text("{} asks for what octomd does not support:", name);
  for (const std::string& entry : tpr.unsupported) message += "\n  - " + entry;
  throw Error(ErrorKind::unsupported, message, "change these and run gmx grompp again, or use gmx mdrun for this run");
}

}  // namespace octomd
