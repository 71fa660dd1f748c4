#include "backends/pairing.hpp"
#include "core/candidates.hpp"
#include "core/plan_check.hpp"
#include "tests/support/support.hpp"

namespace crosspass {
namespace {

/// The least that GL 4.3 promises.
constexpr Limits least_gl{1024, {1024, 1024}, {65535, 65535}, 32 << 10, 16 << 20, 16384, 8};

Plan one_dispatch() {
  const Layout layout{Storage::buffer, {{8, 8}, formats::rgba8}};
  const Kernel kernel{.bindings = {{"a", "input"}, {"b", "output", Access::storage, Use::write}}};
  return {{{"input", Role::input, layout}, {"output", Role::output, layout}},
          {{"work", Dispatch{kernel, {}, {8, 8}, {1, 1}}}}};
}

std::string fault_after(ErrorCode code, const std::function<void(Plan&, Dispatch&)>& change) {
  Plan plan = one_dispatch();
  change(plan, std::get<Dispatch>(plan.passes[0].work));
  return error_of(code, [&] { check_plan(plan, Api::opengl, least_gl); });
}

TEST(PlanCheck, NamesEachMisuse) {
  EXPECT_NO_THROW(check_plan(one_dispatch(), Api::opengl, least_gl));
  const auto misuse = [](const std::function<void(Plan&, Dispatch&)>& change) {
    return fault_after(ErrorCode::bad_input, change);
  };
  EXPECT_THAT(misuse([](Plan&, Dispatch& it) { it.kernel.bindings[0].use = Use::write; }),
              HasSubstr("writes to the input"));
  EXPECT_THAT(misuse([](Plan&, Dispatch& it) { it.kernel.bindings[0].access = Access::sampled; }),
              HasSubstr("needs an image"));
  EXPECT_THAT(misuse([](Plan&, Dispatch& it) { it.kernel.bindings[0].resource = "other"; }),
              HasSubstr("no resource 'other'"));
  EXPECT_THAT(misuse([](Plan&, Dispatch& it) { it.kernel.bindings.pop_back(); }),
              HasSubstr("no pass writes the output"));
  EXPECT_THAT(misuse([](Plan& it, Dispatch&) { it.resources[0].role = Role::scratch; }),
              HasSubstr("before anything writes it"));
  EXPECT_THAT(misuse([](Plan& it, Dispatch&) { it.resources[1].name = "input"; }),
              HasSubstr("two resources"));
}

TEST(PlanCheck, NamesEachLimit) {
  const auto limit = [](const std::function<void(Plan&, Dispatch&)>& change) {
    return fault_after(ErrorCode::unsupported, change);
  };
  EXPECT_THAT(limit([](Plan&, Dispatch& it) { it.group = {64, 32}; }),
              HasSubstr("limit of 1024 invocations"));
  EXPECT_THAT(limit([](Plan&, Dispatch& it) { it.grid = {65536, 1}; }), HasSubstr("limit of 65535x65535"));
  EXPECT_THAT(limit([](Plan&, Dispatch& it) { it.shared_bytes = 33 << 10; }), HasSubstr("limit of 32 KiB"));
  EXPECT_THAT(limit([](Plan& it, Dispatch&) {
                it.resources[0].layout = {Storage::buffer, {{4096, 4096}, formats::rgba8}};
              }),
              HasSubstr("limit of 16 MiB"));
}

TEST(Candidates, AutomaticGroupsShrinkAndExplicitOnesAreRefused) {
  const Workload blur = blur_workload();
  Target target{make_problem(blur, {{64, 64}, formats::rgba8}), Backend::opencl, least_gl};
  target.limits.group_invocations = 4;
  const Candidate automatic = plan_default(blur, target);
  EXPECT_LE(std::get<Dispatch>(automatic.plan.passes[0].work).group.area(), 4);
  EXPECT_THAT(
      error_of(ErrorCode::unsupported, [&] { plan_variant(*automatic.variant, target, {{"group", "8x8"}}); }),
      HasSubstr("limit of 4 invocations"));
}

TEST(Candidates, EveryBackendHasADefaultAtTheLargestSizeOnTheLeastDevice) {
  for (const Workload& workload : {blur_workload(), histogram_workload(), block_sum_workload()}) {
    for (const Backend backend : all_backends) {
      Limits limits = least_gl;
      limits.loop_iterations = 65535;
      const Target target{make_problem(workload, {{16384, 16384}, formats::rgba8}), backend, limits};
      EXPECT_EQ(plan_default(workload, target).plan.layouts(Role::input)[0].storage, Storage::image)
          << workload.name;
    }
  }
}

DeviceInfo gpu(const std::string& name, DeviceKind kind = DeviceKind::discrete) {
  return {.name = name, .uuid = name, .kind = kind};
}

TEST(Candidates, TheMatrixBlurStopsWhereItsRegistersEnd) {
  const Workload blur = blur_workload();
  const auto variant_for = [&](PixelFormat format, int taps, const Settings& fixed = {}) {
    const Problem problem =
        make_problem(blur, {{6, 383}, format}, {{"taps", std::to_string(taps)}, {"sigma", "50"}});
    Limits limits{1024, {1024, 1024}, {65535, 65535}, 48 << 10, 1 << 30};
    limits.has_ptx_mma = true;
    return plan_default(blur, {problem, Backend::opencl, limits}, fixed).variant->name;
  };
  EXPECT_EQ(variant_for(formats::rgba8, 65), "matrix");
  EXPECT_EQ(variant_for(formats::rgba8, 17, {{"tiles", "2"}, {"group", "256"}}), "matrix");
  EXPECT_EQ(variant_for(formats::r8, 145), "matrix");
  EXPECT_EQ(variant_for(formats::r8, 147), "runs");
  EXPECT_EQ(variant_for(formats::rgba8, 67), "runs");
  EXPECT_THAT(error_of(ErrorCode::unsupported, [&] { variant_for(formats::rgba8, 101, {{"tiles", "2"}}); }),
              HasSubstr("too few registers"));
  for (const Settings& spilling : {Settings{{"tiles", "2"}}, Settings{{"tiles", "1"}, {"group", "512"}}}) {
    EXPECT_THAT(error_of(ErrorCode::unsupported, [&] { variant_for(formats::rgba8, 33, spilling); }),
                HasSubstr("too few registers"));
  }
}

TEST(Candidates, ARefusedMatrixBlurIsFollowedByItsNeighboursAndThenAnotherVariant) {
  const Workload blur = blur_workload();
  Target target{make_problem(blur, {{640, 480}, formats::rgba8}), Backend::opencl, least_gl};
  target.limits.has_ptx_mma = true;
  const Candidate usual = plan_default(blur, target);
  ASSERT_TRUE(compiler_may_refuse(usual.plan));

  std::vector<Candidate> stand_ins = stand_ins_for(usual, blur, target);
  ASSERT_EQ(stand_ins.size(), usual.config.values().size() + 1);
  EXPECT_FALSE(compiler_may_refuse(stand_ins.back().plan));
  stand_ins.pop_back();
  for (const Candidate& neighbour : stand_ins) {
    EXPECT_EQ(neighbour.variant, usual.variant);
    EXPECT_NE(neighbour.config, usual.config);
  }
}

TEST(Candidates, AnImageIsBlurredInOnePassOnlyWhereThatIsFaster) {
  const Workload blur = blur_workload();
  const auto variant_for = [&](PixelFormat format, const char* taps, Storage held_as) {
    Target target{make_problem(blur, {{640, 480}, format}, {{"taps", taps}}), Backend::gl_compute, least_gl};
    target.held_as = held_as;
    return plan_default(blur, target).variant->name;
  };
  for (const PixelFormat format : {formats::r8, formats::rgba8}) {
    EXPECT_EQ(variant_for(format, "33", Storage::image), "fused");
    EXPECT_EQ(variant_for(format, "49", Storage::image), "runs");
  }
  EXPECT_EQ(variant_for(formats::rgba32f, "17", Storage::image), "runs");
  EXPECT_EQ(variant_for(formats::rgba32f, "17", Storage::buffer), "fused");
}

TEST(Pairing, TakesOneGpuForBothApis) {
  const std::vector cl{gpu("PoCL", DeviceKind::software), gpu("B"), gpu("A")};
  EXPECT_EQ(pair_devices(cl, std::vector{gpu("A")}, {}).cl, 2);
  EXPECT_EQ(pair_devices(cl, std::vector{gpu("A")}, {.cl = "b"}).cl, 1);
  EXPECT_EQ(pair_devices(cl, std::vector{gpu("llvmpipe", DeviceKind::software)}, {}).cl, 1);
  EXPECT_EQ(pair_devices(cl, {}, {.both = "0"}).cl, 0);
  EXPECT_THAT(refusal_of([&] { pair_devices(cl, {}, {.cl = "radeon"}); }), HasSubstr("PoCL, B, A"));

  const std::vector laptop{gpu("Intel", DeviceKind::integrated), gpu("GeForce")};
  const Pairing pairing = pair_devices(laptop, laptop, {});
  EXPECT_EQ(pairing.cl, 1);
  EXPECT_EQ(pairing.gl, 1);
}

}  // namespace
}  // namespace crosspass
