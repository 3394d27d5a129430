#include "operand_files.hpp"

#include <algorithm>

#include "arguments.hpp"
#include "core/fail.hpp"
#include "ingot/io.hpp"
#include "ingot/npz.hpp"
#include "ingot/sparse/build.hpp"
#include "ingot/views.hpp"

namespace ingot::cli {
namespace {

using detail::fail;

constexpr std::string_view operation = "solve";

array as_vector_if_one_column(const array& b) { return b.shape(1) == 1 ? reshape(b, {b.shape(0)}) : b; }

array read_archive(const std::string& path) {
  const npz_file archive(path);
  const std::vector<std::string> names = archive.names();
  if (names.size() == 1) return archive.load(names[0]);
  if (!archive.contains("format")) {
    fail<file_error>(operation, "'{}' holds {} arrays, not one or a sparse matrix", path, names.size());
  }
  const sparse::matrix b = sparse::load_npz(path);
  const std::int64_t limit = sparse::read_options().max_unlisted;
  if (b.rows() > 0 && b.cols() > (limit + b.nnz()) / b.rows()) {
    fail<size_error>(operation, "'{}', of shape {}, leaves out over {} zeros", path, b.shape(), limit);
  }
  return as_vector_if_one_column(sparse::to_dense(b));
}

}  // namespace

matrix_file::matrix_file(std::string path) : path_(std::move(path)) {
  if (!has_ending(path_, ".npz")) {
    header_ = sparse::read_header(path_);
    return;
  }
  const sparse::matrix a = sparse::load_npz(path_);
  if (const std::int64_t limit = sparse::read_options().max_unlisted; a.rows() - a.nnz() > limit) {
    fail<size_error>(operation, "'{}', of shape {}, has over {} empty rows", path_, a.shape(), limit);
  }
  const bool complex = is_complex(a.dtype());
  header_ = {.rows = a.rows(),
             .cols = a.cols(),
             .entries = a.nnz(),
             .field = complex ? sparse::file_field::complex : sparse::file_field::real};
  loaded_ = a.asformat(sparse::format::csr).astype(complex ? complex128 : float64);
}

sparse::matrix matrix_file::read() const { return loaded_ ? *loaded_ : sparse::read(path_); }

array read_array(const std::string& path) {
  if (has_ending(path, ".npy")) return load(path);
  return has_ending(path, ".npz") ? read_archive(path) : as_vector_if_one_column(sparse::read_dense(path));
}

void check_array_ending(const std::string& path) {
  constexpr std::string_view endings[] = {".npy", ".npz", ".mtx", ".mtx.gz"};
  if (std::ranges::any_of(endings, [&](std::string_view ending) { return has_ending(path, ending); })) return;
  fail<value_error>(operation, "the output '{}' must end in .npy, .npz, .mtx or .mtx.gz", path);
}

void write_array(const std::string& path, const array& x) {
  if (has_ending(path, ".npy")) return save(path, x);
  has_ending(path, ".npz") ? save_npz(path, {{"x", x}}) : sparse::write(path, x);
}

}  // namespace ingot::cli
