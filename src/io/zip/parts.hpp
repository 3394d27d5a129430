#pragma once

#include <zip.h>

#include <memory>

#include "io/zip/backend.hpp"

// What the module's files give each other.
namespace ingot::detail::archives {

using archive_handle = std::unique_ptr<zip_t, void (*)(zip_t*)>;

/// Where libzip leaves the cause of a failure.
struct error_slot : zip_error_t {
  error_slot() { zip_error_init(this); }
  error_slot(const error_slot&) = delete;
  error_slot& operator=(const error_slot&) = delete;
  ~error_slot() { zip_error_fini(this); }
};

std::uint32_t crc32_of(std::span<const char> bytes);

std::vector<zip_entry> list(const input_file& file);
std::unique_ptr<byte_source> inflate(std::string source, const input_file& file, const zip_entry& entry);
void write(std::string_view operation, zip_target target, std::span<const zip_member> members,
           bool compressed);

}  // namespace ingot::detail::archives
