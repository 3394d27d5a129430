#include "fusion/cuda/generator.hpp"

#include <algorithm>
#include <map>

#include "core/fail.hpp"
#include "fusion/custom.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::cuda {
namespace {

using kernel::reach;
using kernel::source_name;

constexpr const char* source_template = R"({includes}{functions}
using namespace ingot::kernel;

struct fused {{
  using index = {index};
  static constexpr int rank = {rank}, accessors = {accessors}, constants = {constants};
  static constexpr int vector_axis = {vector_axis}, width = {width}, unroll = {unroll};
  static constexpr bool reads_once = {reads_once};
  {particulars}

  struct staged {{{staged_fields} }};
  template <int N> struct inputs {{{input_fields} }};
  template <int N> struct outputs {{{output_fields} }};

  template <class F> static INGOT_FN staged stage(const arguments<F>& p, const place<F>& at) {{
    staged tile;{stages}
    return tile;
  }}
  template <int N, class F>
  static INGOT_FN inputs<N> load(const arguments<F>& p, const place<F>& at, const staged& tile) {{
    inputs<N> in;{loads}
    return in;
  }}
  template <int N, class F> static INGOT_FN outputs<N> compute(const arguments<F>& p, const inputs<N>& in) {{
    outputs<N> out;{draws}
    INGOT_UNROLL
    for (int i = 0; i < N; ++i) {{{statements}
    }}
    return out;
  }}
  template <int N, class F>
  static INGOT_FN void store(const arguments<F>& p, const place<F>& at, const outputs<N>& out) {{{stores}
  }}
}};

extern "C" __global__ void __launch_bounds__(block_threads) {name}(const __grid_constant__ arguments<fused> p) {{
  {skeleton}(p);
}}
)";

// What a custom function may expect of <cstdint> and <cmath>, which NVRTC lacks.
constexpr const char* standard_names = R"(
using int8_t = signed char; using int16_t = short; using int32_t = int; using int64_t = long;
using uint8_t = unsigned char; using uint16_t = unsigned short; using uint32_t = unsigned; using uint64_t = unsigned long;
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff))";

const char* name_of(reach how) {
  constexpr const char* names[] = {"reach::packed", "reach::repeated", "reach::strided", "reach::staged"};
  return names[static_cast<int>(how)];
}

class writer {
 public:
  writer(const job& work, const plan& how) : work_(work), how_(how) {
    for (int i = 0; i < work.program.size(); ++i) {
      statements_ +=
          fmt::format("\n      const {} v{} = {};", source_name(work.program[i].type), i, expression(i));
    }
    for (int i = 0; i < work.results.size(); ++i) add_result(i);
  }

  std::string source() const {
    constexpr const char* skeletons[] = {"map", "map_tiles", "reduce"};
    const kernel_form& form = how_.form;
    using fmt::arg;
    return fmt::format(
        fmt::runtime(source_template), arg("includes", includes()), arg("functions", functions_),
        arg("index", form.wide ? "i64" : "i32"), arg("rank", form.rank),
        arg("accessors", work_.accessors.size()), arg("constants", std::max(work_.constants.size(), 1)),
        arg("vector_axis", form.vector_axis), arg("width", form.width), arg("unroll", form.unroll),
        arg("reads_once", form.kind == skeleton::reduce && form.rank == 1), arg("particulars", particulars()),
        arg("staged_fields", staged_fields_), arg("input_fields", input_fields_),
        arg("output_fields", output_fields_), arg("stages", stages_), arg("loads", loads_),
        arg("draws", draws_), arg("statements", statements_), arg("stores", stores_),
        arg("name", kernel_name), arg("skeleton", skeletons[static_cast<int>(form.kind)]));
  }

 private:
  std::string includes() const {
    const auto has = [&](auto test) { return std::any_of(work_.program.begin(), work_.program.end(), test); };
    const bool has_complex = has([](const instruction& code) { return is_complex(code.type); });
    std::string lines;
    const auto include = [&](const char* file) {
      lines += fmt::format("#include \"fusion/kernel/{}\"\n", file);
    };
    include("convert.hpp");
    include(has_complex ? "complex_ops.hpp" : "real_ops.hpp");
    if (has([](const instruction& code) { return family_of(code.op) == family::elementary; })) {
      include(has_complex ? "complex_elementary_ops.hpp" : "elementary_ops.hpp");
    }
    if (has([](const instruction& code) { return family_of(code.op) == family::special; })) {
      include("special_ops.hpp");
    }
    if (has([](const instruction& code) { return family_of(code.op) == family::sampling; })) {
      include("sampling_ops.hpp");
    }
    if (!draws_.empty()) include("draw.cuh");
    include(work_.reduction ? "reduce.cuh" : "map.cuh");
    return lines;
  }

  std::string particulars() const {
    const kernel_form& form = how_.form;
    if (form.kind == skeleton::map) return fmt::format("static constexpr bool is_long = {};", is_long(work_));
    if (form.kind == skeleton::map_tiles) {
      return fmt::format("static constexpr int tile_rows = {}, tile_columns = {};", 1 << form.tile_row_bits,
                         1 << form.tile_column_bits);
    }
    return fmt::format(
        "static constexpr int kept_rank = {}, position_accessor = {};\n  using reducer = reducer::{}<{}>;",
        form.kept_rank, form.position_accessor, detail::name_of(form.reducer),
        source_name(work_.program[work_.results[0]].type));
  }

  /// Declares and loads an accessor's values, and returns their name.
  std::string add_input(int number) {
    const accessor& input = work_.accessors[number];
    const char* type = input.is_index() ? "i64" : source_name(input.type);
    const char* how = name_of(how_.reaches[number]);
    input_fields_ += fmt::format(" pack<{}, N> a{};", type, number);
    if (input.is_index()) {
      loads_ += fmt::format("\n    in.a{0} = indices<N, {1}, {0}>(p, at);", number, how);
    } else if (how_.reaches[number] == reach::staged) {
      staged_fields_ += fmt::format(" pack<{}, 1> a{};", type, number);
      stages_ += fmt::format("\n    tile.a{0} = fetch<{1}, 1, reach::strided, {0}>(p, at);", number, type);
      loads_ += fmt::format("\n    in.a{0} = tile.a{0};", number);
    } else {
      loads_ += fmt::format("\n    in.a{0} = fetch<{1}, N, {2}, {0}>(p, at);", number, type, how);
    }
    return fmt::format("in.a{}", number);
  }

  /// Adds a custom function's source, once, in a namespace of its own, and returns its full name.
  std::string add_function(const custom_definition& function) {
    const auto [entry, is_new] = namespaces_.try_emplace(function.source_number, namespaces_.size());
    if (is_new) {
      functions_ += fmt::format("namespace custom{} {{\n{}\n#line 1 \"{}\"\n{}\n\n#line 1 \"fused.cu\"\n}}\n",
                                entry->second, standard_names, function.name, function.source);
    }
    return fmt::format("custom{}::{}", entry->second, function.name);
  }

  std::string expression(int number) {
    const instruction& code = work_.program[number];
    const char* type = source_name(code.type);
    const int first = code.arguments[0];
    switch (code.op) {
      case opcode::load:
      case opcode::index: return add_input(first) + ".at[i]";
      case opcode::constant: return fmt::format("constant<{}, {}>(p)", type, first);
      case opcode::convert: return fmt::format("convert<{}>(v{})", type, first);
      case opcode::custom:
        return fmt::format("{}(v{})", add_function(*work_.functions[first]),
                           fmt::join(work_.operands_of(code), ", v"));
      case opcode::draw:
        draws_ +=
            fmt::format("\n    const auto d{} = draw<{}, {}>(constant<philox_stream, {}>(p), {});", number,
                        type, name_of(how_.reaches[first]), code.arguments[1], add_input(first));
        return fmt::format("d{}.at[i]", number);
      default:
        return fmt::format("op::{}(v{})", info(code.op).name,
                           fmt::join(code.arguments, code.arguments + info(code.op).arity, ", v"));
    }
  }

  void add_result(int number) {
    const int value = work_.results[number];
    output_fields_ += fmt::format(" pack<{}, N> r{};", source_name(work_.program[value].type), number);
    statements_ += fmt::format("\n      out.r{}.at[i] = v{};", number, value);
    if (work_.reduction) return;
    stores_ += fmt::format("\n    put<{1}, {0}>(p, at, out.r{0});", number, name_of(how_.reaches[number]));
  }

  const job& work_;
  const plan& how_;
  std::map<std::uint32_t, std::size_t> namespaces_;
  std::string functions_;
  std::string staged_fields_;
  std::string input_fields_;
  std::string output_fields_;
  std::string stages_;
  std::string loads_;
  std::string draws_;
  std::string statements_;
  std::string stores_;
};

}  // namespace

std::string generate(const job& work, const plan& how) { return writer(work, how).source(); }

}  // namespace ingot::detail::cuda
