#include "engine/pending_batch.h"

#include <algorithm>
#include <tuple>

namespace octomd {

namespace {

Status combine(const std::vector<Status>& of_ranks) {
  // On one step, a lack of room may be the cause of any other trouble.
  Status all = std::ranges::min(of_ranks, {}, [](const Status& status) {
    return std::tuple(status.trouble == trouble_none, status.step_offset, status.trouble == trouble_elsewhere,
                      !is_lack_of_room(status.trouble));
  });
  all.notes = {};
  for (const Status& status : of_ranks) {
    if (all.notes.turn.is_set == 0) all.notes.turn = status.notes.turn;
    all.notes.kinetic += status.notes.kinetic / static_cast<float>(of_ranks.size());
    all.notes.list_entries += status.notes.list_entries / static_cast<float>(of_ranks.size());
    for (Displacement Status::*list : {&Status::outer, &Status::inner}) {
      all.*list = {std::max((all.*list).distance, (status.*list).distance),
                   std::max((all.*list).reach, (status.*list).reach)};
    }
  }
  return all;
}

}  // namespace

PendingBatch::PendingBatch(const Domain& domain, BatchOutput output)
    : domain_(&domain), output_(std::move(output)), backup_(domain) {
  Device& device = domain.device();
  status_ = device.allocate_pinned(sizeof(Status));
  records_ = device.allocate_pinned(output_.records.memory()->bytes());
  boxes_ = device.allocate_pinned(output_.boxes.memory()->bytes());
  atoms_ = device.allocate_pinned(domain.frame.memory()->bytes());
}

void PendingBatch::launch(Batch batch, std::span<Executable* const> plans, int last_offset) {
  last_offset_ = last_offset;
  batch_ = std::move(batch);
  Device& device = domain_->device();
  backup_.take();
  for (Executable* plan : plans) plan->run();

  device.queue_read(*domain_->status.memory(), *status_, sizeof(Status));
  FrameFields fields;
  for (const Batch::Report& report : batch_.reports) fields = fields | report.fields;
  const auto rows = static_cast<std::size_t>(rows_before(batch_.end()));
  const std::size_t atom_fields = fields.forces ? 3 : fields.velocities ? 2 : 1;
  if (fields.any()) device.queue_read(*output_.boxes.memory(), *boxes_, rows * sizeof(DeviceBox));
  if (fields.energies) {
    device.queue_read(*output_.records.memory(), *records_, rows * domain_->ledger.size() * sizeof(double));
  }
  if (fields.has_atoms() && !batch_.reports.front().fields.on_device) {
    device.queue_read(*domain_->frame.memory(), *atoms_, atom_fields * domain_->owned_count() * sizeof(Vec3f));
  }
  for (const auto& [name, saved] : domain_->registry.saved()) {
    if (!fields.modules) break;
    const Memory& memory = *saved.buffer.memory();
    if (!modules_.contains(name)) modules_[name] = device.allocate_pinned(memory.bytes());
    device.queue_read(memory, *modules_[name], memory.bytes());
  }
  done_ = device.mark();
  if (batch_.is_trial()) backup_.restore();
}

Status PendingBatch::wait(bool is_last_queued) {
  if (is_last_queued) {
    done_->wait_closely();
  } else {
    done_->wait();
  }
  Status own = *status_->as<Status>();
  own.step_offset += last_offset_;
  own.notes.turn.step_offset += last_offset_;
  domain_->name_atoms(own);
  const Peers& peers = domain_->peers;
  if (std::ranges::any_of(batch_.reports, [](const Batch::Report& report) { return report.fields.energies; }))
    peers.add_up({records_->as<double>(), std::size_t{1} * rows_before(batch_.end()) * domain_->ledger.size()});
  return combine(peers.all_gather_one(own));
}

int PendingBatch::rows_before(std::int64_t step) const {
  return static_cast<int>(
      std::count_if(batch_.kinds.begin(), batch_.kinds.begin() + (step - batch_.first_step), BatchOutput::has_row));
}

Frame PendingBatch::frame(const Batch::Report& report) const {
  Frame frame{.place = report.place, .box = to_box(boxes_->as<DeviceBox>()[rows_before(report.place.step)])};
  for (const auto& [name, saved] : domain_->registry.saved()) {
    if (report.fields.modules)
      frame.modules[name].assign(modules_.at(name)->as<double>(),
                                 modules_.at(name)->as<double>() + saved.buffer.size());
  }
  if (report.fields.on_device) {
    Device& device = domain_->device();
    const std::shared_ptr<Memory> copy = device.allocate_bytes(domain_->frame.memory()->bytes());
    device.queue_copy(*domain_->frame.memory(), *copy, copy->bytes());
    device.finish();
    frame.on_device = {copy, reinterpret_cast<const Vec3f*>(copy->address())};
    return frame;
  }
  const std::size_t count = domain_->owned_count();
  const auto field = [&](int part) { return domain_->ownership.collect({atoms_->as<Vec3f>() + part * count, count}); };
  if (report.fields.positions) frame.positions = field(0);
  if (report.fields.velocities) frame.velocities = field(1);
  if (report.fields.forces) frame.forces = field(2);
  return frame;
}

Record PendingBatch::record(const Batch::Report& report) const {
  const auto size = static_cast<std::size_t>(domain_->ledger.size());
  return {records_->as<double>() + rows_before(report.place.step) * size, size};
}

}  // namespace octomd
