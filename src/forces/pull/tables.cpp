#include "forces/pull/tables.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "model/expression.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

/// A step waits for the rounds of one chunk, and then for the sum over a group's chunks, so neither should be many.
int chunk_size_for(int atoms) {
  constexpr int quantum = 64, largest = 256, usual_count = 16;
  return std::min((atoms / (usual_count * quantum) + 1) * quantum, largest);
}

}  // namespace

static_assert(pull_transformation == static_cast<int>(PullCoordinate::Geometry::transformation));
static_assert(pull_external == static_cast<int>(PullCoordinate::Potential::external));

PullTables::PullTables(const System& system, const RunParams& params) {
  const PullParams& pull = *params.modules.find<PullParams>();
  std::vector<double> masses;
  system.for_each_atom([&](const Atom& atom, AtomId) {
    masses.push_back(at_initial_lambda(params, LambdaKind::mass, atom.a.mass, atom.b.mass));
  });
  while (groups.size() < pull.groups.size()) add_group(pull, masses);
  for (const PullCoordinate& coordinate : pull.coordinates) add_coordinate(coordinate, pull);
}

void PullTables::add_group(const PullParams& pull, const std::vector<double>& masses) {
  const int index = static_cast<int>(groups.size());
  const PullGroup& group = pull.groups[index];
  const int first = static_cast<int>(atoms.size()), size = static_cast<int>(group.atoms.size());
  double total = 0, inverse_mass = 0;
  for (int k = 0; k < size; ++k) total += group.weight(k) * masses[group.atoms[k]];
  for (int k = 0; k < size; ++k) {
    const double mass = masses[group.atoms[k]];
    // A lone virtual site has no mass, but is its own centre.
    const double share = size == 1 ? 1 : group.weight(k) * mass / total;
    if (mass > 0) inverse_mass += share * share / mass;
    atoms.push_back({group.atoms[k], static_cast<float>(share)});
  }
  const int first_chunk = static_cast<int>(group_chunks.size());
  const int chunk_size = chunk_size_for(size);
  for (int start = 0; start < size; start += chunk_size) {
    group_chunks.push_back({first + start, std::min<int>(size - start, chunk_size), index});
    if (pull.is_constrained(index)) constrained_chunks.push_back(group_chunks.back());
  }
  const int reference = size == 1                                   ? group.atoms[0]
                        : size == 0 || pull.follows_previous_centre ? -1
                                                                    : group.reference_atom;
  const std::array<bool, 3> axes = pull.axes_of(index);
  const int cosine_axis = !group.has_cosine_weights() ? -1 : axes[0] ? 0 : axes[1] ? 1 : 2;
  groups.push_back({first_chunk, static_cast<int>(group_chunks.size()) - first_chunk, reference, cosine_axis,
                    static_cast<float>(inverse_mass)});
}

void PullTables::add_coordinate(const PullCoordinate& coordinate, const PullParams& pull) {
  DevicePullCoordinate entry{.initial = coordinate.initial / coordinate.unit(),
                             .rate = coordinate.rate / coordinate.unit(),
                             .potential = static_cast<int>(coordinate.potential),
                             .geometry = static_cast<int>(coordinate.geometry),
                             .member_count = static_cast<int>(coordinate.groups.size()),
                             .first_cylinder_chunk = static_cast<int>(cylinder_chunks.size()),
                             .first_node = static_cast<int>(nodes.size()),
                             .k_a = static_cast<float>(coordinate.k_a),
                             .k_b = static_cast<float>(coordinate.k_b)};
  const double norm = length(coordinate.direction);
  for (int axis = 0; axis < 3; ++axis) {
    entry.axes[axis] = coordinate.axes[axis] ? 1 : 0;
    entry.origin[axis] = static_cast<float>(coordinate.origin[axis]);
    entry.direction[axis] = norm > 0 ? static_cast<float>(coordinate.direction[axis] / norm) : 0;
  }
  for (int member = 0; member < entry.member_count; ++member) {
    entry.groups[member] = coordinate.groups[member];
    const DevicePullGroup& group = groups[coordinate.groups[member]];
    for (int k = 0; k < group.chunk_count; ++k) {
      PullChunk chunk = group_chunks[group.first_chunk + k];
      chunk.owner = static_cast<int>(coordinates.size()) * pull_most_members + member;
      member_chunks.push_back(chunk);
      if (entry.geometry == pull_cylinder && member == 0) cylinder_chunks.push_back(chunk);
    }
  }
  entry.cylinder_chunk_count = static_cast<int>(cylinder_chunks.size()) - entry.first_cylinder_chunk;
  if (coordinate.is_transformation()) {
    const std::vector<FormulaNode> own = parse_expression(coordinate.expression, static_cast<int>(coordinates.size()));
    nodes.insert(nodes.end(), own.begin(), own.end());
    entry.node_count = static_cast<int>(own.size());
    if (!coordinates.empty()) entry.named_atom = coordinates.front().named_atom;
  } else {
    entry.named_atom = pull.groups[coordinate.groups[1]].atoms.front();
  }
  coordinates.push_back(entry);
}

std::vector<double> PullTables::first_centres(const PullParams& pull, const State& state) const {
  std::vector<Vec3> centres(pull.groups.size());
  for (const PullChunk& chunk : group_chunks) {
    const PullGroup& group = pull.groups[chunk.owner];
    const Vec3 anchor = widen(state.positions[group.has_reference_atom() ? group.reference_atom : group.atoms[0]]);
    for (const PullAtom& entry : std::span(atoms).subspan(chunk.first, chunk.count)) {
      const Vec3 image = anchor + nearest_image(state.box, widen(state.positions[entry.atom]) - anchor);
      centres[chunk.owner] += image * double{entry.share};
    }
  }
  const auto saved = state.modules.find(PullParams::centres_name);
  const bool is_saved = saved != state.modules.end() && saved->second.values.size() == 3 * centres.size();
  std::vector<double> values;
  for (std::size_t k = 0; k < 3 * centres.size(); ++k) {
    // GROMACS's checkpoints hold NaN for a group that follows no centre.
    const bool is_known = is_saved && !pull.groups[k / 3].atoms.empty() && std::isfinite(saved->second.values[k]);
    values.push_back(is_known ? saved->second.values[k] : centres[k / 3][static_cast<int>(k % 3)]);
  }
  return values;
}

}  // namespace octomd
