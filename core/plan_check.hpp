#pragma once

#include "crosspass/backend.hpp"
#include "crosspass/plan.hpp"

namespace crosspass {

/// Throws `bad_input` if the plan is wrong on any device, and `unsupported`, naming the limit, if it
/// does not fit this one. Devices rely on it and check nothing again.
void check_plan(const Plan& plan, Api api, const Limits& limits);

/// The same for one piece of memory.
void check_layout(const Layout& layout, const Limits& limits);

}  // namespace crosspass
