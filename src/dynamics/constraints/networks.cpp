#include "dynamics/constraints/networks.h"

#include <algorithm>
#include <span>

namespace octomd {
namespace {

// Beyond this many links, one work-group takes longer than a launch for each stage of LINCS.
constexpr int largest_whole_network = 4096;
// Single precision cannot tell a smaller relative error in a length.
constexpr double tightest_shake_tolerance = 5e-7;

/// The links at each atom. Nodes are in the order in which the links name them, so those of a network are together.
class Graph {
 public:
  Graph(std::span<const Constraint> links, const std::vector<float>& weights)
      : links_(links), node_of_atom_(weights.size(), -1) {
    for (int end = 0; end < 2 * std::ssize(links_); ++end) {
      const AtomId atom = atom_at(end);
      if (node_of_atom_[atom] < 0) {
        node_of_atom_[atom] = static_cast<int>(nodes.size());
        nodes.push_back({atom, weights[atom], 0, 0});
      }
      ++nodes[node_of_atom_[atom]].ends_end;
    }
    int total = 0;
    for (Node& node : nodes) {
      const int degree = node.ends_end;
      node.ends_begin = node.ends_end = total;
      total += degree;
    }
    ends.resize(total);
    for (int end = 0; end < total; ++end) ends[nodes[node_of_atom_[atom_at(end)]].ends_end++] = end;
  }

  AtomId atom_at(int end) const { return end % 2 == 1 ? links_[end / 2].second : links_[end / 2].first; }
  const Node& node_at(int end) const { return nodes[node_of_atom_[atom_at(end)]]; }
  /// The ends that meet `end` at its atom, itself included.
  std::span<const int> meeting(int end) const {
    return {ends.begin() + node_at(end).ends_begin, ends.begin() + node_at(end).ends_end};
  }
  /// Whether a link joins the far atoms of two ends that meet.
  bool is_triangle(int end, int other) const {
    return std::ranges::any_of(meeting(end ^ 1), [&](int third) { return atom_at(third ^ 1) == atom_at(other ^ 1); });
  }
  /// The first node of the network that starts with this link.
  int first_node(int link) const {
    return link < std::ssize(links_) ? node_of_atom_[links_[link].first] : static_cast<int>(nodes.size());
  }

  std::vector<Node> nodes;
  std::vector<int> ends;

 private:
  std::span<const Constraint> links_;
  std::vector<int> node_of_atom_;
};

void add_couplings(const Graph& graph, int index, double reduced_mass, bool triangles, std::vector<Coupling>& all) {
  for (const int end : {2 * index, 2 * index + 1}) {
    for (const int other : graph.meeting(end)) {
      if (other == end || graph.is_triangle(end, other) != triangles) continue;
      const double sign = end % 2 == other % 2 ? -1 : 1;
      all.push_back({other / 2, static_cast<float>(sign * reduced_mass * graph.node_at(end).weight)});
    }
  }
}

// The lowest colour that no earlier link at either atom has.
int free_colour(std::span<const Coupling> couplings, const std::vector<Link>& earlier) {
  for (int colour = 0;; ++colour) {
    const auto has_it = [&](Coupling other) {
      return other.link < std::ssize(earlier) && earlier[other.link].colour == colour;
    };
    if (std::ranges::none_of(couplings, has_it)) return colour;
  }
}

std::vector<Link> make_links(const ConstraintPartition& partition, const Graph& graph,
                             std::vector<Coupling>& couplings) {
  std::vector<Link> links;
  for (const auto& [first, second, length, length_a, length_b] : partition.links) {
    const int index = static_cast<int>(links.size());
    const double reduced_mass =
        1 / (static_cast<double>(graph.node_at(2 * index).weight) + graph.node_at(2 * index + 1).weight);
    Link link{first,
              second,
              static_cast<float>(length),
              static_cast<float>(reduced_mass),
              static_cast<float>(length_a),
              static_cast<float>(length_b - length_a)};
    link.couplings_begin = static_cast<int>(couplings.size());
    add_couplings(graph, index, reduced_mass, true, couplings);
    link.triangles_end = static_cast<int>(couplings.size());
    add_couplings(graph, index, reduced_mass, false, couplings);
    link.couplings_end = static_cast<int>(couplings.size());
    link.colour = free_colour(std::span(couplings).subspan(link.couplings_begin), links);
    links.push_back(link);
  }
  return links;
}

std::vector<NetworkBlock> whole_blocks(const std::vector<int>& network_ends, const Graph& graph, int size) {
  std::vector<NetworkBlock> blocks;
  int begin = 0;
  for (const int end : network_ends) {
    if (blocks.empty() || end - blocks.back().links_begin > size) blocks.push_back({begin, 0, graph.first_node(begin)});
    blocks.back().links_end = end;
    blocks.back().nodes_end = graph.first_node(end);
    begin = end;
  }
  return blocks;
}

std::vector<NetworkBlock> even_blocks(int links, int nodes, int size) {
  std::vector<NetworkBlock> blocks;
  for (int begin = 0; begin < std::max(links, nodes); begin += size) {
    blocks.push_back({begin, std::min(begin + size, links), begin, std::min(begin + size, nodes)});
  }
  return blocks;
}

int largest_network(const std::vector<int>& network_ends) {
  int largest = 0;
  for (int begin = 0; const int end : network_ends) largest = std::max(largest, end - std::exchange(begin, end));
  return largest;
}

}  // namespace

Networks::Networks(Domain& domain, const ConstraintPartition& partition, const ConstraintParams& params,
                   Buffer<int> tags)
    : domain_(&domain), params_(params), tags_(std::move(tags)) {
  if (partition.links.empty()) return;
  const Graph graph(partition.links, partition.weights);
  std::vector<Coupling> couplings;
  const std::vector<Link> links = make_links(partition, graph, couplings);
  int most_couplings = 1;
  for (const Link& link : links) {
    most_couplings = std::max(most_couplings, link.couplings_end - link.couplings_begin);
    colours_ = std::max(colours_, link.colour + 1);
    has_triangles_ = has_triangles_ || link.triangles_end > link.couplings_begin;
  }

  Device& device = domain_->device();
  const int largest = largest_network(partition.network_ends);
  blocks_are_whole_ = params_.shake || largest <= largest_whole_network;
  const int block_size = !blocks_are_whole_ || largest <= 128 ? 128 : largest <= 256 ? 256 : 1024;
  group_size_ = device.properties().subgroup_kernel_size(block_size);
  const bool holds_links = std::max(largest, block_size) <= group_size_ && most_couplings <= most_held_couplings;
  held_couplings_ = holds_links ? most_couplings : 0;
  blocks_ = device.upload(blocks_are_whole_ ? whole_blocks(partition.network_ends, graph, block_size)
                                            : even_blocks(static_cast<int>(links.size()),
                                                          static_cast<int>(graph.nodes.size()), block_size));
  links_ = device.upload(links);
  couplings_ = device.upload(couplings);
  nodes_ = device.upload(graph.nodes);
  ends_ = device.upload(graph.ends);
  solved_ = device.allocate<Float4>(domain.owned_count());
  axes_ = device.allocate<Float4>(links.size());
  multipliers_ = device.allocate<float>(links.size());
  terms_ = device.allocate<float>(2 * links.size());
}

void Networks::solve(Plan& plan, const Buffer<Float4>& vectors, const ConstraintJob& job,
                     const Buffer<Status>& status) const {
  if (empty()) return;
  const Domain& domain = *domain_;
  const std::string name = params_.shake ? "shake" : "lincs";
  Kernel& kernel = domain.device().kernel(
      {.file = "dynamics/constraints/" + name + ".kernel",
       .name = name,
       .options = params_.shake ? KernelOptions() : KernelOptions().set("OPT_HELD_COUPLINGS", held_couplings_),
       .group_size = group_size_});
  const auto launch = [&](const auto&... own_arguments) {
    plan.launch(kernel, static_cast<int>(blocks_.size()), reads(blocks_), job, reads(links_), reads(nodes_),
                reads(domain.slot_of_place), reads(domain.positions), writes(vectors), writes(solved_), writes(axes_),
                writes(multipliers_), adds_to(status), reads(domain.box), reads(tags_),
                writes(used_if(job.move_atoms != 0, domain.positions)),
                writes(used_if(job.velocity_rate != 0, domain.velocities)), ledger_for(domain, job), own_arguments...);
  };
  if (params_.shake) {
    launch(colours_, static_cast<float>(std::max(params_.shake_tolerance, tightest_shake_tolerance)));
    return;
  }

  const int round_stages = 2 + params_.lincs_order * (has_triangles_ ? 2 : 1);
  const int stages = round_stages * (job.project != 0 ? 1 : 1 + params_.lincs_iterations);
  const auto launch_stages = [&](int first, int end, int finish) {
    launch(reads(couplings_), reads(ends_), writes(terms_), static_cast<int>(links_.size()), params_.lincs_order,
           round_stages, first, end, finish);
  };
  if (blocks_are_whole_) {
    launch_stages(0, stages, 1);
  } else {
    for (int stage = 0; stage < stages; ++stage) launch_stages(stage, stage + 1, 0);
    launch_stages(stages, stages, 1);
  }
}

}  // namespace octomd
