#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/schedule.h"
#include "engine/snapshot.h"

namespace octomd {

/// Where a batch's plan leaves what the host wants: a row of each for every step with a virial or a frame.
struct BatchOutput {
  Buffer<double> records;
  Buffer<DeviceBox> boxes;

  static bool has_row(const StepKind& kind) { return kind.virial || kind.frame; }
};

/// Whether a batch with this trouble only has to be repeated with more room.
inline bool is_lack_of_room(int trouble) {
  return trouble == trouble_list_full || trouble == trouble_domain_full || trouble == trouble_left_region;
}

/// One batch on its way through the device: a copy of the state from before it, and host memory for its results.
class PendingBatch {
 public:
  PendingBatch(const Domain& domain, BatchOutput output);

  /// Queues the backup, the batch's plans and the copies of its results. A trial is undone right after those. The
  /// last plan starts `last_offset` steps into the batch.
  void launch(Batch batch, std::span<Executable* const> plans, int last_offset);

  /// Waits for the batch, on all ranks. The other results are valid if the status has no trouble.
  Status wait(bool is_last_queued);

  /// The domain's kept buffers as they were before the batch.
  Snapshot& backup() { return backup_; }

  const Batch& batch() const { return batch_; }

  /// The frame of one of the batch's reports, without time and energies, and the record that those come from.
  /// All ranks ask for it, and the first gets the atoms.
  Frame frame(const Batch::Report& report) const;
  Record record(const Batch::Report& report) const;

 private:
  int rows_before(std::int64_t step) const;

  const Domain* domain_;
  BatchOutput output_;
  Batch batch_;
  int last_offset_ = 0;
  Snapshot backup_;
  std::unique_ptr<PinnedMemory> status_, records_, boxes_, atoms_;
  std::map<std::string, std::unique_ptr<PinnedMemory>> modules_;
  std::unique_ptr<Event> done_;
};

}  // namespace octomd
