// DLPack against the structs and names of dlpack.h. dlpack_test.py has the tests against other libraries.
#include "support/test.hpp"

#include <dlpack/dlpack.h>

#include "ingot/interop/dlpack.hpp"

namespace ingot_test {
namespace {

#ifdef DLPACK_MAJOR_VERSION
using newest = DLManagedTensorVersioned;
#else
using newest = DLManagedTensor;
#endif

/// Another library's tensor over {1, 2, 3, 4, 5, 6}, which counts the calls of its deleter.
template <class Managed = newest>
struct producer {
  producer() {
    if constexpr (!std::is_same_v<Managed, DLManagedTensor>) managed.version = {1, 99};
    tensor = {values, {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, nullptr, 0};
    managed.manager_ctx = this;
    managed.deleter = [](Managed* self) { ++static_cast<producer*>(self->manager_ctx)->deletions; };
  }
  producer(const producer&) = delete;

  int values[6] = {1, 2, 3, 4, 5, 6};
  std::int64_t shape[2] = {2, 3};
  Managed managed{};
  DLTensor& tensor = managed.dl_tensor;
  int deletions = 0;
};

INGOT_SUITE_ON(DlpackIn, "cpu");
DEVICE_SUITE(DlpackOut);
GPU_SUITE(DlpackStreams);

template <class Managed>
void expect_taken_over() {
  producer<Managed> source;
  ig::array row = ig::from_dlpack(&source.managed)(1);
  const ig::array doubled = row * 2;
  source.values[3] = 0;
  row += 1;
  EXPECT_TRUE(holds(doubled, {8, 10, 12}));
  EXPECT_EQ(source.values[5], 7);
  EXPECT_EQ(source.deletions, 0);
  row = {};
  EXPECT_EQ(source.deletions, 1);
}

TEST_P(DlpackIn, SharesTheMemoryUntilTheLastViewGoes) {
  expect_taken_over<DLManagedTensor>();
  expect_taken_over<newest>();
}

TEST_P(DlpackIn, AReversedViewWithAByteOffset) {
  producer source;
  std::int64_t stride = -1;
  source.tensor.ndim = 1;
  source.tensor.shape += 1;
  source.tensor.strides = &stride;
  source.tensor.byte_offset = 2 * sizeof(int);
  EXPECT_TRUE(has(ig::from_dlpack(&source.managed), {3}, {3, 2, 1}));
  stride = (std::int64_t{1} << 62) - 1;  // as CuPy writes it
  EXPECT_TRUE(has(ig::from_dlpack(&source.managed), {3}, {3, 2, 1}));
}

TEST_P(DlpackIn, RankZeroEmptyAndNoDeleter) {
  producer one;
  one.tensor.ndim = 0;
  one.tensor.shape = nullptr;
  one.managed.deleter = nullptr;
  EXPECT_TRUE(has(ig::from_dlpack(&one.managed), {}, {1}));
  producer none;
  none.shape[0] = 0;
  none.tensor.data = nullptr;
  EXPECT_TRUE(has(ig::from_dlpack(&none.managed), {0, 3}, {}));
  EXPECT_EQ(none.deletions, 1);
}

TEST_P(DlpackIn, EachRefusalCallsTheDeleterOnce) {
  const auto expect_refused = [](ig::error_code code, const char* mention, void (*spoil)(DLTensor&),
                                 const ig::from_dlpack_options& options = {}) {
    producer source;
    spoil(source.tensor);
    EXPECT_TRUE(fails(code, mention, [&] { ig::from_dlpack(&source.managed, options); }));
    EXPECT_EQ(source.deletions, 1) << mention;
  };
  using enum ig::error_code;
  expect_refused(type, "24 bits", [](DLTensor& t) { t.dtype.bits = 24; });
  expect_refused(type, "4 lanes", [](DLTensor& t) { t.dtype.lanes = 4; });
  expect_refused(type, "code 3", [](DLTensor& t) { t.dtype.code = kDLOpaqueHandle; });
  expect_refused(device, "device type 10", [](DLTensor& t) { t.device.device_type = kDLROCM; });
  expect_refused(device, "", [](DLTensor& t) { t.device = {kDLCUDA, 63}; });
  expect_refused(device, "", [](DLTensor& t) { t.device = {kDLCUDA, 0}; });
  expect_refused(shape, "rank -1", [](DLTensor& t) { t.ndim = -1; });
  expect_refused(shape, "rank 33", [](DLTensor& t) { t.ndim = 33; });
  expect_refused(shape, "from_dlpack: ", [](DLTensor& t) { t.shape[0] = -2; });
  expect_refused(size, "from_dlpack: ", [](DLTensor& t) { t.shape[0] = INT64_MAX; });
  expect_refused(value, "shape is null", [](DLTensor& t) { t.shape = nullptr; });
  expect_refused(value, "from_dlpack: the pointer is null", [](DLTensor& t) { t.data = nullptr; });
  expect_refused(value, "aligned", [](DLTensor& t) { t.byte_offset = 1; });
  expect_refused(value, "not a stream", [](DLTensor&) {}, {.stream = -2});
  EXPECT_FAILS(value, "null", ig::from_dlpack(static_cast<newest*>(nullptr)));
}

TEST_P(DlpackIn, PinnedAndManagedMemoryCanBeTheCpus) {
  for (const DLDeviceType kind : {kDLCUDAHost, kDLCUDAManaged}) {
    producer source;
    source.tensor.device.device_type = kind;
    const auto wanted = kind == kDLCUDAManaged ? std::optional(ig::cpu) : std::nullopt;
    EXPECT_EQ(ig::from_dlpack(&source.managed, {.device = wanted}).data<const int>(), source.values);
  }
}

TEST_P(DlpackOut, DescribesEveryType) {
  constexpr std::uint8_t bool_code = 6;  // not in version 0.6
  const std::uint8_t codes[] = {bool_code, kDLInt,   kDLInt,   kDLInt,     kDLInt,
                                kDLUInt,   kDLUInt,  kDLUInt,  kDLUInt,    kDLFloat,
                                kDLBfloat, kDLFloat, kDLFloat, kDLComplex, kDLComplex};
  for (const ig::dtype type : ig::all_dtypes) {
    const host_array values = sample(type, {2, 3});
    newest* managed = ig::to_dlpack<newest>(upload(values));
    const DLTensor& tensor = managed->dl_tensor;
    EXPECT_EQ(tensor.dtype.code, codes[static_cast<int>(type)]) << type;
    EXPECT_EQ(tensor.dtype.bits, 8 * itemsize(type));
    EXPECT_EQ(tensor.dtype.lanes, 1);
    EXPECT_EQ(tensor.device.device_type, on_gpu() ? kDLCUDA : kDLCPU);
    EXPECT_EQ(tensor.device.device_id, 0);
    EXPECT_TRUE(matches(ig::from_dlpack(managed), values));
  }
}

TEST_P(DlpackOut, EveryLayoutComesBackInTheSameMemory) {
  for (const layout how : all_layouts) {
    const guarded_array x(counting(shape_in(how, {3, 4})), how);
    const bool copy = how == layout::broadcast && std::is_same_v<newest, DLManagedTensor>;
    const ig::array back = ig::from_dlpack(ig::to_dlpack<newest>(x.view(), {.copy = copy}));
    EXPECT_TRUE(matches(back, x.initial())) << how;
    if (back.size() == 0) continue;
    EXPECT_EQ(back.data<const int>() == x.view().data<const int>(), !copy) << how;
  }
}

TEST_P(DlpackOut, TheTensorAloneKeepsTheMemoryAndAnyThreadFreesIt) {
  const work_meter meter;
  DLManagedTensor* managed = ig::to_dlpack<DLManagedTensor>(ig::ones({1000}) + 1);
  EXPECT_GE(meter.bytes_held(), 8000);
  std::thread(managed->deleter, managed).join();
  EXPECT_EQ(meter.bytes_held(), 0);
}

TEST_P(DlpackOut, NoExpressionReadsAnExportedArrayLate) {
  const ig::array x = ig::eval(ig::ones({3}));
  const ig::array before = x * 2;
  ig::array other = ig::from_dlpack(ig::to_dlpack<newest>(x));
  const ig::array after = x * 3;
  other += 1;
  EXPECT_TRUE(holds(before, {2, 2, 2}));
  EXPECT_TRUE(holds(after, {3, 3, 3}));
  EXPECT_TRUE(holds(x, {2, 2, 2}));
}

TEST_P(DlpackOut, ALegacyTensorIsNeverReadOnly) {
  const ig::array repeated = ig::broadcast_to(ig::arange(2), {2, 2});
  EXPECT_FAILS(value, "legacy", ig::to_dlpack<DLManagedTensor>(repeated));
  EXPECT_FAILS(value, "legacy", ig::to_dlpack<DLManagedTensor>(ig::ones({2}), {.read_only = true}));
  EXPECT_TRUE(holds(ig::from_dlpack(ig::to_dlpack<DLManagedTensor>(repeated, {.copy = true})), {0, 1, 0, 1}));
}

#ifdef DLPACK_MAJOR_VERSION
TEST_P(DlpackIn, HonoursTheVersionAndTheReadOnlyFlag) {
  producer source;
  source.managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  EXPECT_FAILS(value, "read-only", ig::from_dlpack(&source.managed) += 1);
  source.managed.version.major = 2;
  EXPECT_FAILS(value, "DLPack 2.x", ig::from_dlpack(&source.managed));
  EXPECT_EQ(source.deletions, 2);
}

TEST_P(DlpackOut, SetsTheVersionAndTheFlags) {
  const auto flags_of = [](const ig::array& x, const ig::to_dlpack_options& options = {}) {
    newest* managed = ig::to_dlpack<newest>(x, options);
    EXPECT_EQ(managed->version.major, DLPACK_MAJOR_VERSION);
    const std::uint64_t flags = managed->flags;
    managed->deleter(managed);
    return flags;
  };
  const ig::array x = ig::ones({2});
  EXPECT_EQ(flags_of(x), 0);
  EXPECT_EQ(flags_of(x, {.read_only = true}), DLPACK_FLAG_BITMASK_READ_ONLY);
  EXPECT_EQ(flags_of(ig::broadcast_to(x, {2, 2})), DLPACK_FLAG_BITMASK_READ_ONLY);
  EXPECT_EQ(flags_of(ig::sparse::identity(2).values()), DLPACK_FLAG_BITMASK_READ_ONLY);
  EXPECT_EQ(flags_of(x, {.copy = true}), DLPACK_FLAG_BITMASK_IS_COPIED);
}
#else
TEST_P(DlpackIn, HonoursTheVersionAndTheReadOnlyFlag) { GTEST_SKIP() << "dlpack.h is older than 1.0"; }
#endif

TEST_P(DlpackStreams, PinnedMemoryIsEitherDevicesOnceItsProducerHasDone) {
  const ig::stream theirs;
  for (const ig::device where : {ig::gpu(), ig::cpu, ig::gpu(), ig::cpu}) {
    ig::array pinned = ig::empty_pinned({2, 3}, ig::int32).assign(0);
    producer source;
    source.tensor.data = const_cast<int*>(pinned.data<const int>());
    source.tensor.device = {kDLCUDAHost, 0};
    {
      const ig::stream_scope scope(theirs);
      const ig::array ones = ig::eval(ig::ones({2, 3}, ig::int32));
      keep_stream_busy();
      ig::copy_to(pinned, ones);
    }
    const ig::array x = ig::from_dlpack(&source.managed, {.stream = theirs, .device = where});
    EXPECT_EQ(x.device(), where);
    EXPECT_EQ(ig::sum(x).item<int>(), 6);
  }
}

// The two arrays over one tensor know nothing of each other, so only the hand-over orders their streams.
TEST_P(DlpackStreams, EachCallOrdersOneStreamAfterTheOther) {
  const ig::stream first;
  const ig::stream second;
  const auto on = [](const ig::stream& which, const auto& work) {
    const ig::stream_scope scope(which);
    return work();
  };
  const auto add_late = [](ig::array x) {
    keep_stream_busy();
    x += 1;
  };
  for (int round = 0; round < 4; ++round) {
    const bool producer_waits = round % 2 == 0;
    const auto none = ig::dlpack_stream::none();
    const ig::array x = ig::eval(ig::zeros({1000}));
    on(first, [&] { add_late(x); });
    newest* managed =
        on(first, [&] { return ig::to_dlpack<newest>(x, {.stream = producer_waits ? second : none}); });
    const ig::array y =
        on(second, [&] { return ig::from_dlpack(managed, {.stream = producer_waits ? none : first}); });
    EXPECT_EQ(on(second, [&] { return ig::sum(y).item<int>(); }), 1000);

    on(second, [&] { add_late(y); });
    producer_waits ? on(second, [&] { ig::hand_over(y, first); })
                   : on(first, [&] { ig::take_back(x, second); });
    EXPECT_EQ(on(first, [&] { return ig::sum(x).item<int>(); }), 2000);
  }
}

}  // namespace
}  // namespace ingot_test
