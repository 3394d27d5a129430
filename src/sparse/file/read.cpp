#include "core/queue.hpp"
#include "ingot/creation.hpp"
#include "ingot/sparse/build.hpp"
#include "ingot/sparse/file.hpp"
#include "ingot/views.hpp"
#include "sparse/csr.hpp"
#include "sparse/file/body.hpp"

namespace ingot::detail::sparse {

void check_unlisted(const market_file& file, double stored, std::string_view unit,
                    std::int64_t max_unlisted) {
  const file_header& header = file.header;
  const double listed =
      static_cast<double>(header.entries) * (header.symmetry == file_symmetry::general ? 1 : 2);
  // No limit can allow more than could be addressed.
  if (stored - listed <= std::min(static_cast<double>(max_unlisted), 0x1p58)) return;
  file.text.fail_at(file.size_line,
                    "a {} x {} matrix with {} entries would store over {} {} that the file does not list; "
                    "if the sizes are right, raise max_unlisted",
                    header.rows, header.cols, header.entries, max_unlisted, unit);
}

namespace {

using ingot::sparse::matrix;

market_file open(std::string_view operation, const std::string& path) {
  refuse_if_recording(operation, "it reads a file");
  return {operation, path};
}

matrix from_coordinates(std::string_view operation, const std::string& path, market_file& file,
                        std::int64_t max_unlisted) {
  const listed_rows rows = read_coordinates(file, max_unlisted);
  if (rows.in_both_triangles) {
    // This is rare, so the first pass keeps no line numbers for it.
    market_file again(operation, path);
    refuse_mirrored_pairs(again);
  }

  return matrix_of(
      {make_pattern(file.header.rows, file.header.cols, rows.offsets, rows.columns), rows.values});
}

matrix with_every_entry(const array& dense) {
  const std::int64_t rows = dense.shape(0);
  const std::int64_t cols = dense.shape(1);
  const dtype index = index_type_for(rows, cols, dense.size());
  return matrix_of({make_pattern(rows, cols, (arange(rows + 1, index, cpu) * cols).copy(),
                                 (arange(dense.size(), index, cpu) % std::max<std::int64_t>(cols, 1)).copy()),
                    reshape(dense.copy(), {dense.size()})});
}

template <class Result>
Result moved_to(device where, const Result& on_cpu) {
  return where == cpu ? on_cpu : on_cpu.to(where);
}

}  // namespace
}  // namespace ingot::detail::sparse

namespace ingot::sparse {

using namespace detail::sparse;

matrix read(const std::string& path, const read_options& options) {
  constexpr std::string_view operation = "sparse::read";
  market_file file = open(operation, path);
  if (file.header.format == file_format::coordinate) {
    return moved_to(options.device, from_coordinates(operation, path, file, options.max_unlisted));
  }
  check_unlisted(file, static_cast<double>(file.header.rows), "rows", options.max_unlisted);
  return moved_to(options.device, with_every_entry(read_array(file)));
}

array read_dense(const std::string& path, const read_options& options) {
  constexpr std::string_view operation = "sparse::read_dense";
  market_file file = open(operation, path);
  const file_header& header = file.header;
  if (header.format == file_format::array) return moved_to(options.device, read_array(file));
  check_unlisted(file, static_cast<double>(header.rows) * static_cast<double>(header.cols), "elements",
                 options.max_unlisted);
  return moved_to(options.device, to_dense(from_coordinates(operation, path, file, options.max_unlisted)));
}

}  // namespace ingot::sparse
