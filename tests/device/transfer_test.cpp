#include "harness/sync/trip.hpp"
#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

constexpr Place all_places[] = {Place::host, Place::gl_texture, Place::gl_buffer, Place::cl_image,
                                Place::cl_buffer};

using Transfers = DeviceTest;

TEST_F(Transfers, OddRowsSurviveEveryPairOfLayoutsWithoutOverrun) {
  for (const Api api : {Api::opencl, Api::opengl}) {
    Device& it = machine().device(api);
    for (const PixelFormat format :
         {formats::r8, formats::r16f, formats::rgba8, formats::rgba16, formats::rgba32f}) {
      const Shape shape{{37, 11}, format};
      const Image known = make_pattern(Pattern::noise, shape);
      const std::size_t wide = shape.row_bytes() + 5 * format.pixel_bytes();
      const Layout layouts[] = {{Storage::image, shape},
                                {Storage::buffer, shape},
                                aligned_layout(Storage::buffer, shape),
                                {Storage::buffer, shape, wide}};
      for (const Layout& from : layouts) {
        for (const Layout& to : layouts) {
          const auto first = it.allocate(from);
          const auto pinned = it.allocate({Storage::host, shape, to.stride});
          const auto second = it.allocate(to);
          it.fill(*first, poison);
          it.upload(known.view(), *first);
          it.copy(*first, *second);
          it.copy(*second, *pinned);

          std::vector<std::byte> guarded(wide * 11, poison);
          Memory host(ImageView{guarded.data(), shape, wide});
          it.copy(*second, host);
          it.finish();
          EXPECT_TRUE(same_pixels(host.pixels(), known.view())) << to_string(api) << " " << to_string(format);
          EXPECT_TRUE(same_pixels(pinned->pixels(), known.view()))
              << to_string(api) << " " << to_string(format);
          for (int y = 0; y < 11; ++y)
            EXPECT_EQ(
                std::count(host.pixels().row(y) + shape.row_bytes(), host.pixels().row(y) + wide, poison),
                5 * format.pixel_bytes());
        }
      }
    }
  }
}

TEST_F(Transfers, EveryWayThatWorksNeverGivesAStaleFrame) {
  for (const Way& way : all_ways) {
    Result row;
    try {
      stress(device(Backend::gl_compute), device(Backend::opencl), machine().route(way), row);
      EXPECT_EQ(row.status, Status::ok) << to_string(way) << ": " << row.reason;
    } catch (const Error& error) {
      EXPECT_TRUE(way.route != RouteKind::host_copy && way.route != RouteKind::host_mapped) << error.what();
      EXPECT_EQ(error.code(), ErrorCode::unsupported) << error.what();
    }
  }
}

TEST_F(Transfers, APipelineIsRightForEveryPlacementOnEveryRoute) {
  const Workload blur = blur_workload();
  const Workload histogram = histogram_workload();
  Fixture fixture(chain_works(std::array{&blur, &histogram}, {{67, 45}, formats::rgba8}, {{"taps", "3"}}),
                  Pattern::noise);
  for (const RouteKind route :
       {RouteKind::host_copy, RouteKind::host_mapped, RouteKind::gl_sharing, RouteKind::external_memory}) {
    for (const Place input : all_places) {
      for (const Place output : all_places) {
        const std::vector<Result> rows = verify(fixture, {.placement = {input, output, route}});
        ASSERT_EQ(rows.size(), 9);
        for (const Result& row : rows) {
          const bool may_be_missing = route >= RouteKind::gl_sharing && row.reason.contains("does not work");
          EXPECT_TRUE(row.status == Status::ok || may_be_missing)
              << row.name << " by " << to_string(route) << ": " << row.reason;
        }
      }
    }
  }
}

TEST_F(Transfers, DataCrossesOnlyWhenItMustAndOnceForAllStages) {
  const Workload blur = blur_workload();
  Fixture fixture(chain_works(std::array{&blur, &blur}, {{64, 8}, formats::rgba8}, {{"taps", "3"}}),
                  Pattern::noise);
  const auto handovers = [&](Backend backend) {
    Selector untuned(machine(), {});
    Trial trial(machine(), fixture,
                line_up(machine(), untuned, fixture.works(),
                        {.backends = {backend}, .placement = {Place::gl_texture, Place::gl_buffer}})[0]);
    std::vector<std::string> names;
    trial.run_stepwise([&](const std::string& name, Device&, const std::function<void()>& enqueue) {
      if (name.starts_with("hand")) names.push_back(name);
      enqueue();
    });
    trial.finish();
    return names;
  };
  EXPECT_THAT(handovers(Backend::gl_compute), testing::IsEmpty());
  EXPECT_THAT(handovers(Backend::opencl), testing::ElementsAre("hand to OpenCL", "hand to OpenGL"));
}

TEST_F(Transfers, DifferentGpusAreBothNamedAndGetALabelledCopy) {
  Machine apart({});
  auto& other = const_cast<DeviceInfo&>(apart.device(Api::opencl).info());
  other = {.api = Api::opencl, .name = "Second GPU", .kind = DeviceKind::discrete, .limits = other.limits};
  EXPECT_THAT(
      error_of(ErrorCode::unsupported, [&] { apart.route(Way{RouteKind::external_memory}); }),
      HasSubstr("OpenGL runs on " + apart.device(Api::opengl).info().name + " and OpenCL on Second GPU"));

  const Workload blur = blur_workload();
  Fixture fixture({{&blur, make_problem(blur, {{33, 9}, formats::rgba8}, {{"taps", "3"}})}}, Pattern::noise);
  const Lineup lineup{.backends = {Backend::opencl}, .placement = {Place::gl_texture, Place::gl_texture}};
  const Result row = verify(fixture, lineup, apart).at(0);
  EXPECT_EQ(row.status, Status::ok) << row.reason;
  EXPECT_THAT(row.route, testing::StartsWith("host-"));
}

TEST_F(Transfers, ATextureThatGlHasNoRoomForIsRefusedAndLeavesTheDeviceWorking) {
  Device& gl = device(Backend::gl_compute);
  if (!gl.info().name.starts_with("llvmpipe")) GTEST_SKIP() << "llvmpipe alone is known to refuse this size";
  EXPECT_THAT(error_of(ErrorCode::unsupported,
                       [&] { gl.allocate({Storage::image, {{16384, 16384}, formats::rgba32f}}); }),
              HasSubstr("no room for a texture of 4 GiB"));
  EXPECT_EQ(expect_right(histogram_workload(), make_pattern(Pattern::noise, {{9, 9}, formats::r8}), {},
                         only(Backend::gl_compute))
                .size(),
            1);
}

TEST_F(Transfers, AFloatPipelineIsCheckedStageByStage) {
  const Workload blur = blur_workload();
  const Workload histogram = histogram_workload();
  Fixture fixture(chain_works(std::array{&blur, &histogram}, {{200, 100}, formats::r16f},
                              {{"taps", "3"}, {"bins", "4096"}}),
                  Pattern::noise);
  for (const Result& row : verify(fixture, {}))
    EXPECT_EQ(row.status, Status::ok) << row.name << ": " << row.reason;
}

}  // namespace
}  // namespace crosspass
