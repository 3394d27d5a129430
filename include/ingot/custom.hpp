#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "ingot/array.hpp"

// Scalar functions of the caller's own.
namespace ingot {

namespace detail {

inline constexpr int max_custom_arguments = 6;
/// The CPU's loop takes whole groups of this many elements.
inline constexpr int custom_lanes = 16;

/// A C++ callable with its types erased.
struct host_function {
  void* callable;
  void (*destroy)(void* callable);
  /// Argument i moves on with the output if bit i of `varying` is set; otherwise it is one group, repeated.
  void (*loop)(const void* callable, void* out, const void* const* arguments, unsigned varying,
               std::int64_t count);
  dtype result;
  int arity;
  dtype parameters[max_custom_arguments];
};

template <class Callable, class Result, class... Parameters>
struct host_loop {
  static_assert(sizeof...(Parameters) >= 1 && sizeof...(Parameters) <= max_custom_arguments,
                "a custom function takes from one to six arguments");
  static_assert(std::is_arithmetic_v<Result> && (std::is_arithmetic_v<Parameters> && ...),
                "a custom function takes and returns bool, integers, float or double, by value");

  template <std::size_t... I>
  static void run(const Callable& callable, Result* out, const void* const* arguments, unsigned varying,
                  std::int64_t count, std::index_sequence<I...> /*positions*/) {
    for (std::int64_t at = 0; at < count; at += custom_lanes) {
      const auto group = [&](const Parameters*... values) {
        Result results[custom_lanes];
        for (int i = 0; i < custom_lanes; ++i) results[i] = callable(values[i]...);
        __builtin_memcpy(out + at, results, sizeof(results));
      };
      group(static_cast<const Parameters*>(arguments[I]) + at * ((varying >> I) & 1U)...);
    }
  }

  static host_function erase(Callable callable) {
    return {
        new Callable(std::move(callable)),
        [](void* held) { delete static_cast<Callable*>(held); },
        [](const void* held, void* out, const void* const* arguments, unsigned varying, std::int64_t count) {
          run(*static_cast<const Callable*>(held), static_cast<Result*>(out), arguments, varying, count,
              std::index_sequence_for<Parameters...>());
        },
        dtype_of<Result>,
        sizeof...(Parameters),
        {dtype_of<Parameters>...}};
  }
};

template <class Callable, class Result, class... Parameters>
host_loop<Callable, Result, Parameters...> loop_for(Result (*function)(Parameters...));
template <class Callable, class Result, class Class, class... Parameters>
host_loop<Callable, Result, Parameters...> loop_for(Result (Class::*method)(Parameters...) const);

template <class Callable>
host_function erase_types(Callable callable) {
  if constexpr (std::is_pointer_v<Callable>) {
    return decltype(loop_for<Callable>(callable))::erase(callable);
  } else {
    return decltype(loop_for<Callable>(&Callable::operator()))::erase(std::move(callable));
  }
}

}  // namespace detail

/// A scalar function of the caller's, which broadcasts and fuses like any element-wise operation.
class INGOT_API custom_function {
 public:
  /// `source` is C++ that defines the function `name`, for GPUs. `callable` is the same function for the CPU,
  /// and its parameter and return types are the operation's. Both must be pure: they run in any order, on
  /// several threads, and perhaps more than once for an element.
  template <class Callable>
  custom_function(std::string_view name, std::string_view source, Callable callable)
      : custom_function(detail::erase_types(std::move(callable)), name, source) {}

  /// Arguments are arrays or numbers, converted to the parameters' types as assign() would.
  template <class... Operands>
  array operator()(Operands... operands) const {
    operand list[] = {operand(std::move(operands))...};
    return call(list);
  }

 private:
  custom_function(const detail::host_function& host, std::string_view name, std::string_view source);
  array call(std::span<operand> operands) const;

  /// An empty array that owns the definition, so that pending expressions can hold it.
  array holder_;
};

}  // namespace ingot
