#include "crosspass/plan.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace crosspass {

Layout aligned_layout(Storage storage, Shape shape) {
  return {storage, shape, storage == Storage::image ? shape.row_bytes() : round_up(shape.row_bytes(), 16)};
}

std::vector<Layout> Plan::layouts(Role role) const {
  std::vector<Layout> found;
  for (const Resource& resource : resources) {
    if (resource.role == role) found.push_back(resource.layout);
  }
  return found;
}

std::size_t Plan::index_of(const std::string& resource) const {
  const auto found = std::ranges::find(resources, resource, &Resource::name);
  if (found == resources.end()) bad_input("the plan has no resource '{}'", resource);
  return found - resources.begin();
}

std::vector<Binding> bindings_of(const Pass& pass) {
  if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) return dispatch->kernel.bindings;
  if (const auto* draw = std::get_if<Draw>(&pass.work)) return draw->kernel.bindings;
  if (const auto* clear = std::get_if<Clear>(&pass.work)) {
    return {{"cleared", clear->resource, Access::transfer, Use::write}};
  }
  const auto& copy = std::get<Copy>(pass.work);
  return {{"from", copy.from, Access::transfer, Use::read}, {"to", copy.to, Access::transfer, Use::write}};
}

}  // namespace crosspass
