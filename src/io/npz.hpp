#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ingot/npz.hpp"
#include "io/npy.hpp"
#include "io/zip/backend.hpp"

// A .npz file is a zip archive of .npy files.
namespace ingot::detail {

class npz_reader {
 public:
  npz_reader(std::string_view operation, const std::string& path);

  const std::string& source() const { return file_.source(); }
  const std::vector<std::string>& names() const { return names_; }
  bool contains(const std::string& name) const { return entries_.contains(name); }
  /// What the archive says that the member's file takes, unpacked.
  std::int64_t bytes_of(const std::string& name) const { return entry_of(name).size; }

  npy_header header(const std::string& name) const;
  array load(const std::string& name, device where, strings text = strings::refused) const;

 private:
  const zip_entry& entry_of(const std::string& name) const;
  std::unique_ptr<byte_source> open(const zip_entry& entry) const;

  input_file file_;
  std::vector<std::string> names_;
  std::map<std::string, zip_entry> entries_;
};

/// A name, and an array or an ASCII string.
using npz_member = std::pair<std::string, std::variant<array, std::string>>;

void write_npz(std::string_view operation, const std::string& path, std::span<const npz_member> members,
               const npz_options& options);

}  // namespace ingot::detail
