#include "core/barrier_tracker.hpp"
#include "tests/support/support.hpp"

namespace crosspass {
namespace {

using enum Barrier;

class BarrierTest : public testing::Test {
 protected:
  Barriers read(AccessHistory& history, Barrier path) {
    return tracker.before(std::array{Touch{&history, path, false}});
  }
  Barriers write(AccessHistory& history, Barrier path) {
    return tracker.before(std::array{Touch{&history, path, true}});
  }

  BarrierTracker tracker;
  AccessHistory a;
  AccessHistory b;
};

TEST_F(BarrierTest, EachNextUseOfAStoreGetsItsOwnBitOnce) {
  EXPECT_EQ(write(a, shader_image_access), 0);
  for (int index = 0; index < barrier_count; ++index) {
    const auto path = static_cast<Barrier>(index);
    EXPECT_EQ(read(a, path), bit(path));
    EXPECT_EQ(read(a, path), 0);
  }
}

TEST_F(BarrierTest, TheBitFollowsFromTheBinding) {
  EXPECT_EQ(barrier_for(Access::sampled, Storage::image), texture_fetch);
  EXPECT_EQ(barrier_for(Access::image, Storage::image), shader_image_access);
  EXPECT_EQ(barrier_for(Access::storage, Storage::buffer), shader_storage);
  EXPECT_EQ(barrier_for(Access::target, Storage::image), framebuffer);
  EXPECT_EQ(barrier_for(Access::transfer, Storage::image), texture_update);
  EXPECT_EQ(barrier_for(Access::transfer, Storage::buffer), buffer_update);
}

TEST_F(BarrierTest, WhatGlOrdersByItselfNeedsNone) {
  EXPECT_EQ(write(a, framebuffer), 0);
  EXPECT_EQ(read(a, texture_fetch), 0);
  EXPECT_EQ(write(a, framebuffer), 0);
  EXPECT_EQ(write(b, buffer_update), 0);
  EXPECT_EQ(write(b, shader_storage), 0);
}

TEST_F(BarrierTest, AStoreWaitsForEarlierReadsAndStores) {
  EXPECT_EQ(read(a, texture_fetch), 0);
  EXPECT_EQ(write(a, shader_image_access), bit(shader_image_access));
  EXPECT_EQ(write(a, shader_image_access), bit(shader_image_access));
}

TEST_F(BarrierTest, OneBarrierPaysForAllThatWasStoredBeforeIt) {
  write(a, shader_storage);
  write(b, shader_storage);
  EXPECT_EQ(read(a, shader_storage), bit(shader_storage));
  EXPECT_EQ(read(b, shader_storage), 0);
}

TEST_F(BarrierTest, ABarrierBeforeAStoreDoesNotPayForIt) {
  write(a, shader_storage);
  EXPECT_EQ(tracker.before(std::array{Touch{&a, shader_storage, false}, Touch{&b, shader_storage, true}}),
            bit(shader_storage));
  EXPECT_EQ(read(b, shader_storage), bit(shader_storage));
}

TEST_F(BarrierTest, ForeignStoresAndBarriersCount) {
  tracker.assume_stored(a);
  EXPECT_EQ(read(a, texture_fetch), bit(texture_fetch));
  tracker.issued(all_barriers);
  EXPECT_EQ(read(a, framebuffer), 0);
}

}  // namespace
}  // namespace crosspass
