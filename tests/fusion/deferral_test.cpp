#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Deferral);

TEST_P(Deferral, AWriteFirstEvaluatesWhatReadsItsTarget) {
  ig::array x = ig::asarray({1, 2, 3});
  const ig::array direct = x * 2;
  const ig::array nested = (direct + 1) * (x - 1);
  const ig::array through_a_view = ig::flip(x) + 0;
  const ig::array view_of_pending = (x + 10)(ig::slice(1, {}));
  const ig::array copy = x.copy();
  x(ig::slice(1, {})) = 0;
  x += 100;
  EXPECT_TRUE(holds(direct, {2, 4, 6}));
  EXPECT_TRUE(holds(nested, {0, 5, 14}));
  EXPECT_TRUE(holds(through_a_view, {3, 2, 1}));
  EXPECT_TRUE(holds(view_of_pending, {12, 13}));
  EXPECT_TRUE(holds(copy, {1, 2, 3}));
}

TEST_P(Deferral, AWriteToAPendingArrayLeavesItsReadersAndInputs) {
  const ig::array x = ig::asarray({1, 2});
  ig::array y = x + 1;
  const ig::array alias = y;
  const ig::array reader = y * 10;
  y += 5;
  EXPECT_TRUE(holds(alias, {7, 8}));
  EXPECT_TRUE(holds(reader, {20, 30}));
  EXPECT_TRUE(holds(x, {1, 2}));
}

TEST_P(Deferral, AReaderFollowsAnInputThatWasEvaluatedSince) {
  ig::array y = ig::asarray({1, 2}) + 1;
  const ig::array reader = y * 10;
  ig::eval(y);
  y.assign(0);
  EXPECT_TRUE(holds(reader, {20, 30}));
}

TEST_P(Deferral, ANamedRightSideKeepsItsValue) {
  ig::array y = ig::asarray({1, 2});
  const ig::array step = y * 3;
  y += step;
  y += step + 1;
  EXPECT_TRUE(holds(y, {8, 15}));
  EXPECT_TRUE(holds(step, {3, 6}));
}

TEST_P(Deferral, AWriteLeavesOtherExpressionsPending) {
  ig::array x = ig::asarray({1, 2});
  const ig::array other = ig::asarray({3, 4}) + 1;
  x += 1;
  EXPECT_TRUE(ig::is_pending(other));
}

TEST_P(Deferral, AnExportFirstEvaluatesWhatReadsIt) {
  const ig::array x = ig::asarray({1, 2});
  const ig::array before = x + 1;
  x.data<int>();
  EXPECT_FALSE(ig::is_pending(before));
  EXPECT_FALSE(ig::is_pending(x + 1));
  EXPECT_FALSE(ig::is_pending(ig::flip(x) + 1));
}

TEST_P(Deferral, AReadOnlyExportKeepsFusion) {
  const ig::array x = ig::asarray({1, 2}) * 2;
  x.data<const int>();
  EXPECT_FALSE(ig::is_pending(x));
  EXPECT_TRUE(ig::is_pending(x + 1));
}

TEST(ForeignMemory, IsNeverReadLate) {
  int values[] = {1, 2, 3};
  const ig::array exported = ig::asarray({1, 2, 3}, {}, ig::cpu);
  const std::pair<ig::array, int*> cases[] = {{ig::wrap(values, {3}), values},
                                              {ig::wrap(static_cast<const int*>(values), {3}), values},
                                              {exported, exported.data<int>()}};
  for (const auto& [x, memory] : cases) {
    memory[0] = 1;
    const arrays results = {x + 0, x.copy(), x.astype(ig::float32),
                            ig::reshape(ig::flip(ig::flip(x) * 1), {3})};
    memory[0] = 99;
    for (const ig::array& result : results) EXPECT_TRUE(holds(result, {1, 2, 3}));
  }
}

/// Memory on the default device that Ingot sees only through wrapped pointers.
class foreign_memory {
 public:
  explicit foreign_memory(const host_array& values) : owner_(upload(values)), first_(owner_.data<int>()) {}
  ig::array wrap(std::int64_t start, std::int64_t length) const {
    return ig::wrap(first_ + start, {length}, {.device = owner_.device()});
  }

 private:
  ig::array owner_;
  int* first_;
};

TEST_P(Deferral, InsideFuseWrappedMemoryFusesAndSettlesAtTheEnd) {
  const foreign_memory memory(counting({3}));
  const ig::array x = memory.wrap(0, 3);
  ig::array result;
  const work_meter meter;
  ig::fuse([&] {
    ig::fuse([&] { result = x + 1; });
    result = result * x - 2;
    EXPECT_TRUE(ig::is_pending(result));
  });
  EXPECT_FALSE(ig::is_pending(result));
  EXPECT_LE(meter.launches(), 2);
  EXPECT_TRUE(holds(result, {-2, 0, 4}));

  const work_meter one_scope;
  ig::fuse([&] { result = (x + 1) * x - 2; });
  EXPECT_EQ(one_scope.launches(), 1);
}

TEST_P(Deferral, FuseSettlesWhenItsBodyThrows) {
  const foreign_memory memory(counting({3}));
  const ig::array x = memory.wrap(0, 3);
  ig::array result;
  const auto body = [&] {
    result = x + 1;
    x(3);
  };
  EXPECT_THROW(ig::fuse(body), ig::index_error);
  EXPECT_FALSE(ig::is_pending(result));
  EXPECT_FALSE(ig::is_pending(x + 1));
}

TEST_P(Deferral, TwoWrapsOfOneMemoryAreSeenToOverlap) {
  constexpr std::int64_t n = 50000;
  const host_array shifted = tabulate(ig::int32, {n}, [](std::int64_t i) { return i > 0 ? i - 1 : 0; });
  const foreign_memory plain(counting({n}));
  plain.wrap(1, n - 1).assign(plain.wrap(0, n - 1));
  EXPECT_TRUE(matches(plain.wrap(0, n), shifted));

  const foreign_memory fused(counting({n}));
  ig::array reader;
  ig::fuse([&] {
    reader = fused.wrap(0, n) * 1;
    fused.wrap(1, n - 1).assign(fused.wrap(0, n - 1) * 1);
  });
  EXPECT_TRUE(matches(fused.wrap(0, n), shifted));
  EXPECT_TRUE(matches(reader, counting({n})));
}

TEST_P(Deferral, ThreadsEvaluateASharedPendingArrayOnce) {
  const ig::array x = upload(counting({20000}));
  const std::vector<int> expected = (x * 2 + 1).to_vector<int>();
  for (int round = 0; round < 20; ++round) {
    const ig::array shared = x * 2 + 1;
    const work_meter meter;
    run_together(4, [&](int) { EXPECT_FALSE(ig::is_pending(ig::eval(shared))); });
    ASSERT_EQ(meter.launches(), 1);

    const ig::array unread = x * 2 + 1;
    run_together(4, [&](int) { EXPECT_TRUE(unread.to_vector<int>() == expected); });
  }
}

// No thread writes an array that another holds: `doubled` is its own array, though it is still pending.
TEST_P(Deferral, OneThreadWritesAnInputWhileAnotherReducesAnExpressionOfIt) {
  for (int round = 0; round < 200; ++round) {
    ig::array x = ig::eval(ig::ones({20000}, ig::int32));
    const ig::array doubled = x * 2;
    run_together(2, [&](int thread) {
      if (thread == 0) {
        x.assign(7);
      } else {
        EXPECT_EQ(ig::sum(doubled + 1).item<int>(), 60000);
      }
    });
    ASSERT_EQ(ig::sum(doubled).item<int>(), 40000);
  }
}

TEST_P(Deferral, ThreadsBuildOnAndDropOneExpression) {
  const ig::array x = upload(counting({100}));
  for (int round = 0; round < 50; ++round) {
    arrays handles(4, x + 1);
    run_together(4, [&](int thread) {
      const ig::array own = std::move(handles[thread]) * thread;
      for (int i = 0; i < 20; ++i) static_cast<void>(own + x);
      EXPECT_EQ(ig::sum(own).item<int>(), 5050 * thread);
    });
  }
}

}  // namespace
}  // namespace ingot_test
