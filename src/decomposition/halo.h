#pragma once

#include <vector>

#include "decomposition/mailbox.h"
#include "domain/domain.h"

namespace octomd {

/// For each rank, some atoms.
using AtomsByRank = std::vector<std::vector<AtomId>>;

/// Brings the positions of other ranks' atoms here, and takes the forces on them back. It must not outlive its Domain.
class Halo {
 public:
  explicit Halo(Domain& domain);

  /// The atoms for and from each rank, in an order that both sides share. Earlier plans are then void.
  void set_atoms(const AtomsByRank& exports, const AtomsByRank& imports);
  /// Follows any change of the slots.
  void find_slots();

  void send_positions(Plan& plan);
  void receive_positions(Plan& plan);

  /// Sending clears the imported atoms' forces, and receiving adds to the owned atoms'.
  void send_forces(Plan& plan, const Buffer<Float4>& forces);
  void receive_forces(Plan& plan, const Buffer<Float4>& forces);

 private:
  struct Side {
    int count = 0;
    Buffer<int> atoms, slots;
  };

  Kernel& kernel(const char* name) const;
  Mailbox& mailbox_for(const Buffer<Float4>& forces);

  Domain* domain_;
  Side exports_, imports_;
  Mailbox positions_, forces_, slow_forces_;
};

}  // namespace octomd
