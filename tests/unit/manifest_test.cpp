#include "workloads/user/manifest.hpp"

#include "core/candidates.hpp"
#include "tests/support/support.hpp"
#include "workloads/user/expression.hpp"
#include "workloads/user/kernel_interface.hpp"

namespace crosspass {
namespace {

const std::string shader = R"(#version 430
#define SIDE (2 * 4)
const int HALO = 3;
layout(local_size_x = SIDE, local_size_y = SIDE / 2) in;
uniform sampler2D picture;
layout(rgba8) uniform image2D result;
uniform float gain;
uniform int unused, preset = 3;
#if SIDE > 100
shared float never[999];
#else
shared vec3 tile[gl_WorkGroupSize.y][SIDE + HALO];
#endif
void main() { imageStore(result, ivec2(preset), gain * texture(picture, vec2(0))); }
)";

TEST(Expression, FollowsC) {
  const auto value = [](const char* text) { return evaluate(text, [](std::string_view) { return 640; }); };
  EXPECT_EQ(value("1 + 2 * 3 - 8 / 2 / 2"), 5);
  EXPECT_EQ(value("1 / width"), 1.0 / 640);
  EXPECT_EQ(value("ceil(width / 100) <= max(7, -1) && !(3 % 2 == 0)"), 1);
  for (const char* text : {"", "1 +", "(1", "1 / 0", "sin(1)", "2 3"})
    EXPECT_FALSE(refusal_of([&] { value(text); }).empty()) << text;
}

TEST(KernelInterface, IsReadThroughMacrosAndConditionals) {
  const KernelInterface it =
      read_interface(load_source("a.comp", [](const std::string&) { return shader; }), Backend::gl_compute);
  EXPECT_EQ(it.group, (Size{8, 4}));
  EXPECT_EQ(it.shared_bytes(), 16 * 4 * 11);
  ASSERT_EQ(it.ports.size(), 2);
  EXPECT_EQ(it.ports[1].format, formats::rgba8);
  EXPECT_EQ(it.ports[1].where, "a.comp:6");
  EXPECT_EQ(std::ranges::count(it.values, true, &KernelValue::needs_value), 1);
}

std::string refusal_for(const std::string& manifest) {
  const Folder folder;
  folder.write("a.comp", shader);
  return refusal_of([&] { load_workload(folder.write("workload.toml", manifest)); });
}

TEST(Manifest, FaultsHaveTheFileTheLineAndTheFix) {
  const std::string variant = "[[variants]]\nkernel = 'a.comp'\n";
  EXPECT_THAT(refusal_for("\npixel_fromat = 'r8'"),
              HasSubstr("workload.toml:2: unknown key 'pixel_fromat'; did you mean 'pixel_format'?"));
  EXPECT_THAT(refusal_for("[[variants]]\nkernel = 'b.comp'"),
              testing::ContainsRegex("workload.toml:2: cannot read .*b.comp"));
  EXPECT_THAT(refusal_for(variant),
              testing::ContainsRegex("a.comp:7: 'gain' .* has no value; give --set gain="));
  EXPECT_THAT(refusal_for(variant + "bind = { pictrue = 'input' }"),
              testing::ContainsRegex("workload.toml:3: .*did you mean 'picture'"));
  EXPECT_THAT(refusal_for(variant + "bind = { picture = 'inptu' }"),
              HasSubstr("workload.toml:3: unknown resource 'inptu'; did you mean 'input'?"));
  EXPECT_THAT(refusal_for(variant + "uniforms = { gain = '1 / widht' }"),
              testing::ContainsRegex("workload.toml:3: .*did you mean 'width'"));
  EXPECT_THAT(refusal_for("pixel_format = 'r16f'\n" + variant),
              HasSubstr("a.comp:6: 'result' is declared as rgba8"));
  EXPECT_THAT(refusal_for("name = \n"), HasSubstr("workload.toml:1:"));
  EXPECT_THAT(refusal_for("schema_version = 2"), HasSubstr("reads up to 1"));
}

TEST(Manifest, PastItsLimitsIsRefused) {
  std::string dotted = "a";
  for (int i = 0; i < 200'000; ++i) dotted += ".a";
  EXPECT_THAT(refusal_for(dotted + " = 1"), HasSubstr("past the limit"));
  EXPECT_THAT(refusal_for("a = " + std::string(100'000, '[')), HasSubstr("nested"));
  EXPECT_THAT(refusal_for(std::string(2 << 20, '#')), HasSubstr("past the limit of 1 MiB"));
}

TEST(Manifest, ConstraintsPruneAndGroupsAreRewritten) {
  const Folder folder;
  folder.write("a.comp", shader);
  const Workload workload = load_workload(folder.write(
      "workload.toml",
      "\xEF\xBB\xBF[parameters]\r\ngain = 2\r\n[[variants]]\r\nkernel = '.\\a.comp'\r\npixels_per_invocation "
      "= '2x1'\r\n"
      "tunables = { group = ['32x32', '16x2'] }\r\nconstraints = 'group_x * group_y <= 64'\r\n"));
  const Target target{make_problem(workload, {{100, 10}, formats::rgba8}),
                      Backend::gl_compute,
                      {1024, {1024, 1024}, {99, 99}, 1 << 15, 1 << 20, 4096}};
  const Plan plan = plan_default(workload, target).plan;
  const auto& dispatch = std::get<Dispatch>(plan.passes.at(0).work);
  EXPECT_EQ(dispatch.grid, (Size{4, 5}));
  EXPECT_THAT(dispatch.kernel.source.text, HasSubstr("layout(local_size_x = 16, local_size_y = 2) in;"));
  EXPECT_THAT(dispatch.kernel.uniforms.at("gain"), testing::ElementsAre(2));
}

}  // namespace
}  // namespace crosspass
