#include "crosspass/workload.hpp"

#include "core/text.hpp"

namespace crosspass {

Problem make_problem(const Workload& workload, Shape shape, const Settings& parameters) {
  check_image_size(shape.size);
  const std::vector<std::string> names = names_of(workload.parameters);
  Settings given;
  for (const auto& [name, value] : parameters.values()) {
    given.set(names[choose_name(name, names, workload.name + " parameter")], value);
  }
  return {shape, workload.complete ? workload.complete(shape.format, given) : given};
}

std::vector<Shape> input_shapes(const Workload& workload, const Problem& problem) {
  return workload.inputs ? workload.inputs(problem) : std::vector{problem.shape};
}

std::vector<Shape> output_shapes(const Workload& workload, const Problem& problem) {
  return workload.outputs ? workload.outputs(problem) : std::vector{problem.shape};
}

}  // namespace crosspass
