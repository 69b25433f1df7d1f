#include "forces/pme/error_model.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/units.h"
#include "forces/pme/mesh_spec.h"

namespace octomd {
namespace {

using std::numbers::pi;

/// Integrals over wave vectors take shells this far apart, in units of 1/cutoff, and these directions on a half shell.
constexpr double shell_width = 0.25;
constexpr int shell_count = 400;
constexpr int direction_count = 64;

double wave_number(int shell, double cutoff) { return (shell + 0.5) * shell_width / cutoff; }

/// The structure factor of the charges, S(k) = <|sum of q exp(ikr)|^2> / sum of q^2.
using StructureFactor = double (*)(double k2);

/// A fit to water and solvated proteins, whose charges screen each other from 0.25 nm up.
double polar_liquid(double k2) {
  const double x = k2 / (27 * 27);
  return std::min(1.0, 4e-5 * k2 + x * x * x);
}
double random_charges(double /*k2*/) { return 1; }

const std::vector<Vec3>& directions() {
  static const std::vector<Vec3> spiral = [] {
    std::vector<Vec3> points;
    for (int i = 0; i < direction_count; ++i) {
      const double z = (i + 0.5) / direction_count;
      const double angle = 2 * pi * std::numbers::phi * i;
      points.push_back({std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z});
    }
    return points;
  }();
  return spiral;
}

constexpr std::array alias_shifts{-2, -1, 1, 2};
/// Real grids have no frequency close to 1/2, where the gain of an odd order is infinite.
constexpr double highest_frequency = 0.48;
constexpr int frequency_steps = 240;

/// What the window does to a wave along one axis.
struct Aliasing {
  double gain = 1;
  std::array<double, alias_shifts.size()> amplitudes{};  ///< Relative to the wave's own.
};

/// A mesh as waves see it.
struct Lattice {
  Matrix3 steps;    ///< From one grid point to the next along each axis, over 2 pi.
  Matrix3 periods;  ///< Waves that differ by these look alike on the grid.
  bool least_squares = false;
  /// For evenly spaced frequencies from 0 to `highest_frequency`.
  std::vector<Aliasing> aliasing;

  Aliasing aliasing_at(double frequency) const {
    const double place = std::min(std::abs(frequency) / highest_frequency, 1.0) * frequency_steps;
    Aliasing found = aliasing[std::lround(place)];
    if (frequency < 0) std::ranges::reverse(found.amplitudes);
    return found;
  }
};

Lattice make_lattice(const Box& box, std::array<int, 3> grid, Window window, bool least_squares) {
  Lattice lattice{.least_squares = least_squares};
  for (int step = 0; step <= frequency_steps; ++step) {
    const double frequency = highest_frequency * step / frequency_steps;
    Aliasing& aliasing = lattice.aliasing.emplace_back(Aliasing{window.gain(frequency, least_squares)});
    std::ranges::transform(alias_shifts, aliasing.amplitudes.begin(),
                           [&](int shift) { return window.response(frequency + shift) / window.response(frequency); });
  }
  for (int axis = 0; axis < 3; ++axis) {
    lattice.steps[axis] = box[axis] / (2 * pi * grid[axis]);
    lattice.periods[axis] = cross(box[(axis + 1) % 3], box[(axis + 2) % 3]) * (2 * pi * grid[axis] / volume(box));
  }
  return lattice;
}

/// What the mesh gets wrong of one wave, per unit of its Green's function.
struct WaveError {
  double noise = 0;  ///< The squared force from other atoms.
  Matrix3 ripple{};  ///< For each axis, the amplitude of the force that follows an atom's place in its grid cell.
};

WaveError missing_wave(double k2, StructureFactor structure) { return {.noise = k2 * structure(k2)}; }

WaveError wave_error(const Lattice& lattice, Vec3 k, StructureFactor structure) {
  const double k2 = dot(k, k);
  const Vec3 frequency = {dot(k, lattice.steps[0]), dot(k, lattice.steps[1]), dot(k, lattice.steps[2])};
  if (std::max({std::abs(frequency.x), std::abs(frequency.y), std::abs(frequency.z)}) >= 0.5) {
    return missing_wave(k2, structure);
  }
  WaveError error;
  double gain = 1;
  double gathered = 0;  // Aliases that the force picks up.
  double spread = 0;    // Aliases that the charges leave on the grid.
  for (int axis = 0; axis < 3; ++axis) {
    const Aliasing aliasing = lattice.aliasing_at(frequency[axis]);
    gain *= aliasing.gain;
    for (std::size_t n = 0; n < alias_shifts.size(); ++n) {
      const int shift = alias_shifts[n];
      const double amplitude = aliasing.amplitudes[n];
      const Vec3 alias = k + lattice.periods[axis] * shift;
      const double alias_structure = structure(dot(alias, alias));
      gathered += amplitude * amplitude * dot(alias, alias);
      spread += amplitude * amplitude * alias_structure;
      if (std::abs(shift) == 1)
        error.ripple[axis] += (alias * structure(k2) - k * alias_structure) * (amplitude * shift / 2);
    }
  }
  error.noise = (gain - 1) * (gain - 1) * k2 * structure(k2) +
                gain * gain * (gathered * structure(k2) + spread * (k2 + gathered));
  for (Vec3& ripple : error.ripple) ripple *= gain;
  return error;
}

WaveError mean_wave_error(const Lattice& lattice, double k, StructureFactor structure) {
  WaveError mean;
  for (const Vec3 direction : directions()) {
    const WaveError wave = wave_error(lattice, direction * k, structure);
    mean.noise += wave.noise / direction_count;
    for (int axis = 0; axis < 3; ++axis) mean.ripple[axis] += wave.ripple[axis] / direction_count;
  }
  return mean;
}

double inner_product(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(std::vector<double>& to, const std::vector<double>& from, double factor) {
  for (std::size_t i = 0; i < from.size(); ++i) to[i] += factor * from[i];
}

/// A linear map from a splitting's spectrum to a vector whose length is the error.
class ErrorMap {
 public:
  ErrorMap(const Lattice& lattice, double cutoff, StructureFactor structure, double pair_scale, double self_scale) {
    const double width = shell_width / cutoff;
    for (int shell = 0; shell < shell_count; ++shell) {
      const double k = wave_number(shell, cutoff);
      const bool is_left_out = lattice.least_squares && k * cutoff >= polynomial_reach;
      const WaveError mean = is_left_out ? missing_wave(k * k, structure) : mean_wave_error(lattice, k, structure);
      // The Green's function is 4 pi / k^2 times the spectrum, and a shell holds 4 pi k^2 dk / (2 pi)^3 waves.
      noise_.push_back(std::sqrt(pair_scale * 8 * width / (k * k) * mean.noise));
      for (int i = 0; i < 9; ++i) {
        ripples_[i].push_back(std::sqrt(2 * self_scale) * 2 / pi * width * mean.ripple[i / 3][i % 3]);
      }
    }
  }

  std::vector<double> operator()(const std::vector<double>& spectrum) const {
    std::vector<double> parts(shell_count);
    for (int shell = 0; shell < shell_count; ++shell) parts[shell] = noise_[shell] * spectrum[shell];
    for (const auto& ripple : ripples_) parts.push_back(inner_product(ripple, spectrum));
    return parts;
  }

 private:
  std::vector<double> noise_;
  std::array<std::vector<double>, 9> ripples_;
};

std::vector<double> sampled_spectrum(const Splitting& splitting) {
  std::vector<double> spectrum(shell_count);
  for (int shell = 0; shell < shell_count; ++shell) {
    spectrum[shell] = smooth_spectrum(splitting, wave_number(shell, splitting.cutoff));
  }
  return spectrum;
}

/// A polynomial, with the errors that it makes in a liquid and among random charges. All three are linear in it.
struct Trial {
  std::vector<double> coefficients, liquid, random;

  void add(const Trial& other, double factor) {
    add_multiple(coefficients, other.coefficients, factor);
    add_multiple(liquid, other.liquid, factor);
    add_multiple(random, other.random, factor);
  }

  /// Takes away the multiple of `other` that leaves the least error. Random charges err five times as much as a
  /// liquid, and a small share of them keeps the result good for what is not one.
  void reduce_by(const Trial& other) {
    const auto overlap = [&](const Trial& a) {
      return inner_product(a.liquid, other.liquid) + 0.01 * inner_product(a.random, other.random);
    };
    add(other, -overlap(*this) / overlap(other));
  }
};

}  // namespace

ErrorModel::ErrorModel(const System& system, const RunParams& params, const Box& box) : box_(box) {
  double squares = 0;
  double fourth_powers = 0;
  system.for_each_atom([&](const Atom& atom, AtomId) {
    const double square = atom.a.charge * atom.a.charge;
    squares += square;
    fourth_powers += square * square;
  });
  const double per_atom = std::pow(units::coulomb / params.nonbonded.epsilon_r, 2) / system.atom_count();
  pair_scale_ = per_atom * squares * squares / volume(box);
  self_scale_ = per_atom * fourth_powers;
  for (int n = 0; n < max_terms; ++n) {
    Splitting power{.polynomial = std::vector<double>(n + 1)};
    power.polynomial[n] = 1;
    power_spectra_[n] = sampled_spectrum(power);
  }
}

double ErrorModel::force_error(const MeshSettings& settings) const {
  const Splitting& splitting = settings.splitting;
  const double cutoff = splitting.cutoff;
  const ErrorMap map(make_lattice(box_, settings.grid, {settings.order, settings.taper}, !splitting.is_gaussian()),
                     cutoff, polar_liquid, pair_scale_, self_scale_);
  const std::vector<double> parts = map(sampled_spectrum(splitting));
  // The pairs beyond the cut-off, after Kolafa and Perram, Mol. Simul. 9, 351. A liquid screens half of that.
  const double tail =
      splitting.is_gaussian() ? 2 * pair_scale_ / cutoff * std::exp(-2 * std::pow(splitting.beta * cutoff, 2)) : 0;
  return std::sqrt(inner_product(parts, parts) + tail);
}

std::vector<ErrorModel::Fit> ErrorModel::best_polynomials(double cutoff, std::array<int, 3> grid, int order) const {
  double taper = 0;
  for (int axis = 0; axis < 3; ++axis) taper += std::pow(length(box_[axis]) / grid[axis] / cutoff, 2) / 3;
  const Lattice lattice = make_lattice(box_, grid, {order, taper}, true);
  const ErrorMap in_liquid(lattice, cutoff, polar_liquid, pair_scale_, self_scale_);
  const ErrorMap among_random(lattice, cutoff, random_charges, pair_scale_, self_scale_);
  // t^2n (1 - t^2), scaled to unit integral. Any blend of these makes both energy and force vanish at the cut-off.
  const auto admissible = [&](int n) {
    const double scale = (2 * n + 1) * (2 * n + 3) / 2.0;
    std::vector<double> coefficients(max_terms);
    coefficients[n] = scale;
    coefficients[n + 1] = -scale;
    std::vector<double> spectrum(shell_count);
    for (const int power : {n, n + 1}) add_multiple(spectrum, power_spectra_[power], coefficients[power]);
    return Trial{coefficients, in_liquid(spectrum), among_random(spectrum)};
  };

  // Least squares by Gram-Schmidt, which passes through the best polynomial of each degree.
  Trial best = admissible(0);
  std::vector<Trial> changes;
  std::vector<Fit> fits;
  for (int terms = min_terms; terms <= max_terms; ++terms) {
    Trial change = admissible(terms - 2);
    change.add(best, -1);
    for (const Trial& earlier : changes) change.reduce_by(earlier);
    best.reduce_by(change);
    changes.push_back(change);
    const Splitting splitting{.cutoff = cutoff,
                              .polynomial = {best.coefficients.begin(), best.coefficients.begin() + terms}};
    fits.push_back({{splitting, grid, order, taper}, std::sqrt(inner_product(best.liquid, best.liquid))});
  }
  return fits;
}

}  // namespace octomd
