#include "fft/cache.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <tuple>

#include "core/caches.hpp"
#include "core/fail.hpp"
#include "core/immortal.hpp"
#include "core/recorder.hpp"
#include "fft/lengths.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/fft.hpp"

namespace ingot::detail::fourier {
namespace {

using handle = std::shared_ptr<const resource>;

struct key {
  /// A table_id, or -1 for a library's plan.
  int kind;
  dtype type;
  /// A GPU's index, or -1.
  int where;
  table_parameters parameters;

  friend bool operator<(const key& a, const key& b) {
    return std::tie(a.kind, a.type, a.where, a.parameters) < std::tie(b.kind, b.type, b.where, b.parameters);
  }
};

/// It keeps the resources used last, and knows of those that an explicit plan or a running call still holds.
class resource_cache {
 public:
  handle find(const key& wanted) {
    recent_list dropped;
    const std::lock_guard lock(mutex_);
    const auto known = known_.find(wanted);
    handle found = known != known_.end() ? known->second.alive.lock() : nullptr;
    if (found) keep(known->second, found, dropped);
    return found;
  }

  /// Another thread may have made the same meanwhile, and then that one is returned.
  handle add(const key& name, const handle& made) {
    recent_list dropped;
    const std::lock_guard lock(mutex_);
    ++totals_.misses;
    if (known_.size() > 2 * recent_.size() + 64)
      std::erase_if(known_, [](const auto& known) { return known.second.alive.expired(); });
    entry& known = known_[name];
    handle found = known.alive.lock();
    if (!found) known.alive = found = made;
    keep(known, found, dropped);
    return found;
  }

  void clear() {
    recent_list dropped;
    const std::lock_guard lock(mutex_);
    shrink_to(0, dropped);
  }

  void set_limit(std::int64_t bytes) {
    recent_list dropped;
    const std::lock_guard lock(mutex_);
    totals_.limit_bytes = bytes;
    shrink_to(bytes, dropped);
  }

  fft::plan_cache_statistics statistics() {
    const std::lock_guard lock(mutex_);
    totals_.entries = std::ssize(recent_);
    return totals_;
  }

 private:
  struct entry;
  /// The latest first. Those dropped from it are destroyed after the lock is released, since that may wait.
  using recent_list = std::list<std::pair<entry*, handle>>;
  struct entry {
    std::weak_ptr<const resource> alive;
    std::optional<recent_list::iterator> kept;
  };

  void keep(entry& known, const handle& used, recent_list& dropped) {
    if (known.kept) return recent_.splice(recent_.begin(), recent_, *known.kept);
    if (used->bytes > totals_.limit_bytes) return;
    known.kept = recent_.emplace(recent_.begin(), &known, used);
    totals_.bytes += used->bytes;
    shrink_to(totals_.limit_bytes, dropped);
  }

  void shrink_to(std::int64_t bytes, recent_list& dropped) {
    while (totals_.bytes > bytes) {
      totals_.bytes -= recent_.back().second->bytes;
      recent_.back().first->kept.reset();
      dropped.splice(dropped.end(), recent_, std::prev(recent_.end()));
    }
  }

  std::mutex mutex_;
  std::map<key, entry> known_;
  recent_list recent_;
  fft::plan_cache_statistics totals_{.limit_bytes =
                                         std::min(std::int64_t{2} << 30, properties(cpu).memory_bytes / 16)};
};

resource_cache& cache() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    const auto clear = [] { immortal<resource_cache>().clear(); };
    on_clear_caches(clear);
    on_out_of_memory(clear);
  });
  return immortal<resource_cache>();
}

thread_local ledger* open_ledger = nullptr;

template <class Make>
handle obtain(const key& name, const Make& make) {
  handle found = cache().find(name);
  if (!found) {
    // What it takes to make a resource is no part of a recording, or of a plan.
    const recorder::scope paused(nullptr);
    const ledger apart;
    found = cache().add(name, make());
  }
  if (recorder* recording = recorder::active()) recording->kept.push_back(found);
  if (open_ledger != nullptr && std::ranges::count(open_ledger->resources, found) == 0)
    open_ledger->resources.push_back(found);
  return found;
}

int index_of(device where) { return where.is_gpu() ? where.index() : -1; }

/// Neither library tells. Both keep a table of roots, and for a large prime factor a chirp and its spectrum;
/// cuFFT also loads kernels for each plan.
std::int64_t estimated_bytes(const library_batch& batch, device where) {
  const std::int64_t value_bytes = std::int64_t{2} * itemsize(batch.precision);
  const std::int64_t values = is_awkward(batch.length) ? 5 * batch.length : batch.length;
  return values * value_bytes + (where.is_gpu() ? 4 << 20 : 16 << 10);
}

struct table : resource {
  array values;
};

}  // namespace

std::shared_ptr<const library_plan> library_plan_for(const library_batch& batch, device where) {
  const auto& [what, precision, length, count, in, out] = batch;
  const table_parameters parameters{
      static_cast<int>(what), length, count, in.step, in.distance, out.step, out.distance};
  return std::static_pointer_cast<const library_plan>(
      obtain({-1, precision, index_of(where), parameters}, [&] {
        auto plan = load<fft_backend>(where.is_gpu() ? module_id::fft_cuda : module_id::fft_cpu)
                        .make_plan(batch, where);
        plan->bytes = estimated_bytes(batch, where);
        return plan;
      }));
}

array cached_table(table_id id, const table_parameters& parameters, dtype type, device where,
                   const std::function<array()>& make) {
  const handle found = obtain({static_cast<int>(id), type, index_of(where), parameters}, [&] {
    auto made = std::make_shared<table>();
    made->values = eval(make());
    made->bytes = sizeof(node) + made->values.size() * itemsize(type);
    return made;
  });
  return static_cast<const table&>(*found).values;
}

array scratch(const dims& shape, dtype type, device where) {
  array result = empty(shape, type, where);
  if (open_ledger != nullptr) open_ledger->scratch_bytes += size_class(result.size() * itemsize(type));
  return result;
}

void in_turns(std::int64_t count, const std::function<void(std::int64_t)>& work) {
  std::int64_t unnoted = 0;
  std::int64_t& noted = open_ledger != nullptr ? open_ledger->scratch_bytes : unnoted;
  const std::int64_t before = noted;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t most = std::exchange(noted, before);
    work(i);
    noted = std::max(noted, most);
  }
}

ledger::ledger() : outer_(std::exchange(open_ledger, this)) {}
ledger::~ledger() { open_ledger = outer_; }

}  // namespace ingot::detail::fourier

namespace ingot::fft {

plan_cache_statistics plan_cache_stats() { return detail::fourier::cache().statistics(); }

void set_plan_cache_limit(std::int64_t bytes) {
  if (bytes < 0) detail::fail<value_error>("set_plan_cache_limit", "the limit is {} bytes", bytes);
  detail::fourier::cache().set_limit(bytes);
}

}  // namespace ingot::fft
