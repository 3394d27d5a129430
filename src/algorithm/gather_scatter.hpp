#pragma once

#include <optional>
#include <string_view>

#include "algorithm/kernel/lookup.hpp"
#include "ingot/indexing.hpp"

// Indexing in one form. The indexed array has shape (outer, length, inner), what is read or written has shape
// (outer, entries, inner), and the indices, int32 or int64, broadcast to that. None of them is empty.
namespace ingot::detail::algorithm {

/// Indices of any integer type as int32 or int64, so that they mean the same in this mode.
array index_array(std::string_view operation, const array& indices, std::int64_t length, index_mode mode);
/// Throws index_error, naming the first, if an index is outside an axis of this length. Waits for the device.
void check_range(std::string_view operation, const array& indices, std::int64_t length);

/// An index out of range reads position 0, and raises the flag `failed` if that is given.
array gather_lines(const array& source, const array& indices, index_mode mode,
                   std::int32_t* failed = nullptr);

/// For each position that the indices name, the last entry that names it. The rest is unspecified.
struct last_entries {
  /// Makes room for them, and no more.
  last_entries(const array& indices, std::int64_t length);
  /// With `repeats_only`, positions that are named once get a mark and no entry.
  last_entries(const array& indices, std::int64_t length, index_mode mode, bool repeats_only);

  array entries;
  std::optional<array> marks;
};

/// Whether last_entries, which has room for the whole axis, would be far larger than the job.
bool is_sparse_in(const array& indices, std::int64_t length);
/// For each of such indices, the last entry that names the same position. It sorts them.
array last_entries_by_sorting(const array& indices, std::int64_t length, index_mode mode);

/// Lets each entry write, or only the winners. The target shares no memory with the rest.
void scatter_lines(const array& target, const array& indices, const array& values, index_mode mode,
                   const last_entries* winners = nullptr);
/// The same, as if the entries wrote one after another.
void scatter_lines_in_order(const array& target, const array& indices, const array& values, index_mode mode);

/// A write whose cost would be its launches and waits. It is one kernel, which checks the indices first.
struct short_write {
  /// Raised, with nothing written, if an index is out of range.
  std::int32_t* failed;

  static bool suits(const array& target, std::int64_t values);
  void scatter(const array& target, const array& indices, const array& values, index_mode mode,
               bool in_order) const;
};

void accumulate_lines(const array& target, const array& indices, const array& values, index_mode mode,
                      bool deterministic, const short_write* in_turn = nullptr);

kernel::algorithm::view3 view_of(const void* first, const array& x);

template <class Index>
kernel::algorithm::lookup<Index> lookup_of(const void* first, const array& indices, std::int64_t length,
                                           std::int64_t inner, index_mode mode) {
  using kernel::algorithm::divisor;
  return {view_of(first, indices), divisor::of(indices.shape(1)), divisor::of(inner), length,
          static_cast<kernel::algorithm::outside>(mode)};
}

/// Calls function(Index()) with the indices' own type.
template <class Function>
void with_index(const array& indices, Function function) {
  indices.dtype() == int32 ? function(kernel::i32()) : function(kernel::i64());
}

}  // namespace ingot::detail::algorithm
