#include "forces/distant_pairs/molecule_images.h"

#include <algorithm>
#include <span>
#include <vector>

#include "decomposition/share.h"
#include "domain/molecule_tours.h"

namespace octomd {
namespace {

class MoleculeImages final : public ForceTerm {
 public:
  MoleculeImages(Domain& domain, const System& system, const LongMolecules& molecules)
      : domain_(&domain), system_(&system), molecules_(&molecules) {
    follow_long_molecules();
  }

  void follow_long_molecules() override {
    std::vector<Int2> close, images;
    tours_.clear();
    tour_starts_ = {0};
    system_->for_each_molecule([&](const MoleculeType& type, AtomId first) {
      const LongMolecules::Type& own = molecules_->of(type);
      for (const MoleculePair& pair : own.close) {
        close.push_back({first + pair.first, pair.needs_cutoff ? first + pair.second : ~(first + pair.second)});
      }
      if (!own.distant.empty()) images.resize(domain_->atom_count());
      if (own.links.empty()) return;
      for (const auto& [atom, anchor] : own.links) {
        if (images[first + anchor].x == 0) images[first + anchor].x = first + anchor + 1;
        images[first + atom].x = images[first + anchor].x;
      }
      append_tour(tours_, own.links, static_cast<int>(type.atoms.size()), first);
      tour_starts_.push_back(static_cast<int>(tours_.size()));
    });
    Device& device = domain_->device();
    close_ = close.empty() ? Buffer<Int2>() : device.upload(close);
    if (!images.empty()) domain_->images = device.upload(images);
    if (domain_->peers.is_alone()) upload_tours(nullptr);
  }

  void take_share(Share& share) override { upload_tours(&share); }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override {
    const Domain& domain = *domain_;
    Device& device = domain.device();
    if (step.search && own_ranges_.size() > 0) find_images(plan, domain, own_tours_, own_ranges_, domain.images);
    // A reproducible run must find it at the same step, wherever its batches end.
    const bool watches = step.search || step.ends_batch || device.is_reproducible();
    if (const auto count = static_cast<int>(close_.size()); watches && count > 0) {
      Kernel& kernel = device.kernel({.file = "forces/distant_pairs/molecule_images.kernel",
                                      .name = "watch_close_pairs",
                                      .group_size = device.properties().group_size(128)});
      plan.launch_items(kernel, count, reads(close_), count, static_cast<float>(LongMolecules::close_share),
                        static_cast<float>(molecules_->cutoff()), reads(domain.positions), reads(domain.slot_of_atom),
                        reads(domain.box), adds_to(domain.status), step.offset);
    }
  }

 private:
  /// A rank follows each molecule that it has a part of.
  void upload_tours(Share* share) {
    std::vector<Int2> tours, ranges;
    const auto atom_of = [](const Int2& link) { return link.y < 0 ? link.x : link.y; };
    for (std::size_t k = 0; k + 1 < tour_starts_.size(); ++k) {
      const auto tour = std::span(tours_).subspan(tour_starts_[k], tour_starts_[k + 1] - tour_starts_[k]);
      if (share != nullptr) {
        if (std::ranges::none_of(tour, [&](const Int2& link) { return share->owns(atom_of(link)); })) continue;
        for (const Int2& link : tour) share->need(atom_of(link));
      }
      ranges.push_back({static_cast<int>(tours.size()), static_cast<int>(tours.size() + tour.size())});
      tours.insert(tours.end(), tour.begin(), tour.end());
    }
    own_tours_ = tours.empty() ? Buffer<Int2>() : domain_->device().upload(tours);
    own_ranges_ = tours.empty() ? Buffer<Int2>() : domain_->device().upload(ranges);
  }

  Domain* domain_;
  const System* system_;
  const LongMolecules* molecules_;
  std::vector<Int2> tours_;
  std::vector<int> tour_starts_;
  Buffer<Int2> own_tours_, own_ranges_, close_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_molecule_images(Domain& domain, const System& system, const LongMolecules& molecules) {
  return std::make_unique<MoleculeImages>(domain, system, molecules);
}

}  // namespace octomd
