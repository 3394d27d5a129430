#include "ingot/device.hpp"

#include <algorithm>
#include <charconv>
#include <ostream>
#include <utility>

#include "core/cpu.hpp"
#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/gpu_runtime.hpp"

namespace ingot {

using namespace detail;

namespace {

thread_local std::optional<device> scoped_device;

device parse_device(std::string_view operation, std::string_view name) {
  const std::string word = normalized_word(name);
  if (word == "cpu") return cpu;
  const auto colon = word.find(':');
  const std::string kind = word.substr(0, colon);
  if (kind == "gpu" || kind == "cuda") {
    if (colon == std::string::npos) return gpu(0);
    int index = 0;
    const auto [end, problem] = std::from_chars(word.data() + colon + 1, word.data() + word.size(), index);
    if (problem == std::errc() && end == word.data() + word.size()) return gpu(index);
  }
  fail<device_error>(operation, "'{}' names no device; write cpu, gpu or gpu:N", name);
}

device choose_process_default() {
  if (const auto name = environment_text("INGOT_DEVICE")) return parse_device("INGOT_DEVICE", *name);
  return gpu_count() > 0 ? gpu(0) : cpu;
}

}  // namespace

device::device(std::string_view name) : device(parse_device("device", name)) {}

int gpu_count() {
  const auto* cuda = static_cast<gpu_runtime*>(try_load_module(module_id::core_cuda));
  return cuda != nullptr ? std::min(cuda->device_count(), max_gpus) : 0;
}

device gpu(int index) {
  const int count = gpu_count();
  if (count == 0) {
    fail<device_error>("device", "gpu:{} is not available: {}", index, module_problem(module_id::core_cuda));
  }
  if (index < 0 || index >= count) {
    fail<device_error>("device", "gpu:{} is not available: the last GPU here is gpu:{}", index, count - 1);
  }
  device result;
  result.ordinal_ = static_cast<std::int8_t>(index);
  return result;
}

std::vector<device> devices() {
  std::vector<device> all = {cpu};
  for (int index = 0; index < gpu_count(); ++index) all.push_back(gpu(index));
  return all;
}

device default_device() {
  if (scoped_device) return *scoped_device;
  static const device process_default = choose_process_default();
  return process_default;
}

device_scope::device_scope(device where) : previous_(std::exchange(scoped_device, where)) {}
device_scope::~device_scope() { scoped_device = previous_; }

device_properties properties(device where) {
  return where.is_gpu() ? cuda_runtime().properties(where) : cpu_properties();
}

std::string to_string(device where) { return where.is_gpu() ? fmt::format("gpu:{}", where.index()) : "cpu"; }

std::ostream& operator<<(std::ostream& out, device where) { return out << to_string(where); }

}  // namespace ingot
