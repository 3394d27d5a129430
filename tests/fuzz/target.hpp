#pragma once

#include <algorithm>
#include <functional>
#include <ingot/ingot.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The readers of bytes that Ingot did not write, as libFuzzer and the seeded mutations both drive them.
namespace ingot_test::fuzz {

namespace ig = ingot;

struct target {
  std::string name;
  /// Sound inputs to start from.
  std::vector<std::string> (*seeds)();
  /// False if Ingot refused the bytes. Any exception is a finding.
  bool (*read)(std::string_view bytes);
};

std::vector<target> array_targets();
std::vector<target> matrix_targets();
std::vector<target> image_targets();
std::vector<target> text_targets();
std::vector<target> all_targets();

/// Throws unless a reader has kept this promise.
void require(bool holds, const char* promise);

/// Nothing if the call fails with one of these codes, which bad input may cause. Other errors pass through.
template <class Call>
auto unless_refused(std::initializer_list<ig::error_code> codes, const Call& call)
    -> std::optional<decltype(call())> {
  try {
    return call();
  } catch (const ig::error& failure) {
    if (std::find(codes.begin(), codes.end(), failure.code()) == codes.end()) throw;
    return std::nullopt;
  }
}

/// In a folder of this process's own.
std::string scratch_path(const std::string& name);
void write_bytes(const std::string& path, std::string_view bytes);
/// The path of a scratch file that holds the bytes.
std::string file_of(std::string_view bytes);
/// What `write` puts at the path that it is given.
std::string bytes_from(const std::function<void(const std::string&)>& write,
                       const std::string& name = "seed");

}  // namespace ingot_test::fuzz
