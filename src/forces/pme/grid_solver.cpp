#include "forces/pme/grid_solver.h"

#include <string>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"
#include "forces/pme/radices.h"

namespace octomd {
namespace {

int groups_for(int count, int size) { return (count + size - 1) / size; }
int round_up(int count, int size) { return groups_for(count, size) * size; }

int kept_ky(const MeshSpec& spec) { return spec.grid[1] / 2 + 1; }
int column_count(const MeshSpec& spec) { return groups_for(spec.grid[2], 2); }

/// The complex numbers of local memory that a batch needs.
int work_size(int length, int first_radix, int lines) {
  return first_radix * FFT_PART_PITCH(length, first_radix, lines);
}
int work_size(Radices radices, int lines) { return work_size(radices.length(), radices.first, lines); }

/// The local arrays of a kernel.
struct LocalSizes {
  int tables = 0, work = 0, exchange = 0;

  bool fits(const DeviceProperties& device) const {
    // A little is left for the scratch of emulated sub-groups.
    return tables * sizeof(Float4) + (work + exchange) * sizeof(Float2) + 512 <=
           static_cast<std::size_t>(device.local_bytes);
  }
};

LocalSizes plane_sizes(const MeshSpec& spec, int columns, bool whole) {
  const int ny = spec.grid[1];
  const int nz = spec.grid[2];
  return {.tables = whole ? ny + nz : ny,
          .work = std::max(work_size(choose_radices(ny), columns),
                           whole ? work_size(choose_radices(nz), kept_ky(spec)) : 0),
          .exchange = std::max(ny * (columns | 1), 2 * columns * (kept_ky(spec) | 1))};
}

LocalSizes line_sizes(const MeshSpec& spec, int lines) {
  return {.tables = spec.grid[2], .work = work_size(choose_radices(spec.grid[2]), lines)};
}

LocalSizes solve_sizes(const MeshSpec& spec, int lines) {
  const Radices x = choose_radices(spec.grid[0]);
  return {.tables = x.length() + green_pieces + lines,
          .work = work_size(x, lines) + work_size(x.length(), x.last, lines)};
}

/// The most lines, up to `preferred`, that a work-group has room for.
template <typename Sizes>
int lines_that_fit(const DeviceProperties& device, const MeshSpec& spec, int axis, int preferred, Sizes sizes) {
  for (int lines = preferred; lines > 0; lines /= 2) {
    if (sizes(lines).fits(device)) return lines;
  }
  throw Error(ErrorKind::device,
              text("a PME grid of {} points along {} does not fit the local memory of {}", spec.grid[axis], "xyz"[axis],
                   device.name),
              "use a larger fourierspacing with a higher pme-order");
}

/// Enough whole sub-groups for the butterflies of a pass, in as few equal rounds as a group of `most` allows.
int group_size_for(const DeviceProperties& device, int butterflies, int most) {
  const int rounds = groups_for(butterflies, device.group_size(most));
  return device.group_size(round_up(groups_for(butterflies, rounds), device.subgroup_width));
}

void set_radices(KernelOptions& options, const std::string& axis, Radices radices) {
  options.set("OPT_" + axis + "_FIRST", radices.first)
      .set("OPT_" + axis + "_MIDDLE", radices.middle)
      .set("OPT_" + axis + "_LAST", radices.last);
}

std::vector<Float4> joined(std::vector<Float4> first, const std::vector<Float4>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

KernelOptions cell_options(const MeshSpec& spec) {
  KernelOptions options;
  options.set("OPT_PERIODIC_Z", spec.periodic_z).set("OPT_Z_STRETCH", spec.z_stretch);
  return options;
}

GridSolver::Shape::Shape(const DeviceProperties& device, const MeshSpec& spec) {
  const auto [nx, ny, nz] = spec.grid;
  // Whole planes save two launches. But a few large ones leave most of the device idle.
  whole_planes =
      plane_sizes(spec, column_count(spec), true).fits(device) && (ny * nz <= 2048 || 4 * nx >= device.compute_units);
  solve_lines = lines_that_fit(device, spec, 0, nx <= 96 ? 16 : 8, [&](int lines) { return solve_sizes(spec, lines); });
  mode_row = whole_planes ? kept_ky(spec) : round_up(kept_ky(spec), 4);
  mode_plane = round_up(nz * mode_row, solve_lines);
}

GridLayout GridSolver::Shape::layout(const MeshSpec& spec) const {
  return {.points = spec.grid,
          .order = spec.order,
          .row = row_pitch(spec),
          .plane = spec.grid[1] * row_pitch(spec),
          .mode_plane = 2 * mode_plane,
          .column = 2 * solve_lines,
          .column_count = mode_plane / solve_lines,
          .stores_parts = 1};
}

GridSolver::GridSolver(Domain& domain, const MeshSpec& spec)
    : GridSolver(domain, spec, {domain.device().properties(), spec}) {}

GridSolver::GridSolver(Domain& domain, const MeshSpec& spec, Shape shape)
    : grid(domain, shape.layout(spec)), domain_(&domain), green_(spec.green), shape_(shape) {
  if (!shape.whole_planes) plan_lines(spec);
  plan_planes(spec);
  plan_solve(spec);
  plan_small_grid(spec);
}

void GridSolver::plan_planes(const MeshSpec& spec) {
  Device& device = domain_->device();
  const DeviceProperties& properties = device.properties();
  const bool whole = shape_.whole_planes;
  const int columns =
      whole ? column_count(spec)
            : lines_that_fit(properties, spec, 1, 8, [&](int count) { return plane_sizes(spec, count, false); });
  const Radices y = choose_radices(spec.grid[1]);
  const Radices z = choose_radices(spec.grid[2]);
  const LocalSizes sizes = plane_sizes(spec, columns, whole);
  const int butterflies = std::max(y.most_butterflies() * columns, whole ? z.most_butterflies() * kept_ky(spec) : 0);

  KernelSpec kernel{.file = "forces/pme/fft_planes.kernel",
                    .name = "planes_forward",
                    .group_size = group_size_for(properties, butterflies, 512)};
  set_radices(kernel.options, "Y", y);
  set_radices(kernel.options, "Z", z);
  kernel.options.set("OPT_WHOLE_PLANES", whole)
      .set("OPT_COLUMNS", columns)
      .set("OPT_ROW_PAIRS", row_pitch(spec) / 2)
      .set("OPT_MODE_ROW", shape_.mode_row)
      .set("OPT_MODE_PLANE", shape_.mode_plane)
      .set("SIZE_RADIX", std::max(y.largest(), z.largest()))
      .set("SIZE_MODES", sizes.tables)
      .set("SIZE_WORK", sizes.work)
      .set("SIZE_EXCHANGE", sizes.exchange);
  const int groups = grid.planes().size() * groups_for(column_count(spec), columns);
  planes_forward_ = {&device.kernel(kernel), groups};
  kernel.name = "planes_back";
  planes_back_ = {&device.kernel(kernel), groups};
  plane_modes_ = device.upload(joined(spec.modes(1), spec.modes(2)));
}

void GridSolver::plan_lines(const MeshSpec& spec) {
  Device& device = domain_->device();
  const int lines =
      lines_that_fit(device.properties(), spec, 2, 16, [&](int count) { return line_sizes(spec, count); });
  const Radices z = choose_radices(spec.grid[2]);
  const int line_count = grid.planes().size() * shape_.mode_row;
  KernelSpec kernel{.file = "forces/pme/fft_lines.kernel",
                    .name = "transform_lines",
                    .group_size = group_size_for(device.properties(), z.most_butterflies() * lines, 256)};
  set_radices(kernel.options, "Z", z);
  kernel.options.set("OPT_LINES", lines)
      .set("OPT_MODE_ROW", shape_.mode_row)
      .set("OPT_MODE_PLANE", shape_.mode_plane)
      .set("SIZE_RADIX", z.largest())
      .set("SIZE_MODES", z.length())
      .set("SIZE_WORK", line_sizes(spec, lines).work);
  lines_ = {&device.kernel(kernel), groups_for(line_count, lines)};
  z_modes_ = device.upload(spec.modes(2));
}

void GridSolver::plan_solve(const MeshSpec& spec) {
  Device& device = domain_->device();
  const DeviceProperties& properties = device.properties();
  const Radices x = choose_radices(spec.grid[0]);
  const LocalSizes sizes = solve_sizes(spec, shape_.solve_lines);
  KernelSpec kernel{
      .file = "forces/pme/solve.kernel",
      .name = "solve",
      .options = cell_options(spec),
      .group_size = group_size_for(properties, std::max(x.most_butterflies() * shape_.solve_lines, 128), 256)};
  set_radices(kernel.options, "X", x);
  kernel.options.set("OPT_COULOMB", spec.green.is_coulomb)
      .set("OPT_PERTURBED", spec.perturbed)
      .set("OPT_HIGHEST_WAVES", !spec.least_squares)
      .set("OPT_Z_POINTS", spec.grid[2])
      .set("OPT_LINES", shape_.solve_lines)
      .set("OPT_MODE_PLANE", grid.column_pitch() / 2)
      .set("SIZE_RADIX", x.largest())
      .set("SIZE_TABLES", sizes.tables)
      .set("SIZE_WORK", sizes.work);
  solve_ = {&device.kernel(kernel), grid.columns().size()};
  kernel.name = "solve_with_sums";
  kernel.group_size = properties.subgroup_kernel_size(kernel.group_size);
  solve_with_sums_ = {&device.kernel(kernel), solve_.groups};

  const std::vector<Float4> y_modes = spec.modes(1);
  const std::vector<Float4> z_modes = spec.modes(2);
  std::vector<Float4> lines(shape_.mode_plane);
  for (int kz = 0; kz < spec.grid[2]; ++kz) {
    for (int ky = 0; ky < kept_ky(spec); ++ky) {
      lines[kz * shape_.mode_row + ky] = {y_modes[ky].z, z_modes[kz].z, y_modes[ky].w * z_modes[kz].w,
                                          static_cast<float>(spec.copies_of_ky(ky))};
    }
  }
  line_table_ = device.upload(lines);
  solve_tables_ = device.upload(joined(spec.modes(0), spec.green.cubic_pieces()));
}

void GridSolver::plan_small_grid(const MeshSpec& spec) {
  constexpr int most_points = 64 * 64 * 64;
  Device& device = domain_->device();
  const DeviceProperties& properties = device.properties();
  const auto [nx, ny, nz] = spec.grid;
  const LocalSizes planes = plane_sizes(spec, column_count(spec), true), solve = solve_sizes(spec, shape_.solve_lines);
  const LocalSizes sizes{std::max(planes.tables, solve.tables), std::max(planes.work, solve.work), planes.exchange};
  const bool is_wanted =
      environment_integer("OCTOMD_SMALL_GRID", 0, 1).value_or(properties.is_gpu && !properties.has_graphs) == 1;
  const bool is_small = shape_.whole_planes && nx * ny * nz <= most_points && sizes.fits(properties);
  if (!is_wanted || !is_small || !properties.has_device_fence || grid.planes().size() < nx) return;
  KernelSpec kernel = planes_forward_.kernel->spec();
  kernel.file = "forces/pme/small_grid.kernel";
  kernel.name = "solve_small_grid";
  kernel.options.add(solve_.kernel->spec().options)
      .set("SIZE_RADIX",
           std::max({choose_radices(nx).largest(), choose_radices(ny).largest(), choose_radices(nz).largest()}))
      .set("SIZE_WORK", sizes.work);
  kernel.group_size = std::max(kernel.group_size, solve_.kernel->spec().group_size);
  small_grid_ = {&device.kernel(kernel), 2 * nx + solve_.groups};
  counters_ = device.allocate<int>(2);
}

void GridSolver::add_tasks(Plan& plan, Step step, const Pass& pass, double unit) {
  const GreenScales scales = green_.scales(pass.coupling, unit);
  if (small_grid_ && !step.virial && !step.energy) {
    plan.launch(*small_grid_->kernel, small_grid_->groups, solve_.groups, writes(grid.charges), writes(grid.by_planes),
                writes(grid.potential), reads(plane_modes_), reads(solve_tables_), reads(line_table_),
                reads(domain_->box), scales, pass.share_at(step), reads(domain_->controls), writes(counters_));
    return;
  }
  const int first_plane = grid.first_plane_in_slab();
  const auto transform_lines = [&] {
    if (!lines_) return;
    plan.launch(*lines_->kernel, lines_->groups, grid.planes().size() * shape_.mode_row, writes(grid.by_planes),
                reads(z_modes_));
  };
  const auto solve = [&](Launch launch, const auto&... sums) {
    plan.launch(*launch.kernel, launch.groups, grid.columns().first, writes(grid.by_columns), reads(solve_tables_),
                reads(line_table_), reads(domain_->box), scales, pass.share_at(step), reads(domain_->controls),
                sums...);
  };
  grid.collect_charges(plan);
  plan.launch(*planes_forward_.kernel, planes_forward_.groups, first_plane, reads(grid.charges), reads(plane_modes_),
              writes(grid.by_planes));
  transform_lines();
  grid.turn_to_columns(plan);
  if (step.virial || step.energy) {
    solve(solve_with_sums_, adds_to(domain_->ledger.sums()));
  } else {
    solve(solve_);
  }
  grid.turn_to_planes(plan);
  transform_lines();
  plan.launch(*planes_back_.kernel, planes_back_.groups, first_plane, reads(grid.by_planes), reads(plane_modes_),
              writes(grid.potential), writes(grid.charges));
  grid.return_potential(plan);
}

}  // namespace octomd
