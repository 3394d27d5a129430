#include "core/usage.hpp"

#include <algorithm>
#include <mutex>

#include "core/immortal.hpp"

namespace ingot::detail {
namespace {

struct readers_mutex : std::mutex {};

}  // namespace

bool usage::includes(const queue& work) const {
  return writer_ == &work || std::find(readers_.begin(), readers_.end(), &work) != readers_.end();
}

void usage::add_reader(queue& work) {
  if (!work.where.is_gpu()) {
    if (queue* writer = writer_) order_after(work, *writer);
    writer_ = nullptr;
    return;
  }
  const std::lock_guard lock(immortal<readers_mutex>());
  if (includes(work)) return;
  if (queue* writer = writer_) order_after(work, *writer);
  readers_.push_back(&work);
}

void usage::wait_for_all(queue& work) {
  if (queue* writer = writer_) order_after(work, *writer);
  for (queue* reader : readers_) order_after(work, *reader);
  readers_.clear();
}

}  // namespace ingot::detail
