#include <algorithm>

#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/sort.hpp"
#include "ingot/views.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/kernel/entries_combine.hpp"
#include "sparse/storage.hpp"

namespace ingot::detail::sparse {
namespace {

using ingot::sparse::format;

constexpr const char* operation = "asformat";

/// The CSR pattern of a matrix in another format.
struct reading {
  std::shared_ptr<const pattern> places;
  /// Each entry's position among the stored values, unless they are in order.
  std::optional<array> source;
};

void refuse_absurd_padding(const csr& a, format kind, double stored) {
  constexpr double always_allowed = 1 << 22;
  constexpr double per_entry = 32;
  if (stored <= std::max(always_allowed, per_entry * static_cast<double>(a.entries() + a.rows()))) return;
  fail<size_error>(operation, "the {} format would pad {} entries to {:.0f}; use csr{}", to_string(kind),
                   a.entries(), stored, kind == format::ell ? " or hybrid" : "");
}

std::int64_t choose_width(const csr& a, format kind, std::optional<std::int64_t> asked) {
  const auto length_at = [&](double fraction) {
    if (a.rows() == 0) return std::int64_t{0};
    const array lengths = row_lengths(a.offsets());
    const array found =
        fraction == 1 ? max(lengths) : quantile(lengths, fraction, {.method = quantile_method::higher});
    return found.item<std::int64_t>();
  };
  const std::int64_t least = kind == format::ell ? length_at(1) : 0;
  if (asked && *asked < least) fail<value_error>(operation, "width {} is below the {} needed", *asked, least);
  const std::int64_t width = asked ? *asked : kind == format::ell ? least : length_at(2.0 / 3);
  refuse_absurd_padding(a, kind, static_cast<double>(width) * static_cast<double>(std::max(a.rows(), 1L)));
  return width;
}

reading read_slots(const structure& form) {
  const slot_list& list = form.slots;
  const array later = offsets_from_rows(list.later_rows, form.rows);
  if (list.width == 0) return {make_pattern(form.rows, form.cols, later, list.columns), {}};
  const std::int64_t slots = list.width * form.rows;
  const array used =
      count_nonzero(reshape(list.columns(slice(slots)), {list.width, form.rows}) >= 0, {.axis = 0});
  const array offsets = eval(offsets_from_lengths(used, later.dtype()) + later);
  const array row = rows_from_offsets(offsets, form.entries);
  const array slot = arange(form.entries, int64, row.device()) - gathered(offsets, row);
  const array position =
      where(slot < list.width, slot * form.rows + row, slot + gathered(later, row) + (slots - list.width));
  const array source = stored_as(position, index_type_for(0, 0, list.columns.size()));
  return {make_pattern(form.rows, form.cols, offsets, gathered(list.columns, source)), source};
}

reading read_blocks(const structure& form) {
  const pattern& blocks = *form.places;
  const std::int64_t height = form.block[0];
  const std::int64_t width = form.block[1];
  const dtype index = index_type_for(form.rows, form.cols, form.entries);
  const array lengths = reshape(row_lengths(blocks.offsets).astype(index) * width, {blocks.rows, 1});
  const array offsets =
      offsets_from_lengths(reshape(broadcast_to(lengths, {blocks.rows, height}), {form.rows}), index);
  const array row = rows_from_offsets(offsets, form.entries);
  const array along = arange(form.entries, index, row.device()) - gathered(offsets, row);
  const array block = gathered(blocks.offsets, floor_divide(row, height)) + floor_divide(along, width);
  const array columns = gathered(blocks.columns, block).astype(index) * width + along % width;
  return {make_pattern(form.rows, form.cols, offsets, columns),
          eval((block * height + row % height) * width + along % width)};
}

}  // namespace

storage to_slots(const csr& a, format kind, std::int64_t width) {
  structure form{.kind = kind,
                 .rows = a.rows(),
                 .cols = a.cols(),
                 .entries = a.entries(),
                 .derived = std::make_shared<memo>()};
  if (width == 0) {
    form.slots = {0, a.columns(), entry_rows(*a.places)};
    return {form, a.values};
  }
  const array starts = row_starts(a.offsets()).astype(int64);
  const array ends = row_ends(a.offsets());
  const array source = starts + reshape(arange(width, int64, a.where()), {width, 1});
  const csr later = stretches(a, minimum(starts + width, ends), ends);
  const auto laid_out = [&](const array& all, int padding, const array& rest) {
    return eval(
        concat({reshape(where(source < ends, gathered(all, source), padding), {source.size()}), rest}));
  };
  form.slots = {width, laid_out(a.columns(), -1, later.columns()),
                stored_as(entry_rows(*later.places), a.columns().dtype())};
  return {form, laid_out(a.values, 0, later.values)};
}

storage to_blocks(const csr& a, const dims& block) {
  const std::int64_t height = block[0];
  const std::int64_t width = block[1];
  const array block_offsets = a.offsets()(slice({}, {}, height));
  const array unused = zeros({a.entries()}, float32, a.where());
  const auto blocks =
      tidied(operation, a.cols() / width, block_offsets, floor_divide(a.columns(), width), unused).places;
  const std::int64_t count = blocks->columns.size();
  refuse_absurd_padding(
      a, format::bsr, static_cast<double>(count) * static_cast<double>(height) * static_cast<double>(width));
  const array values = zeros({count * height * width}, a.type(), a.where());
  const array places = empty({a.entries()}, int64, a.where());
  with_index(*a.places, [&]<class Index>(Index) {
    const dtype index = a.offsets().dtype();
    step call("place in blocks", a.where());
    for_each_entry<Index>(
        call, a.offsets(), a.entries(),
        kernel::entrywise::place_in_block<Index>{
            call.read<Index>(a.columns()),
            read_rows<Index>(call, stored_as(blocks->offsets, index), stored_as(blocks->columns, index)),
            static_cast<Index>(height), static_cast<Index>(width), call.write<kernel::i64>(places)});
  });
  scatter(values, places, a.values);
  return {{format::bsr, a.rows(), a.cols(), values.size(), blocks, block, {}, std::make_shared<memo>()},
          values};
}

csr to_rows(const storage& a) {
  const auto plan = a.form.derived->get<reading>(
      [&] { return a.form.kind == format::bsr ? read_blocks(a.form) : read_slots(a.form); });
  return {plan->places, plan->source ? gathered(a.values, *plan->source) : a.values};
}

}  // namespace ingot::detail::sparse

namespace ingot::sparse {

using namespace detail::sparse;
using detail::fail;

matrix matrix::asformat(sparse::format kind, const format_options& options) const {
  const structure& form = access::of(*this).form;
  const bool has_slots = kind == format::ell || kind == format::hybrid;
  if (options.width && !has_slots)
    fail<value_error>(operation, "the {} format has no width", to_string(kind));
  if (!options.block.empty() && kind != format::bsr) {
    fail<value_error>(operation, "the {} format has no blocks", to_string(kind));
  }
  if (kind == form.kind && options.width.value_or(form.slots.width) == form.slots.width &&
      (options.block.empty() || options.block == form.block)) {
    return *this;
  }
  if (kind == format::csr) return matrix_of(csr_of(*this));
  if (kind == format::csc) return matrix_of_columns(transposed(csr_of(*this)));
  if (kind != format::coo) refuse_recording(operation);
  if (kind == format::bsr) {
    require_block(operation, shape(), options.block);
    return access::make(to_blocks(csr_of(*this), options.block));
  }
  const csr a = csr_of(*this);
  return access::make(to_slots(a, kind, has_slots ? choose_width(a, kind, options.width) : 0));
}

}  // namespace ingot::sparse
