#include "harness/measure/clock_keeper.hpp"

#include <algorithm>

namespace crosspass {
namespace {

/// An H200 takes 0.43 s of steady load to get from 345 to 1980 MHz.
constexpr double ramp_time = 600'000;
/// Long enough that the wait for it hardly counts.
constexpr double least_batch_time = 250;
constexpr double tolerance = 1.05;
/// A change of API, or another program's frame, is over sooner.
constexpr double passing_delay = 20'000;

}  // namespace

void ClockKeeper::learn_pace() {
  for (double spent = 0; spent < ramp_time || std::isinf(pace_);) {
    const double time = load_(runs_);
    spent += time;
    pace_ = std::min(pace_, time);
    if (time < least_batch_time) {
      runs_ *= 2;
      pace_ = INFINITY;
    }
  }
}

bool ClockKeeper::wake() {
  if (std::isinf(pace_)) learn_pace();
  double least = INFINITY;
  double delay = 0;
  while (delay < 2 * ramp_time) {
    const double time = load_(runs_);
    least = std::min(least, time);
    if (time <= tolerance * pace_) break;
    delay += time;
  }
  // A device that is hot, or shared, may not get back to its pace. It is not waited for again.
  pace_ = least <= tolerance * pace_ ? std::min(pace_, least) : least;
  return delay > passing_delay;
}

}  // namespace crosspass
