#include "core/text.hpp"
#include "crosspass/workload.hpp"

namespace crosspass {

Workload built_in_workload(std::string_view name) {
  const std::string names[] = {"histogram", "blur", "block-sum"};
  constexpr Workload (*makers[])() = {histogram_workload, blur_workload, block_sum_workload};
  return makers[choose_name(name, names, "workload")]();
}

}  // namespace crosspass
