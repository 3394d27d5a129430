#include <unistd.h>

#include <set>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "core/queue.hpp"
#include "ingot/npz.hpp"
#include "io/npz.hpp"

namespace ingot::detail {
namespace {

/// A zip name has at most 65,535 bytes, with its ".npy".
constexpr std::size_t longest_name = 65'531;

void check_name(std::string_view operation, const std::string& name) {
  const auto refuse = [&](std::string_view cause) {
    fail<value_error>(operation, "the name '{}' {}", excerpt(name), cause);
  };
  if (name.empty()) refuse("is empty");
  if (name.size() > longest_name) refuse(fmt::format("is longer than {} bytes", longest_name));
  if (has_control_character(name)) refuse("holds a control character");
  if (name.starts_with('/') || ('/' + name).find("/../") != std::string::npos ||
      name.find('\\') != std::string::npos) {
    refuse("could lead out of the folder that the archive is unzipped in");
  }
}

zip_content content_of(const npz_member& member) {
  if (const auto* text = std::get_if<std::string>(&member.second)) {
    return {format_npy_prefix(fmt::format("|S{}", text->size()), {}, false), *text, {}};
  }
  npy_image image = make_npy_image(std::get<array>(member.second));
  return {std::move(image.prefix), image.data, std::move(image.stored)};
}

}  // namespace

void write_npz(std::string_view operation, const std::string& path, std::span<const npz_member> members,
               const npz_options& options) {
  refuse_if_recording(operation, "it writes a file");
  std::set<std::string_view> seen;
  std::vector<zip_member> files;
  for (const npz_member& member : members) {
    check_name(operation, member.first);
    if (!seen.insert(member.first).second) {
      fail<value_error>(operation, "two arrays are named '{}'", excerpt(member.first));
    }
    files.push_back({member.first + ".npy", [&member] { return content_of(member); }});
  }
  const zip_backend& library = zip_library();
  fill_by_rename(
      operation, path,
      [&](int descriptor) {
        if (::lseek(descriptor, 0, SEEK_CUR) < 0)
          fail<file_error>(operation, "'{}' is a pipe or a terminal, and an archive needs a file", path);
        library.write(operation, {descriptor, options.wait_for_disk}, files, options.compressed);
      },
      options.wait_for_disk ? durability::user_data : durability::unflushed_user_data);
}

}  // namespace ingot::detail

namespace ingot {

using member_list = std::vector<detail::npz_member>;

void save_npz(const std::string& path, std::initializer_list<std::pair<std::string, array>> arrays,
              const npz_options& options) {
  detail::write_npz("save_npz", path, member_list(arrays.begin(), arrays.end()), options);
}

void save_npz(const std::string& path, const named_arrays& arrays, const npz_options& options) {
  detail::write_npz("save_npz", path, member_list(arrays.begin(), arrays.end()), options);
}

}  // namespace ingot
