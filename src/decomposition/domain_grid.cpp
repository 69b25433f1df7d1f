#include "decomposition/domain_grid.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "decomposition/region.h"

namespace octomd {
namespace {

/// A thinner domain would be right too, but its halo would be several times its size.
constexpr double least_width_in_cutoffs = 0.5;

DomainCounts most_domains(const CutProblem& problem) {
  const Vec3 thicknesses = thicknesses_of(problem.box);
  DomainCounts most;
  for (int axis = 0; axis < 3; ++axis) {
    most[axis] = static_cast<int>(std::clamp(thicknesses[axis] / (least_width_in_cutoffs * problem.cutoff), 1.0, 1e3));
  }
  if (!problem.periodic_z) most[2] = 1;
  return most;
}

bool fits(DomainCounts counts, DomainCounts most) { return std::ranges::equal(counts, most, std::less_equal{}); }

/// In volumes of a domain. A volume of mesh takes about as many bytes as one of atoms.
double traffic(const CutProblem& problem, DomainCounts counts) {
  const Vec3 thicknesses = thicknesses_of(problem.box);
  double with_halo = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (counts[axis] > 1) with_halo *= 1 + problem.cutoff * counts[axis] / thicknesses[axis];
  }
  // The transforms work on slabs along the first vector, so only domains of that shape keep their charges.
  return with_halo - 1 + (problem.has_mesh ? 1 - 1.0 / (counts[1] * counts[2]) : 0);
}

std::optional<DomainCounts> cheapest_counts(const CutProblem& problem, int ranks) {
  const DomainCounts most = most_domains(problem);
  std::optional<DomainCounts> best;
  for (int x = std::min(ranks, most[0]); x > 0; --x) {
    for (int y = std::min(ranks / x, most[1]); y > 0; --y) {
      const DomainCounts counts{x, y, ranks / (x * y)};
      if (ranks % (x * y) != 0 || !fits(counts, most)) continue;
      if (!best || traffic(problem, counts) < traffic(problem, *best)) best = counts;
    }
  }
  return best;
}

double wrapped(double fraction) { return fraction - std::floor(fraction); }

int piece_at(const std::vector<double>& borders, double fraction) {
  const auto inner = borders.begin() + 1;
  return static_cast<int>(std::upper_bound(inner, borders.end() - 1, wrapped(fraction)) - inner);
}

}  // namespace

DomainCounts choose_domain_counts(const CutProblem& problem, int ranks, DomainCounts asked) {
  const DomainCounts most = most_domains(problem);
  const std::string limit =
      text("a domain must be half a cut-off wide, so it has room for {} x {} x {} of them", most[0], most[1], most[2]);
  if (asked != DomainCounts{}) {
    const std::string flag = text("-dd {} {} {}", asked[0], asked[1], asked[2]);
    if (std::ranges::min(asked) < 1 || 1.0 * asked[0] * asked[1] * asked[2] != ranks) {
      throw Error(ErrorKind::usage, text("{} does not make one domain for each of the {} ranks", flag, ranks));
    }
    if (!fits(asked, most)) throw Error(ErrorKind::usage, text("the box is too small for {}: {}", flag, limit));
    return asked;
  }
  if (const auto counts = cheapest_counts(problem, ranks)) return *counts;
  int fewer = ranks - 1;
  while (!cheapest_counts(problem, fewer)) --fewer;
  throw Error(ErrorKind::usage, text("the box is too small for {} ranks: {}", ranks, limit),
              text("{} rank{} would do", fewer, fewer == 1 ? "" : "s"));
}

DomainGrid::DomainGrid(DomainCounts counts, std::vector<Vec3> points) : counts_(counts) {
  for (Vec3& point : points) point = {wrapped(point.x), wrapped(point.y), wrapped(point.z)};
  for (int axis = 0, parents = 1; axis < 3; parents *= counts[axis++]) borders_[axis].resize(parents);
  cut_evenly(0, 0, points);
}

void DomainGrid::cut_evenly(int axis, int parent, std::span<Vec3> points) {
  // It keeps the borders apart where the points coincide.
  constexpr double evenness = 0.001;
  const int count = counts_[axis];
  const auto start_of = [&](int piece) { return points.size() * piece / count; };
  std::ranges::sort(points, {}, [axis](Vec3 point) { return point[axis]; });
  std::vector<double>& borders = borders_[axis][parent];
  borders = {0};
  for (int piece = 1; piece < count; ++piece) {
    const double even = static_cast<double>(piece) / count;
    borders.push_back(points.empty() ? even : std::lerp(points[start_of(piece)][axis], even, evenness));
  }
  borders.push_back(1);
  for (int piece = 0; axis < 2 && piece < count; ++piece) {
    cut_evenly(axis + 1, parent * count + piece,
               points.subspan(start_of(piece), start_of(piece + 1) - start_of(piece)));
  }
}

int DomainGrid::rank_at(Vec3 point) const {
  int piece = 0;
  for (int axis = 0; axis < 3; ++axis) piece = piece * counts_[axis] + piece_at(borders_[axis][piece], point[axis]);
  return piece;
}

std::array<int, 3> DomainGrid::place_of(int rank) const {
  return {rank / (counts_[1] * counts_[2]), rank / counts_[2] % counts_[1], rank % counts_[2]};
}

Vec3 DomainGrid::centre(int rank) const {
  const std::array<int, 3> place = place_of(rank);
  Vec3 centre;
  for (int axis = 0, parent = 0; axis < 3; parent = parent * counts_[axis] + place[axis], ++axis) {
    centre[axis] = std::midpoint(borders_[axis][parent][place[axis]], borders_[axis][parent][place[axis] + 1]);
  }
  return centre;
}

bool DomainGrid::hosts(int rank, int other) const {
  const std::array<int, 3> here = place_of(rank);
  const std::array<int, 3> there = place_of(other);
  for (int axis = 0; axis < 3; ++axis) {
    const int ahead = (there[axis] - here[axis] + counts_[axis]) % counts_[axis];
    if (ahead != 0 && 2 * ahead != counts_[axis]) return 2 * ahead < counts_[axis];
  }
  // The other is as far ahead as behind. As on a chessboard, the colour decides, and it changes from axis to axis.
  const int axis = static_cast<int>(std::ranges::mismatch(here, there).in1 - here.begin());
  const auto colour = [&](std::array<int, 3> place) { return (place[0] + place[1] + place[2] + axis) % 2; };
  return colour(here) != colour(there) ? colour(here) == 0 : rank < other;
}

void DomainGrid::balance(std::span<const double> loads) {
  // Timings are noisy, and the load is not evenly spread within a domain.
  constexpr double eagerness = 0.5;
  std::size_t ranks_in_piece = loads.size();
  for (int axis = 0; axis < 3; ++axis) {
    const int count = counts_[axis];
    ranks_in_piece /= count;
    auto load = loads.begin();
    for (std::vector<double>& borders : borders_[axis]) {
      std::vector<double> load_below{0};
      for (int piece = 0; piece < count; ++piece, load += static_cast<std::ptrdiff_t>(ranks_in_piece)) {
        load_below.push_back(
            std::accumulate(load, load + static_cast<std::ptrdiff_t>(ranks_in_piece), load_below.back()));
      }
      if (!(load_below.back() > 0)) continue;
      const std::vector<double> old = borders;
      for (int border = 1, piece = 0; border < count; ++border) {
        const double wanted = load_below.back() * border / count;
        while (load_below[piece + 1] < wanted) ++piece;
        const double way = (wanted - load_below[piece]) / (load_below[piece + 1] - load_below[piece]);
        borders[border] = std::lerp(old[border], std::lerp(old[piece], old[piece + 1], way), eagerness);
      }
    }
  }
}

}  // namespace octomd
