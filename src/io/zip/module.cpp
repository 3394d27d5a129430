#include <isa-l.h>

#include "core/fail.hpp"
#include "io/zip/parts.hpp"

namespace ingot::detail::archives {

std::uint32_t crc32_of(std::span<const char> bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

namespace {

class libzip_backend final : public zip_backend {
 public:
  std::string describe() const override {
    return fmt::format("libzip {}, ISA-L {}.{}", zip_libzip_version(), ISAL_MAJOR_VERSION,
                       ISAL_MINOR_VERSION);
  }

  std::vector<zip_entry> list(const input_file& file) const override { return archives::list(file); }

  std::unique_ptr<byte_source> inflate(std::string source, const input_file& file,
                                       const zip_entry& entry) const override {
    return archives::inflate(std::move(source), file, entry);
  }

  decltype(checksum::of_block) crc32_function() const override { return crc32_of; }

  void write(std::string_view operation, zip_target target, std::span<const zip_member> members,
             bool compressed) const override {
    archives::write(operation, target, members, compressed);
  }
};

}  // namespace
}  // namespace ingot::detail::archives

INGOT_DEFINE_MODULE(ingot::detail::archives::libzip_backend);
