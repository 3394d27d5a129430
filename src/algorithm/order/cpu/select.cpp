#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "algorithm/order/bracket.hpp"
#include "algorithm/order/cpu/backend.hpp"
#include "algorithm/order/cpu/sample.hpp"
#include "algorithm/order/scratch.hpp"
#include "core/fail.hpp"
#include "core/trace.hpp"

// A sorted sample brackets the rank, and one pass keeps the few elements inside the bracket.
namespace ingot::detail::order {
namespace {

/// Shorter rows are sorted.
constexpr i64 shortest_sampled = 1024;

i64 sample_size_for(i64 length) { return std::clamp<i64>(length / 64, 128, 8192); }

template <class Item>
struct bounds {
  Item low = 0;
  Item high = ~Item{0};
};

template <class Item>
struct filtered {
  std::vector<Item> inside;
  /// Elements in the bounds, which need not be stored if the bounds are equal.
  i64 count = 0;
  i64 below = 0;
  bool has_nan = false;
};

/// Bit i is set if keys[i] is in the bounds, for 64 keys.
template <class Key>
u64 inside_mask(const Key* keys, bounds<Key> range) {
  u8 flags[64];
  for (int i = 0; i < 64; ++i) flags[i] = keys[i] - range.low <= range.high - range.low;
  u64 mask = 0;
  for (int i = 0; i < 64; i += 8) {
    u64 eight = 0;
    std::memcpy(&eight, flags + i, sizeof eight);
    mask |= (eight * 0x0102040810204080) >> 56 << i;
  }
  return mask;
}

template <class Item, class Key>
filtered<Item> filter_part(const key_reader<Key>& reader, interval part, bounds<Item> range) {
  filtered<Item> result;
  const bounds<Key> key_range{key_of<Key>(range.low), key_of<Key>(range.high)};
  Key keys[key_block];
  Item kept[key_block];
  for_each_block(part, [&](interval block) {
    const auto size = static_cast<int>(block.size());
    if (reader.encode(block, keys) && reader.count_ties(block).nans > 0) result.has_nan = true;
    std::fill(keys + size, keys + divide_up(size, 64) * 64, 0);
    const int count = vectorised([&, first = block.first, size, range, key_range] {
      Key below = 0;
      for (int i = 0; i < size; ++i) below += keys[i] < key_range.low;
      result.below += below;
      int next = 0;
      for (int start = 0; start < size; start += 64) {
        u64 mask = inside_mask(keys + start, key_range) & (~u64{0} >> std::max(0, start + 64 - size));
        for (; mask != 0; mask &= mask - 1) {
          const int at = start + std::countr_zero(mask);
          kept[next] = make_item<Item>(keys[at], first + at);
          next += kept[next] <= range.high;
        }
      }
      return next;
    });
    result.count += count;
    if (range.low == range.high && sizeof(Item) == sizeof(Key)) return;
    result.inside.insert(result.inside.end(), kept, kept + count);
  });
  return result;
}

template <class Item, class Key>
filtered<Item> filter(const key_reader<Key>& reader, i64 length, bounds<Item> range, bool threaded) {
  const int threads = threaded ? threads_for(length) : 1;
  if (threads == 1) return filter_part(reader, {0, length}, range);
  std::vector<filtered<Item>> parts(threads);
  for_each_task(threads, threads,
                [&](int task) { parts[task] = filter_part(reader, share_of(length, task, threads), range); });
  filtered<Item> all;
  std::size_t stored = 0;
  for (const filtered<Item>& part : parts) stored += part.inside.size();
  all.inside.reserve(stored);
  for (const filtered<Item>& part : parts) {
    all.inside.insert(all.inside.end(), part.inside.begin(), part.inside.end());
    all.count += part.count;
    all.below += part.below;
    all.has_nan |= part.has_nan;
  }
  return all;
}

/// Filters the row to a range that holds both ranks, and everything before them if Item is tagged.
template <class Item, class Key>
std::pair<filtered<Item>, bounds<Item>> filter_around(const key_reader<Key>& reader, i64 length, i64 rank,
                                                      i64 next_rank, bool threaded) {
  const std::vector<Item> sample = sorted_sample<Item>(reader, length, sample_size_for(length));
  const sample_range bracket = bracket_of(rank, length, std::ssize(sample));
  bounds<Item> range;
  if (bracket.first >= 0 && sizeof(Item) == sizeof(Key)) range.low = sample[bracket.first];
  if (bracket.last < std::ssize(sample)) range.high = sample[bracket.last];
  filtered<Item> found = filter(reader, length, range, threaded);
  if (rank >= found.below && next_rank < found.below + found.count) return {std::move(found), range};
  return {filter(reader, length, bounds<Item>{}, threaded), {}};
}

template <class Key>
std::array<Key, 2> select_keys(const key_reader<Key>& reader, i64 length, i64 rank, i64 next_rank,
                               bool threaded) {
  auto [found, range] = filter_around<Key>(reader, length, rank, next_rank, threaded);
  if (found.has_nan) return {~Key{0}, ~Key{0}};
  if (range.low == range.high) return {range.low, range.low};
  rank -= found.below;
  next_rank -= found.below;
  if (found.count >= shortest_sampled && found.count <= length / 2) {
    const row_set rest{found.inside.data(), 1, found.count, {}, sizeof(Key)};
    return select_keys(key_reader<Key>(rest, 0), found.count, rank, next_rank, threaded);
  }
  sort_items(found.inside.data(), 1, found.count);
  return {found.inside[rank], found.inside[next_rank]};
}

/// Calls body(reader, row, threaded) for each row.
template <class Body>
void read_each_row(const row_set& rows, const char* what, Body body) {
  report_launch(cpu, {rows.count * rows.length * rows.width, 0},
                [&] { return fmt::format("{} of {} rows of {}", what, rows.count, rows.length); });
  for_each_row(rows, [&](i64 row, bool threaded) {
    if (needs_long_keys(rows)) return body(key_reader<u64>(rows, row), row, threaded);
    body(key_reader<u32>(rows, row), row, threaded);
  });
}

}  // namespace

bool cpu_order::selects_faster(std::int64_t length, std::int64_t kept) const {
  return length >= shortest_sampled && kept <= length / 8;
}

void cpu_order::select(queue& /*stream*/, const select_call& call) {
  read_each_row(call.rows, "selection", [&](const auto& reader, i64 row, bool threaded) {
    const auto keys = select_keys(reader, call.rows.length, call.rank, call.next_rank, threaded);
    reader.decode(keys.data(), 2, element_at(call.found, 2 * row, call.rows.width));
  });
}

void cpu_order::head(queue& /*stream*/, const head_call& call) {
  read_each_row(call.rows, "top k", [&]<class Key>(const key_reader<Key>& reader, i64 row, bool threaded) {
    const i64 last = call.count - 1;
    auto items = filter_around<tagged<Key>>(reader, call.rows.length, last, last, threaded).first.inside;
    sort_items(items.data(), 1, std::ssize(items));
    gather<Key>(items.data(), call.count, reader.data(), call.rows.width,
                element_at(call.values, row * call.count, call.rows.width));
    for (i64 i = 0; i < call.count; ++i) call.positions[row * call.count + i] = position_of<Key>(items[i]);
  });
}

}  // namespace ingot::detail::order
