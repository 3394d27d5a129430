#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "core/queue.hpp"
#include "core/shape.hpp"
#include "core/trace.hpp"
#include "core/vectorised.hpp"
#include "fusion/backend.hpp"
#include "ingot/array.hpp"
#include "parallel/kernel/loops_in_turn.hpp"
#include "parallel/threads.hpp"

// Kernels written once. A body is a plain struct in namespace ingot::kernel, in a file of an area's `kernel`
// folder, which the host compiler reads for the CPU and NVRTC reads at run time for the GPU:
//
//   template <class T>
//   struct doubled {
//     static constexpr const char* source = "area/kernel/doubled.hpp";
//     const T* from;
//     T* to;
//     INGOT_FN void operator()(i64 i) const { to[i] = 2 * from[i]; }
//   };
//
//   step call("doubled", x.device());
//   call.for_each(x.size(), kernel::doubled<f32>{call.read<f32>(x), call.write<f32>(y)});
namespace ingot::detail {

/// The source of the kernel that takes a value of `type`, defined in `header`, and calls it. The type
/// is named as from namespace ingot::kernel. If asked, it leaves registers for so many blocks on a
/// multiprocessor.
INGOT_API std::string entry_point(const char* header, std::string_view type, int resident_blocks = 0);
/// A type's name as source code has it.
INGOT_API std::string source_name(const std::type_info& type);

template <class Kernel>
const std::string& entry_point_of() {
  // Never freed, so that a static object's destructor may still launch it.
  static const auto* const text = new std::string(entry_point(Kernel::source, source_name(typeid(Kernel))));
  return *text;
}

/// The same for loops whose bodies may come from several files.
template <class... Bodies>
const std::string& entry_point_of_loops() {
  static const auto* const text =
      new std::string(((std::string("#include \"") + Bodies::source + "\"\n") + ...) +
                      entry_point("parallel/kernel/loops_in_turn.hpp",
                                  source_name(typeid(kernel::loops_in_turn<Bodies...>))));
  return *text;
}

/// properties(gpu).processors, which is slow to ask for, remembered.
INGOT_API int multiprocessors(device gpu);

/// Lets a test with no GPU see the GPU source of each loop that this thread runs. Null removes the observer.
INGOT_API void observe_loops(void (*observer)(const kernel_source& source));

/// One launch on the device's current queue, with the arrays that it reads and writes.
class INGOT_API step {
 public:
  /// `name`, in static storage, stands for it in traces.
  step(const char* name, device where) : name_(name), stream_(current_queue(where)) {}

  device where() const { return stream_.where; }
  bool on_gpu() const { return stream_.where.is_gpu(); }

  /// The first element, evaluated and ordered on the queue; null if x is empty. The step keeps x alive.
  template <class T>
  const T* read(const array& x) {
    return static_cast<const T*>(add_input(x));
  }
  template <class T>
  T* write(const array& x) {
    return static_cast<T*>(add_output(x));
  }

  /// Calls body(i) for each i below `count`, in any order and many at once. `grain` is as in for_ranges().
  template <class Body>
  void for_each(std::int64_t count, const Body& body, std::int64_t grain = default_grain) {
    if (on_gpu()) return for_each_on_gpu(count, body);
    if (count == 0) return;
    show_loop(entry_point_of<kernel::loop<Body>>);
    for_each_on_cpu(count, body, grain);
  }

  /// The same on the CPU, for a body with loops of its own that gain from the widest vectors.
  template <class Body>
  void for_each_in_vectors(std::int64_t count, const Body& body, std::int64_t grain) {
    show_loop(entry_point_of<kernel::loop<Body>>);
    for_each_on_cpu(
        count, [&](std::int64_t i) { vectorised([&] { body(i); }); }, grain);
  }

  /// The same for a body that only the CPU runs.
  template <class Body>
  void for_each_on_cpu(std::int64_t count, const Body& body, std::int64_t grain) {
    on_cpu([&] {
      for_ranges(count, grain, [&](std::int64_t first, std::int64_t end) {
        // A copy that no store can alias, so that its fields stay in registers.
        const Body local = body;
        for (std::int64_t i = first; i < end; ++i) local(i);
      });
    });
  }

  /// The same for a body that only the GPU runs, which the host then need not compile.
  template <class Body>
  void for_each_on_gpu(std::int64_t count, const Body& body) {
    using loop = kernel::loop<Body>;
    if (count > 0) launch(loop{body, count}, std::min(divide_up(count, loop::threads), max_blocks));
  }

  /// Runs short loops one after another: in one launch on the GPU, and in order on one thread of the CPU. If
  /// a body but the last returns true, the later loops are left out, and `failed` is raised unless it is
  /// null.
  template <class... Bodies>
  void in_turn(std::int32_t* failed, const kernel::loop<Bodies>&... loops) {
    if (on_gpu()) return in_turn_on_gpu(failed, loops...);
    show_loop(entry_point_of_loops<Bodies...>);
    on_cpu([&] {
      if ((kernel::finds_fault(loops, 0, 1) || ...) && failed != nullptr) kernel::raise_flag(failed);
    });
  }

  template <class... Bodies>
  void in_turn_on_gpu(std::int32_t* failed, const kernel::loop<Bodies>&... loops) {
    using all = kernel::loops_in_turn<Bodies...>;
    const std::int64_t blocks = std::clamp<std::int64_t>(
        divide_up(std::max({loops.count...}), 2 * all::threads), 1, multiprocessors(stream_.where));
    const all arguments{kernel::list_of(loops...), blocks > 1 ? zeroed_counter() : nullptr, failed};
    launch(entry_point_of_loops<Bodies...>(),
           {.blocks = blocks, .threads = all::threads, .cooperative = blocks > 1}, &arguments);
  }

  /// Runs a kernel tuned for the GPU: a struct like a body, with a constant `threads` for each block, and
  /// with an operator() that takes nothing and that only NVRTC sees.
  template <class Kernel>
  void launch(const Kernel& arguments, std::int64_t blocks, int shared_bytes = 0) {
    launch(entry_point_of<Kernel>(), {blocks, 1, Kernel::threads, shared_bytes}, &arguments);
  }
  /// The same for a kernel whose type is named at run time, by entry_point().
  void launch(const std::string& entry, const launch_shape& shape, const void* argument);

  /// Runs code tuned for the CPU.
  template <class Function>
  void on_cpu(Function function) {
    report();
    function();
  }

 private:
  static constexpr std::int64_t max_blocks = INT32_MAX;

  const void* add_input(const array& x);
  void* add_output(const array& x);
  std::uint32_t* zeroed_counter();
  void report();
  static void show_loop(const std::string& (*entry)());

  const char* name_;
  queue& stream_;
  traffic bytes_;
  std::vector<array> held_;
};

}  // namespace ingot::detail
