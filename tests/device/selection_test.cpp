#include "harness/tune/tuner.hpp"
#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

class Selecting : public DeviceTest {
 protected:
  void store(Backend backend, PixelFormat format, double time, Size size = {100, 100}) {
    const Problem problem = make_problem(blur, {size, format});
    const Candidate candidate = plan_variant(*std::ranges::find(blur.variants, "two-pass", &Variant::name),
                                             target_for(machine(), problem, backend, std::nullopt));
    tuning.device(device(backend).info())
        .kernels.push_back({"blur", problem, backend,
                            place_of(api_of(backend), candidate.plan.layouts(Role::input)[0].storage),
                            "two-pass", candidate.config, source_hash(candidate.plan), time});
  }

  Selection select(PixelFormat format, const Placement& placement = {}, Size size = {100, 100}) {
    Selector selector(machine(), {tuning});
    return selector.explain(selector.rank(all_backends, blur, make_problem(blur, {size, format}), placement),
                            placement);
  }

  Workload blur = blur_workload();
  Tuning tuning;
};

TEST_F(Selecting, WithNoTuningTheDataStaysWhereItIs) {
  const Selection selection = select(formats::rgba8, {Place::gl_texture, Place::gl_texture});
  EXPECT_EQ(selection.backend, Backend::gl_compute);
  EXPECT_EQ(selection.basis, Basis::defaults);
  EXPECT_FALSE(selection.predicted_time || selection.route);
  EXPECT_THAT(selection.reason, HasSubstr("nothing is tuned"));
}

TEST_F(Selecting, EachFormatHasItsOwnChoice) {
  for (const PixelFormat format : {formats::r8, formats::rgba8}) {
    store(Backend::opencl, format, 90);
    store(Backend::gl_compute, format, format == formats::r8 ? 50 : 20);
    store(Backend::gl_fragment, format, 30);
  }
  EXPECT_EQ(select(formats::r8).backend, Backend::gl_fragment);
  EXPECT_EQ(select(formats::rgba8).backend, Backend::gl_compute);
  EXPECT_EQ(select(formats::rgba8).runner_up.value().backend, Backend::gl_fragment);
  EXPECT_EQ(select(formats::rgba8).basis, Basis::measured);
}

TEST_F(Selecting, SizesBetweenAreInterpolated) {
  store(Backend::opencl, formats::r8, 10, {100, 100});
  store(Backend::opencl, formats::r8, 30, {300, 100});
  const Selection selection = select(formats::r8, {}, {200, 100});
  EXPECT_EQ(selection.predicted_time, 20);
  EXPECT_EQ(selection.basis, Basis::interpolated);
}

TEST_F(Selecting, TimesFromElsewhereDoNotCountAsMeasured) {
  store(Backend::opencl, formats::r8, 10);
  tuning.devices[0].kernels[0].source_hash = "old";
  EXPECT_THAT(select(formats::r8).reason, HasSubstr("before its kernel changed"));
  tuning.devices[0].info.driver = "0.1";
  EXPECT_EQ(select(formats::r8).basis, Basis::similar);
  EXPECT_THAT(select(formats::r8).reason, HasSubstr("tuned with driver 0.1"));
  tuning.devices[0].info.name = "its sibling";
  EXPECT_THAT(select(formats::r8).reason, HasSubstr("on a like device, its sibling"));
  tuning.devices[0].info.vendor = "another vendor";
  EXPECT_EQ(select(formats::r8).basis, Basis::defaults);
}

TEST_F(Selecting, OpenClWinsATextureOnlyByMoreThanTheTrip) {
  const std::string route = to_string(machine().route(Placement()).kind());
  store(Backend::opencl, formats::rgba8, 100);
  store(Backend::gl_compute, formats::rgba8, 5000);
  tuning.devices[0].moves = {
      {true, Place::gl_texture, Place::cl_buffer, formats::rgba8, route, {{64, 300}, {40'000, 310}}},
      {false, Place::cl_buffer, Place::gl_texture, formats::rgba8, route, {{64, 300}, {40'000, 320}}}};
  tuning.devices[1].moves = {{true, Place::gl_texture, Place::gl_buffer, formats::rgba8, "", {{64, 1}}},
                             {false, Place::gl_buffer, Place::gl_texture, formats::rgba8, "", {{64, 1}}}};
  store(Backend::gl_fragment, formats::rgba8, 1000);
  const Placement on_textures{Place::gl_texture, Place::gl_texture};
  const Selection far = select(formats::rgba8, on_textures);
  EXPECT_EQ(far.backend, Backend::opencl);
  EXPECT_EQ(far.predicted_time, 430);
  EXPECT_EQ(to_string(far.route.value()), route);

  tuning.devices[1].kernels.back().time = 435;
  EXPECT_EQ(select(formats::rgba8, on_textures).backend, Backend::gl_fragment);
  EXPECT_THAT(select(formats::rgba8, on_textures).reason, HasSubstr("a tie, so the data stays"));
}

TEST_F(Selecting, AnImageIsNoQuickerToUploadThanABuffer) {
  store(Backend::gl_compute, formats::rgba8, 10);
  store(Backend::gl_fragment, formats::rgba8, 20);
  tuning.devices[0].moves = {{true, Place::host, Place::gl_buffer, formats::rgba8, "", {{40'000, 200}}},
                             {true, Place::host, Place::gl_texture, formats::rgba8, "", {{40'000, 180}}}};
  Selector selector(machine(), {tuning});
  const std::vector<Option> ranked =
      selector.rank(std::array{Backend::gl_compute, Backend::gl_fragment}, blur,
                    make_problem(blur, {{100, 100}, formats::rgba8}), {Place::host});
  EXPECT_EQ(ranked.at(0).choice.predicted_time, 210);
  EXPECT_EQ(ranked.at(1).choice.predicted_time, 220);
}

TEST_F(Selecting, AWrongCandidateNeverWinsTheTuning) {
  // The fastest config does almost none of the work.
  std::erase_if(blur.variants, [](const Variant& variant) { return variant.name != "two-pass"; });
  blur.variants[0].plan = [plan = blur.variants[0].plan](const Target& target, const Settings& config) {
    Plan it = plan(target, config);
    if (config.text("group") == "8x8" && target.problem.shape.size.width > 64)
      std::get<Dispatch>(it.passes[0].work).grid = {1, 1};
    return it;
  };
  Monitor monitor;
  Racer racer(machine(), monitor);
  const TuneOutcome outcome = tune(racer, blur,
                                   {formats::rgba8,
                                    {},
                                    {{64, 64}, {1024, 256}},
                                    only(Backend::gl_compute, "two-pass", {{"access", {"buffer"}}}),
                                    Seconds(600),
                                    true});
  ASSERT_EQ(outcome.winners.size(), 2);
  EXPECT_NE(outcome.winners[1].config.text("group"), "8x8");
  EXPECT_EQ(outcome.tried, outcome.possible);
  EXPECT_EQ(outcome.tuning.devices.at(0).moves.size(), 16);
}

TEST_F(Selecting, ATuningThatEndsAfterOneVariantCanPriceItsMoves) {
  struct Impatient final : Monitor {
    void progress(const std::string& activity) override { stop |= activity.contains("/fused/"); }
    [[nodiscard]] bool interrupted() const override { return stop; }
    bool stop = false;
  } monitor;
  std::erase_if(blur.variants, [](const Variant& it) { return it.name != "two-pass" && it.name != "fused"; });
  std::ranges::find(blur.variants, "fused", &Variant::name)->suits = [](const Target&) { return false; };
  Racer racer(machine(), monitor);
  tuning =
      tune(racer, blur, {formats::rgba8, {}, {{100, 100}}, {{Backend::gl_compute}}, Seconds(600)}).tuning;
  ASSERT_TRUE(monitor.stop);
  Selector selector(machine(), {tuning});
  const std::vector<Option> options =
      selector.rank(std::array{Backend::gl_compute}, blur, make_problem(blur, {{100, 100}, formats::rgba8}),
                    {Place::host, Place::host});
  EXPECT_TRUE(options.at(0).choice.predicted_time);
}

}  // namespace
}  // namespace crosspass
