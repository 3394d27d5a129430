#include "algorithm/compaction.hpp"

#include "algorithm/arguments.hpp"
#include "algorithm/kernel/compact.hpp"
#include "ingot/creation.hpp"
#include "ingot/scan.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::algorithm {

using namespace kernel::algorithm;
using kernel::i64;
using kernel::loop_of;
using kernel::u32;

compaction::compaction(const char* operation, const array& mask) : operation_(operation), size_(mask.size()) {
  const device where = mask.device();
  const std::int64_t stretches = divide_up(size_, stretch_length);
  bits_ = empty({stretches * stretch_words}, uint32, where);
  step call("count flags", where);
  const bool* flags = call.read<bool>(packed(mask, boolean));
  if (where.is_gpu() && reinterpret_cast<std::uintptr_t>(flags) % 16 != 0)
    flags = call.read<bool>(mask.copy());
  const pack_flags packing{flags, size_, call.write<u32>(bits_)};
  // The last count is left out of an exclusive scan, and its place gets the total.
  const array counts = empty({stretches + 1}, int64, where);
  const count_stretch counting{packing.bits, stretches, call.write<i64>(counts)};
  if (stretches <= 48) {
    offsets_ = empty_like(counts);
    call.in_turn(nullptr, loop_of(bits_.size(), packing), loop_of(counts.size(), counting),
                 loop_of(counts.size(), count_before{counting.counts, call.write<i64>(offsets_)}));
    return;
  }
  call.for_each(bits_.size(), packing, default_grain / 4);
  call.for_each(counts.size(), counting, default_grain / 4);
  offsets_ = cumulative_sum(counts, {.exclusive = true});
}

std::int64_t compaction::wait_for_count() const {
  refuse_if_recording(operation_, "it waits for the size of its result");
  return count().item<std::int64_t>();
}

array compaction::move(const array* x, std::int64_t outputs) const {
  array result = empty({outputs}, x != nullptr ? x->dtype() : int64, bits_.device());
  if (outputs == 0) return result;
  with_width(itemsize(result.dtype()), [&]<int Bytes>() {
    using Word = word<Bytes>;
    step call("compact", result.device());
    const std::int64_t stretches = offsets_.size() - 1;
    const i64* offsets = call.read<i64>(offsets_);
    const compact<Word> body{x != nullptr ? call.read<Word>(packed(*x, x->dtype())) : nullptr,
                             call.write<Word>(result),
                             call.read<u32>(bits_),
                             offsets,
                             outputs == size_ ? offsets + stretches : nullptr,
                             size_};
    call.for_each(call.on_gpu() ? 32 * stretches : stretches, body, default_grain / stretch_length);
  });
  return result;
}

}  // namespace ingot::detail::algorithm
