#include "fusion/custom.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/fail.hpp"
#include "core/immortal.hpp"
#include "fusion/pending.hpp"
#include "fusion/promotion.hpp"
#include "ingot/memory.hpp"

namespace ingot {

using namespace detail;

namespace {

constexpr std::size_t max_source_bytes = 1 << 20;

struct known_sources {
  std::mutex mutex;
  std::map<std::pair<std::string, std::string>, std::uint32_t> numbers;
};

std::uint32_t number_of(const std::string& name, const std::string& source) {
  auto& known = immortal<known_sources>();
  const std::lock_guard lock(known.mutex);
  return known.numbers.try_emplace({name, source}, known.numbers.size()).first->second;
}

bool is_identifier(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto allowed = [&](char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), allowed);
}

}  // namespace

custom_function::custom_function(const host_function& host, std::string_view name, std::string_view source) {
  constexpr const char* operation = "custom_function";
  std::unique_ptr<void, void (*)(void*)> callable(host.callable, host.destroy);
  if (!is_identifier(name)) fail<value_error>(operation, "the name '{}' is not an identifier", name);
  if (source.size() > max_source_bytes) {
    fail<size_error>(operation, "the source of {} is longer than {} bytes", name, max_source_bytes);
  }
  if (source.find('\0') != std::string_view::npos)
    fail<value_error>(operation, "the source of {} holds a NUL byte", name);
  if (source.find(name) == std::string_view::npos)
    fail<value_error>(operation, "the source does not define {}", name);
  // Source read from a file may start with a byte order mark, which is legal only at the start of a program.
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);

  auto definition = std::make_unique<custom_definition>(
      custom_definition{std::move(callable), host, std::string(name), std::string(source), 0});
  definition->source_number = number_of(definition->name, definition->source);
  const auto destroy = [](void* owner) { delete static_cast<custom_definition*>(owner); };
  holder_ = wrap(static_cast<void*>(nullptr), uint8, {0}, {.release = destroy, .owner = definition.get()});
  static_cast<void>(definition.release());
}

array custom_function::call(std::span<operand> operands) const {
  node& holder = node_of(holder_);
  const custom_definition& definition = definition_in(holder);
  const host_function& host = definition.host;
  if (std::ssize(operands) != host.arity) {
    fail<value_error>(definition.name, "it takes {} arguments, not {}", host.arity, operands.size());
  }
  operand* list[max_operands] = {};
  for (int i = 0; i < host.arity; ++i) {
    check_writable_as(definition.name, written_type(operands[i], host.parameters[i]), host.parameters[i]);
    list[i] = &operands[i];
  }
  return make_pending(definition.name, {opcode::custom, host.result, host.result, &holder},
                      {list, operands.size()});
}

}  // namespace ingot
