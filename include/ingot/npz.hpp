#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ingot/array.hpp"
#include "ingot/sparse/file.hpp"

// NumPy's .npz archives, and SciPy's sparse matrices in them. ingot.hpp does not include this header.
namespace ingot {

namespace detail {
class npz_reader;
}  // namespace detail

using named_arrays = std::map<std::string, array>;

/// An open archive, whose arrays are read only when asked for. Threads may share it.
class INGOT_API npz_file {
 public:
  explicit npz_file(const std::string& path);

  /// In the archive's order, without ".npy".
  std::vector<std::string> names() const;
  bool contains(const std::string& name) const;
  /// These two read only the array's header.
  dims shape(const std::string& name) const;
  ingot::dtype dtype(const std::string& name) const;
  array load(const std::string& name, device where = default_device()) const;

 private:
  std::shared_ptr<const detail::npz_reader> reader_;
};

/// Every array of an archive.
INGOT_API named_arrays load_npz(const std::string& path, device where = default_device());

struct npz_options {
  /// As numpy.savez_compressed, rather than numpy.savez.
  bool compressed = false;
  /// NumPy does not wait. Without it the file is still replaced in one step, but a power cut may lose both
  /// the old content and the new.
  bool wait_for_disk = true;
};

/// Writes an archive, in the order given. The path holds either its old content or all of the new.
INGOT_API void save_npz(const std::string& path, std::initializer_list<std::pair<std::string, array>> arrays,
                        const npz_options& options = {});
INGOT_API void save_npz(const std::string& path, const named_arrays& arrays, const npz_options& options = {});

}  // namespace ingot

namespace ingot::sparse {

/// Reads what scipy.sparse.save_npz writes. CSR, CSC, COO and BSR keep their format, and DIA becomes CSR.
INGOT_API matrix load_npz(const std::string& path, const read_options& options = {});

struct npz_options {
  bool compressed = true;
  /// In SciPy's DIA format, whatever the matrix's own.
  bool by_diagonals = false;
  bool wait_for_disk = true;
};

/// Writes what scipy.sparse.load_npz reads. ELL and hybrid, which SciPy lacks, become CSR.
INGOT_API void save_npz(const std::string& path, const matrix& a, const npz_options& options = {});

}  // namespace ingot::sparse
