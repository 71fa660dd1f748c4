#include "harness/measure/clock_keeper.hpp"

#include "tests/support/support.hpp"

namespace crosspass {
namespace {

/// A made-up GPU, five times as slow until it has been busy for 0.4 s.
class Clocks : public testing::Test {
 protected:
  static constexpr double ramp = 400'000;

  /// The microseconds that a wake takes, and its answer.
  std::pair<double, bool> wake() {
    const double before = busy;
    const bool had_slowed = keeper.wake();
    return {busy - before, had_slowed};
  }

  double busy = 0;
  double run_time = 30;
  double hiccup = 0;
  ClockKeeper keeper{[this](int runs) {
    const double time = runs * run_time * (busy < ramp ? 5 : 1) + std::exchange(hiccup, 0);
    busy += time;
    return time;
  }};
};

TEST_F(Clocks, TheFirstWakeDoesNotTakeASteadyLowClockForTheTop) {
  EXPECT_GT(wake().first, ramp);
  EXPECT_THAT(wake(), testing::Pair(testing::Lt(1000), false));
}

TEST_F(Clocks, ADeviceThatSlowedIsLoadedUntilItIsBack) {
  wake();
  busy = 0;
  EXPECT_THAT(wake(), testing::Pair(testing::DoubleNear(ramp + 2000, 2000), true));
}

TEST_F(Clocks, OneLateBatchIsNoSlowdown) {
  wake();
  hiccup = 5000;
  EXPECT_FALSE(wake().second);
}

TEST_F(Clocks, ADeviceThatStaysSlowIsWaitedForOnce) {
  wake();
  run_time *= 1.3;
  EXPECT_THAT(wake(), testing::Pair(testing::Lt(2e6), true));
  EXPECT_THAT(wake(), testing::Pair(testing::Lt(1000), false));
}

}  // namespace
}  // namespace crosspass
