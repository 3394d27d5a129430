#include "fusion/launch.hpp"

#include "fusion/backend.hpp"

namespace ingot::detail {
namespace {

thread_local void (*job_observer)(job&) = nullptr;

}  // namespace

void observe_jobs(void (*observer)(job& work)) { job_observer = observer; }

void launch::pin(const lowering& lowered) {
  lowered.count_uses();
  for (node* owner : lowered.sources()) {
    ++owner->pins;
    pinned_.push_back(owner);
  }
}

void launch::unpin(graph_lock& lock) {
  for (node* owner : pinned_) lock.unpin(*owner);
  pinned_.clear();
  graph_lock::notify();
}

void launch::run(queue& stream) {
  for (node* owner : pinned_) {
    if (owner->size > 0) use_for_read(*owner, stream);
  }
  work_.stream = &stream;
  work_.simplify_axes();
  report_launch(stream.where, traffic_of(work_), [&] { return describe(work_); });
  if (stream.where.is_gpu()) {
    load<fusion_backend>(module_id::fusion_cuda).launch(work_);
  } else {
    run_on_cpu(work_);
  }
  if (job_observer != nullptr) job_observer(work_);
}

}  // namespace ingot::detail
