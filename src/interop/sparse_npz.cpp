#include <algorithm>

#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/indexing.hpp"
#include "ingot/interop/sparse_sharing.hpp"
#include "ingot/npz.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sets.hpp"
#include "ingot/sort.hpp"
#include "ingot/sparse/build.hpp"
#include "ingot/views.hpp"
#include "io/npz.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"

// SciPy's layout: the members `format`, `shape` and `data`, and the format's index arrays.
namespace ingot::sparse {

using namespace detail::sparse;
using detail::fail;
using detail::npz_reader;
using detail::stored_as;

namespace {

constexpr const char* loading = "sparse::load_npz";
constexpr const char* saving = "sparse::save_npz";

/// The most that a member which holds a name or a shape may take.
constexpr std::int64_t most_small_bytes = 4096;

array load_small(const npz_reader& file, const std::string& name, detail::strings text) {
  if (file.bytes_of(name) > most_small_bytes) fail<file_error>(file.source(), "'{}' is too large", name);
  return file.load(name, cpu, text);
}

std::string format_of(const npz_reader& file) {
  if (!file.contains("format")) {
    fail<file_error>(file.source(), "not a sparse matrix: the archive has no member 'format'");
  }
  const array letters = load_small(file, "format", detail::strings::as_letters);
  const auto codes = letters.to_vector<std::uint32_t>();
  for (const std::string_view known : {"csr", "csc", "coo", "bsr", "dia"}) {
    if (std::ranges::equal(codes, known, {}, {}, [](char c) { return std::uint32_t(c); }))
      return std::string(known);
  }
  fail<file_error>(file.source(), "the format is not one of csr, csc, coo, bsr and dia");
}

dims shape_of(const npz_reader& file) {
  const array lengths = load_small(file, "shape", detail::strings::refused);
  if (lengths.shape() != dims{2} || !is_integer(lengths.dtype())) {
    fail<file_error>(file.source(), "'shape' is {} of {}, but a matrix needs two integers", lengths.shape(),
                     lengths.dtype());
  }
  return lengths.to_vector<std::int64_t>();
}

/// SciPy allows spare room after the last entry.
compressed_arrays load_compressed(const npz_reader& file, const array& values) {
  compressed_arrays parts{file.load("indptr", cpu), file.load("indices", cpu), values};
  if (parts.offsets.ndim() != 1 || parts.offsets.size() == 0 || !is_integer(parts.offsets.dtype()) ||
      parts.indices.ndim() != 1 || values.ndim() == 0) {
    return parts;  // for the builder to refuse
  }
  const auto used = parts.offsets(-1).item<std::int64_t>();
  if (used < 0 || used >= parts.indices.size() || parts.indices.size() != values.shape(0)) return parts;
  return {parts.offsets, parts.indices(slice(used)), values(slice(used))};
}

matrix load_coordinates(const npz_reader& file, const dims& shape, const array& values) {
  if (!file.contains("coords")) return from_coo(shape, file.load("row", cpu), file.load("col", cpu), values);
  const array both = file.load("coords", cpu);
  require_indices("coo", both, {2, values.size()}, cpu, "coordinates");
  return from_coo(shape, both(0), both(1), values);
}

/// values(k, j) is at row j - offsets(k) and column j. As in SciPy's tocsr(), zeros are left out.
matrix from_diagonals(const dims& shape, const array& offsets, const array& values) {
  if (values.ndim() != 2) fail<shape_error>("dia", "the values need two axes, not shape {}", values.shape());
  require_indices("dia", offsets, {values.shape(0)}, cpu, "offsets");
  // In descending order of their offsets, the diagonals give each column's rows in ascending order.
  const array order = flip(argsort(offsets));
  const std::int64_t width = std::min(values.shape(1), shape[1]);
  const bool is_ordered = all(order == flip(arange(order.size(), int64, cpu))).item<bool>();
  const array used = values(slice(), slice(width));
  const array stored = transpose(is_ordered ? flip(used, 0) : take(used, order, {.axis = 0}));
  const array rows = expand_dims(arange(width, int64, cpu), 1) - eval(take(offsets, order).astype(int64));
  const array kept = eval(rows >= 0 && rows < shape[0] && stored != 0);
  const dtype index = index_type_for(shape[0], shape[1], kept.size());
  const csr by_columns =
      csr_of(share_compressed("dia", format::csc, {shape[0], width},
                              {offsets_from_lengths(count_nonzero(kept, {.axis = 1}), index),
                               copy_if(rows.astype(index), kept), copy_if(stored, kept)}));
  const dtype wide = index_type_for(shape[0], shape[1], by_columns.entries());
  return matrix_of({make_pattern(shape[0], shape[1], stored_as(by_columns.offsets(), wide),
                                 stored_as(by_columns.columns(), wide)),
                    by_columns.values});
}

matrix load_entries(const npz_reader& file, const std::string& kind, const dims& shape, const array& values) {
  if (kind == "coo") return load_coordinates(file, shape, values);
  if (kind == "dia") return from_diagonals(shape, file.load("offsets", cpu), values);
  const compressed_arrays parts = load_compressed(file, values);
  if (kind == "bsr") return from_bsr(shape, parts.offsets, parts.indices, parts.values);
  return share_compressed(kind.c_str(), kind == "csr" ? format::csr : format::csc, shape, parts);
}

matrix load_matrix(const npz_reader& file, std::int64_t max_unlisted) {
  const std::string kind = format_of(file);
  const dims shape = shape_of(file);
  require_matrix_shape(kind.c_str(), shape);
  const array values = file.load("data", cpu);
  if (kind != "csr" && kind != "csc" && shape[0] - values.size() > max_unlisted) {
    fail<file_error>(file.source(),
                     "shape {} with {} entries would store over {} rows that the file does not list; if the "
                     "sizes are right, raise max_unlisted",
                     shape, values.size(), max_unlisted);
  }
  const matrix a = load_entries(file, kind, shape, values);
  // Repeated booleans do not add up.
  return values.dtype() == boolean ? a.with_values(a.values() != 0) : a;
}

using member_list = std::vector<std::pair<std::string, array>>;

member_list diagonals_of(const matrix& a) {
  const auto [rows, columns, values] = coo_parts(a.asformat(format::coo));
  const auto [offsets, which] = unique_inverse(columns - rows);
  const std::int64_t limit = read_options{.device = cpu}.max_unlisted;
  if (offsets.size() > 0 && a.cols() > (limit + a.nnz()) / offsets.size()) {
    fail<size_error>(saving, "{} diagonals of {} columns would store over {} zeros; use another format",
                     offsets.size(), a.cols(), limit);
  }
  const array table = zeros({offsets.size(), a.cols()}, a.dtype(), a.device());
  scatter(table, which.astype(int64) * a.cols() + columns, values);
  return {{"offsets", offsets}, {"data", table}};
}

member_list members_of(const matrix& a) {
  if (a.format() == format::coo) {
    const auto [rows, columns, values] = coo_parts(a);
    return {{"row", rows}, {"col", columns}, {"data", values}};
  }
  const auto parts_of = a.format() == format::csr   ? csr_parts
                        : a.format() == format::csc ? csc_parts
                                                    : bsr_parts;
  const auto [offsets, indices, values] = parts_of(a);
  return {{"indices", indices}, {"indptr", offsets}, {"data", values}};
}

}  // namespace

matrix load_npz(const std::string& path, const read_options& options) {
  const npz_reader file(loading, path);
  matrix a;
  try {
    a = load_matrix(file, options.max_unlisted);
  } catch (const error& failure) {
    if (failure.code() == error_code::file || failure.code() == error_code::memory) throw;
    fail<file_error>(file.source(), "the matrix is damaged: {}", failure.what());
  }
  return a.to(options.device);
}

void save_npz(const std::string& path, const matrix& a, const npz_options& options) {
  const bool has_slots = a.format() == format::ell || a.format() == format::hybrid;
  const matrix stored = has_slots ? a.asformat(format::csr) : a;
  member_list arrays = options.by_diagonals ? diagonals_of(stored) : members_of(stored);
  arrays.emplace_back("shape", asarray({a.rows(), a.cols()}, int64, cpu));
  arrays.emplace_back("_is_array", asarray(true, boolean, cpu));
  std::vector<detail::npz_member> members(arrays.begin(), arrays.end());
  members.emplace_back("format", options.by_diagonals ? "dia" : to_string(stored.format()));
  detail::write_npz(saving, path, members, {options.compressed, options.wait_for_disk});
}

}  // namespace ingot::sparse
