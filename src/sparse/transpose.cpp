#include <optional>

#include "core/recorder.hpp"
#include "ingot/creation.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "sparse/entries.hpp"
#include "sparse/kernel/entries_mirror.hpp"
#include "sparse/storage.hpp"

namespace ingot::detail::sparse {
namespace {

using namespace kernel::entrywise;
using ingot::sparse::symmetries;
using kernel::u32;

struct transposition {
  /// Null if it is the same pattern, which must not own itself.
  std::shared_ptr<const pattern> places;
  /// The old position of each entry.
  array source;
};

struct kept_transpose {
  csr value;
};

/// The position of each entry's mirror image, if all have one. It gives up at the first that has none.
std::optional<array> mirrors_of(const pattern& a) {
  array mirrors = empty_like(a.columns);
  const array missing = zeros({}, uint32, mirrors.device());
  with_index(a, [&]<class Index>(Index) {
    step call("find mirrors", mirrors.device());
    const find_mirror<Index> body{
        read_rows<Index>(call, a.offsets, a.columns), call.write<Index>(mirrors), {call.write<u32>(missing)}};
    for_each_entry<Index>(call, a.offsets, mirrors.size(), body, body.missing);
  });
  if (missing.item<bool>()) return {};
  return mirrors;
}

transposition plan_transpose(const pattern& a) {
  // Looking for symmetry waits for the device, which a recording cannot.
  if (a.rows == a.cols && recorder::active() == nullptr) {
    if (const auto mirrors = mirrors_of(a)) return {nullptr, *mirrors};
  }
  const grouping by_column = group_by(a.columns, a.cols, entry_rows(a));
  return {make_pattern(a.cols, a.rows, by_column.offsets, by_column.moved), by_column.order};
}

symmetries find_symmetries(const csr& a) {
  refuse_if_recording("symmetry", "it waits for the device");
  const array found = zeros({int{broken_kinds}}, uint32, a.where());
  with_index_and_value(a.offsets().dtype(), a.type(), [&]<class Index, class T>(Index, T) {
    step call("symmetry", a.where());
    const compare_with_mirror<Index, T> body{
        read_rows<Index>(call, a.offsets(), a.columns()), call.read<T>(a.values), {call.write<u32>(found)}};
    for_each_entry<Index>(call, a.offsets(), a.entries(), body, body.found);
  });
  const std::vector<u32> broken = found.to_vector<u32>();
  return {broken[pattern_broken] == 0, broken[symmetric_broken] == 0, broken[hermitian_broken] == 0,
          broken[skew_broken] == 0};
}

}  // namespace

csr transposed(const csr& a) {
  const auto make = [&] {
    const auto plan = a.places->derived.get<transposition>([&] { return plan_transpose(*a.places); });
    return kept_transpose{{plan->places ? plan->places : a.places, gathered(a.values, plan->source)}};
  };
  return a.derived->get<kept_transpose>(make)->value;
}

}  // namespace ingot::detail::sparse

namespace ingot::sparse {

symmetries symmetry(const matrix& a) {
  using namespace detail::sparse;
  if (a.rows() != a.cols()) return {};
  const csr lines = lines_of(a);
  return *lines.derived->get<symmetries>([&] { return find_symmetries(lines); });
}

}  // namespace ingot::sparse
