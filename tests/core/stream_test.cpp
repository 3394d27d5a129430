#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Streams);

constexpr int rounds = 3;

TEST_P(Streams, ScopesNestAndBelongToOneThread) {
  const ig::stream initial = ig::current_stream();
  const ig::stream outer;
  const ig::stream inner;
  EXPECT_EQ(outer.device(), ig::default_device());
  EXPECT_EQ(outer.native() != nullptr, on_gpu());
  {
    const ig::stream_scope first(outer);
    {
      const ig::stream_scope second(inner);
      EXPECT_TRUE(ig::current_stream() == inner);
      run_together(1, [&](int) { EXPECT_TRUE(ig::current_stream() == initial); });
    }
    EXPECT_TRUE(ig::current_stream() == outer);
  }
  EXPECT_TRUE(ig::current_stream() == initial);
}

TEST_P(Streams, SynchronizeLeavesPendingArraysPending) {
  const ig::array x = ig::asarray({1, 2}) + 1;
  ig::synchronize();
  EXPECT_TRUE(ig::is_pending(x));
}

TEST_P(Streams, AnArrayDroppedEarlyIsNotReusedEarly) {
  const ig::stream slow;
  const ig::stream fast;
  for (int round = 0; round < rounds; ++round) {
    // The block comes from either stream's share of the pool.
    for (const ig::stream& maker : {slow, fast}) {
      std::optional<ig::stream_scope> scope(std::in_place, maker);
      ig::array ones = ig::eval(ig::ones({1000}));
      scope.emplace(slow);
      keep_stream_busy();
      const ig::array total = ig::sum(ones);
      ones = ig::array();
      scope.emplace(fast);
      const ig::array nines = ig::eval(ig::full({1000}, 9.0));
      EXPECT_EQ(total.item<double>(), 1000);
      EXPECT_EQ(ig::sum(nines).item<double>(), 9000);
    }
  }
}

TEST_P(Streams, ReadsAndWritesOnTwoStreamsKeepProgramOrder) {
  const ig::stream slow;
  ig::array x = ig::eval(ig::zeros({1000}));
  const auto on_slow = [&](const std::function<void()>& work) {
    const ig::stream_scope scope(slow);
    keep_stream_busy();
    work();
  };
  for (int round = 1; round <= rounds; ++round) {
    on_slow([&] { x.assign(round); });
    EXPECT_EQ(ig::sum(x).item<int>(), 1000 * round) << "read after write";

    ig::array total;
    on_slow([&] { total = ig::sum(x); });
    x.assign(-1);
    EXPECT_EQ(total.item<int>(), 1000 * round) << "write after read";

    on_slow([&] { x.assign(5); });
    x.assign(6);
    slow.synchronize();
    EXPECT_EQ(ig::sum(x).item<int>(), 6000) << "write after write";
  }
}

TEST_P(Streams, ArraysOutliveTheirStream) {
  for (int round = 0; round < rounds; ++round) {
    ig::array stored;
    ig::array pending;
    {
      const ig::stream_scope scope{ig::stream()};
      keep_stream_busy();
      stored = ig::eval(ig::full({3}, round));
      pending = stored + 1;
    }
    EXPECT_TRUE(holds(pending + stored, numbers(3, 2 * round + 1)));
  }
}

TEST_P(Streams, WaitOrdersWorkOnMemoryThatIngotCannotTrack) {
  const ig::array owner = ig::eval(ig::zeros({1000}));
  auto* const memory = owner.data<double>();
  ig::synchronize();
  ig::array written = ig::wrap(memory, {1000}, {.device = owner.device()});
  const ig::array read = ig::wrap(memory, {1000}, {.device = owner.device()});
  const ig::stream producer;
  for (int round = 1; round <= rounds; ++round) {
    {
      const ig::stream_scope scope(producer);
      keep_stream_busy();
      written.assign(round);
    }
    ig::current_stream().wait(ig::event(producer));
    EXPECT_EQ(ig::sum(read).item<int>(), 1000 * round);
  }
}

TEST_P(Streams, EventsEndInOrder) {
  const ig::event start;
  keep_stream_busy();
  const ig::event stop;
  ig::event copy = start;
  copy = stop;
  copy.synchronize();
  EXPECT_TRUE(start.done());
  EXPECT_TRUE(stop.done());
  EXPECT_GE(stop.seconds_since(start), 0);
  EXPECT_EQ(stop.seconds_since(copy), 0);
}

TEST_P(Streams, ThreadsShareAnInputEachOnItsOwnStream) {
  // Long enough that each sum is split over many blocks, whose partial results must not mix.
  constexpr std::int64_t n = 300000;
  const ig::array shared = upload(counting({n}));
  run_together(4, [&](int thread) {
    const ig::stream_scope scope{ig::stream()};
    for (int i = 0; i < 50; ++i) {
      const ig::array own = ig::eval(shared + thread);
      ASSERT_EQ(ig::sum(own).item<std::int64_t>(), n * (n - 1) / 2 + n * thread);
    }
  });
}

GPU_SUITE(NativeStreams);

TEST_P(NativeStreams, ABorrowedStreamCarriesTheWorkAndSurvives) {
  const ig::stream owner;
  const ig::array pinned = ig::empty_pinned({1}, ig::int32);
  const int* const seen = pinned.data<const int>();
  for (int round = 1; round <= rounds; ++round) {
    const ig::stream borrowed(owner.native(), owner.device());
    EXPECT_EQ(borrowed.native(), owner.native());
    const ig::stream_scope scope(borrowed);
    keep_stream_busy();
    ig::copy_to(pinned, ig::full({1}, round, ig::int32));
    owner.synchronize();
    EXPECT_EQ(*seen, round);
  }
}

TEST_P(NativeStreams, ArraysOutliveABorrowedStreamAndItsOwner) {
  ig::array x;
  {
    const ig::stream owner;
    const ig::stream_scope scope(ig::stream(owner.native(), owner.device()));
    keep_stream_busy();
    x = ig::eval(ig::full({3}, 2));
  }
  EXPECT_TRUE(holds(x + 1, {3, 3, 3}));
}

TEST_P(NativeStreams, AScopeLeavesOtherDevicesAlone) {
  const ig::stream initial = ig::current_stream(ig::cpu);
  const ig::stream_scope scope{ig::stream()};
  EXPECT_TRUE(ig::current_stream(ig::cpu) == initial);
  EXPECT_FAILS(device, "", ig::event().seconds_since(ig::event(initial)));
}

}  // namespace
}  // namespace ingot_test
