#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/routine.h"
#include "domain/domain.h"

namespace octomd {

/// A copy, on the device, of the buffers that a domain keeps.
class Snapshot {
 public:
  explicit Snapshot(const Domain& domain);

  /// These two are queued.
  void take() { copy(taking_, kept_, copies_); }
  void restore() const { copy(restoring_, copies_, kept_); }

  /// These two wait for the device. Bytes of other sizes than the buffers' are not written, and false is returned.
  std::vector<std::string> read() const;
  bool write(const std::vector<std::string>& buffers);

 private:
  using Memories = std::vector<std::shared_ptr<Memory>>;

  void copy(Routine& routine, const Memories& from, const Memories& to) const;

  Device* device_;
  Memories kept_, copies_;
  mutable Routine taking_, restoring_;
};

}  // namespace octomd
