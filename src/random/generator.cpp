#include "core/fail.hpp"
#include "core/recorder.hpp"
#include "core/shape.hpp"
#include "core/trace.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/pending.hpp"
#include "ingot/creation.hpp"
#include "ingot/random.hpp"
#include "random/backend.hpp"
#include "random/transforms.hpp"

namespace ingot::random {

using namespace detail;

namespace {

std::uint64_t blocks_in(std::int64_t count, dtype type) { return (count * itemsize(type) + 15) / 16; }

}  // namespace

generator::generator(std::uint64_t seed, const generator_options& options)
    : seed_(seed), substream_(options.substream), offset_(options.offset), engine_(options.engine) {
  if (engine_ == engine::philox) return;
  if (engine_ > engine::mtgp32) fail<value_error>("generator", "there is no such engine");
  if (substream_ != 0) fail<value_error>("generator", "only Philox has substreams; use another seed");
  load_module(module_id::random_curand);
}

generator::~generator() {
  // One that lives within a recording draws the same on each replay.
  if (recorder* recording = recorder::active()) recording->forget_generator(offset_);
}

void generator::set_offset(std::uint64_t offset) {
  refuse_if_recording("set_offset", "a replay only advances a generator");
  offset_ = offset;
}

/// Hands out every Philox block: raw bits for an integer type, normals for a floating-point one.
array generator::draw_philox(const char* operation, const dims& shape, dtype type, device where) {
  const std::uint64_t blocks = blocks_in(checked_size(operation, shape, type), type);
  recorder* recording = recorder::active();
  const std::uint64_t replay_tag = recording != nullptr ? recording->note_draw(offset_, blocks) : 0;
  const constant stream[] = {{{seed_, substream_}}, {{offset_, replay_tag}}};
  array values = make_generator(operation, opcode::draw, shape, type, where, stream);
  offset_ += blocks;
  return values;
}

array generator::draw_curand(const char* operation, const dims& shape, dtype type, device where) {
  refuse_if_recording(operation, "a cuRAND engine keeps its place on the host; use Philox");
  if (checked_size(operation, shape, type) == 0) return empty(shape, type, where);
  if (offset_ >> 60 != 0) fail<value_error>(operation, "the offset {} is 2^60 or more", offset_);
  array values = empty(shape, type, where);
  queue& stream = current_queue(where);
  const word_range range{engine_, seed_, offset_ * 4, values.size() * itemsize(type) / 4};
  load<random_backend>(module_id::random_curand)
      .generate(operation, stream, range, static_cast<std::uint32_t*>(address_for_write(values, stream)));
  report_launch(where, {.bytes_written = 4 * range.count},
                [&] { return fmt::format("cuRAND, {} words", range.count); });
  offset_ += blocks_in(values.size(), type);
  return values;
}

array generator::words(const char* operation, const dims& shape, dtype type, device where) {
  return engine_ == engine::philox ? draw_philox(operation, shape, type, where)
                                   : draw_curand(operation, shape, type, where);
}

array generator::normals(const char* operation, const dims& shape, dtype type, device where) {
  if (engine_ == engine::philox) return draw_philox(operation, shape, type, where);
  return normal_quantile(words(operation, shape, word_for(type), where), type);
}

array generator::bits(const dims& shape, dtype type, device where) {
  if (type != uint32 && type != uint64) fail<type_error>("bits", "{} is neither uint32 nor uint64", type);
  return words("bits", shape, type, where);
}

}  // namespace ingot::random
