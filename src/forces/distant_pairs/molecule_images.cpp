#include "forces/distant_pairs/molecule_images.h"

#include <algorithm>
#include <vector>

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
    const Ownership& ownership = domain_->ownership;
    std::vector<Int2> close, images, tours, ranges;
    system_->for_each_molecule([&](const MoleculeType& type, AtomId first) {
      const LongMolecules::Type& own = molecules_->of(type);
      for (const MoleculePair& pair : own.close) {
        if (!ownership.owns(first + pair.first)) continue;
        domain_->need(first + pair.second);
        close.push_back({first + pair.first, pair.needs_cutoff ? first + pair.second : ~(first + pair.second)});
      }
      if (!own.distant.empty()) images.resize(domain_->atom_count());
      // A rank follows each molecule that it has a part of.
      const auto size = static_cast<int>(type.atoms.size());
      const auto part = std::ranges::lower_bound(ownership.atoms(), first);
      if (own.links.empty() || part == ownership.atoms().end() || *part >= first + size) return;
      for (const auto& [atom, anchor] : own.links) {
        if (images[first + anchor].x == 0) images[first + anchor].x = first + anchor + 1;
        images[first + atom].x = images[first + anchor].x;
        for (const int linked : {atom, anchor}) domain_->need(first + linked);
      }
      const auto start = static_cast<int>(tours.size());
      append_tour(tours, own.links, size, first);
      ranges.push_back({start, static_cast<int>(tours.size())});
    });
    Device& device = domain_->device();
    close_ = device.upload_if_any(close);
    tours_ = device.upload_if_any(tours);
    ranges_ = device.upload_if_any(ranges);
    if (!images.empty()) domain_->images = device.upload(images);
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override {
    const Domain& domain = *domain_;
    Device& device = domain.device();
    if (step.search) find_images(plan, domain, tours_, ranges_, domain.slot_of_atom, domain.images);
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
  Domain* domain_;
  const System* system_;
  const LongMolecules* molecules_;
  Buffer<Int2> tours_, ranges_, close_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_molecule_images(Domain& domain, const System& system, const LongMolecules& molecules) {
  return std::make_unique<MoleculeImages>(domain, system, molecules);
}

}  // namespace octomd
