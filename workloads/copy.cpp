#include "workloads/copy.hpp"

#include "core/arithmetic.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {
namespace {

Plan plan_copy(const Target& target, const Settings& config) {
  const Shape& shape = target.problem.shape;
  const Path path = path_of(target, config);
  Plan plan = image_to_image_plan(target, path);
  const Size quads{static_cast<int>(divide_up(shape.row_bytes(), 16)), shape.size.height};
  plan.passes.push_back(PassBuilder(target.backend, "copy", shape.format)
                            .reads(plan.resources[0], path)
                            .writes(plan.resources[1], path)
                            .over("copy", quads, config));
  return plan;
}

}  // namespace

Workload copy_workload() {
  return {
      .name = "copy",
      .summary = "the output is the input",
      .variants = {{.name = "quads",
                    .summary = "16 bytes to an invocation",
                    .backends = {Backend::opencl, Backend::gl_compute},
                    .tunables =
                        [](const Target& target) {
                          return access_tunables(target, false) +
                                 std::vector{group_tunable(target.limits, {{256, 1}})};
                        },
                    .plan = plan_copy}},
      .reference = one_output([](const Problem&, ConstImageView input) { return Expected{Image(input)}; }),
  };
}

}  // namespace crosspass
