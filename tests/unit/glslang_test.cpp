#include <fmt/core.h>

#include <set>

#include "backends/opengl/gl_conversion.hpp"
#include "core/candidates.hpp"
#include "core/compilation.hpp"
#include "tests/support/support.hpp"
#include "workloads/copy.hpp"
#include "workloads/kernel_kit.hpp"
#include "workloads/specimens/specimens.hpp"

namespace crosspass {
namespace {

constexpr Limits roomy{1024, {1024, 1024}, {65535, 65535}, 48 << 10, 1 << 30, 16384, 8};

/// Each built-in variant's plan, in each format and with each way of access.
std::vector<Plan> built_in_plans() {
  std::vector<Plan> plans;
  for (const Workload& workload : {blur_with_specimens(), histogram_with_specimens(), block_sum_workload(),
                                   probe_workload(), transpose_workload(), copy_workload()}) {
    for (const PixelFormat format : formats::inputs) {
      for (const Variant& variant : workload.variants) {
        for (const auto& [backend, access] : {std::pair(Backend::gl_compute, "buffer"),
                                              {Backend::gl_compute, "image"},
                                              {Backend::gl_compute, "texture"},
                                              {Backend::gl_fragment, ""}}) {
          try {
            plans.push_back(plan_variant(variant,
                                         {make_problem(workload, {{640, 480}, format}), backend, roomy},
                                         {{"access", access}, {"geometry", "quad"}})
                                .plan);
          } catch (const Error& error) {
            EXPECT_EQ(error.code(), ErrorCode::unsupported) << error.what();
          }
        }
      }
      const Layout image{Storage::image, {{64, 4}, format}};
      const Layout buffer{Storage::buffer, image.shape};
      plans.insert(plans.end(), {conversion_plan(image, buffer), conversion_plan(buffer, image)});
    }
  }
  plans.push_back({{},
                   {PassBuilder(Backend::gl_compute, "relay", formats::r32ui).dispatch("", {1, 1}, {1, 1}),
                    PassBuilder(Backend::gl_fragment, "add_one", formats::r32ui).over("", {1, 1}, {})}});
  return plans;
}

TEST(Glslang, AcceptsEveryShader) {
  if (std::system("glslangValidator --version >/dev/null 2>&1") != 0)
    GTEST_SKIP() << "glslangValidator is not installed";
  const Folder folder;
  std::set<std::string> texts;
  std::set<std::string> files;
  const auto add = [&](const Source& source, const Defines& defines, const char* stage) {
    const std::string text = with_defines(source, defines).text;
    files.insert(source.files.begin(), source.files.end());
    if (texts.insert(text).second) folder.write(fmt::format("{}.{}", texts.size(), stage), text);
  };
  for (const Plan& plan : built_in_plans()) {
    for (const Pass& pass : plan.passes) {
      if (const auto* dispatch = std::get_if<Dispatch>(&pass.work))
        add(dispatch->kernel.source, dispatch->kernel.defines, "comp");
      if (const auto* draw = std::get_if<Draw>(&pass.work)) {
        add(draw->kernel.source, draw->kernel.defines, "frag");
        add(draw->vertex_source, draw->kernel.defines, "vert");
      }
    }
  }
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("kernels_glsl"))) {
    if (entry.is_regular_file()) {
      EXPECT_THAT(files, testing::Contains(entry.path().lexically_relative(source_path("")).string()));
    }
  }
  EXPECT_EQ(std::system(fmt::format("cd {} && glslangValidator --quiet *", folder / "").c_str()), 0);
}

}  // namespace
}  // namespace crosspass
