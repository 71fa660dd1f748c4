#pragma once

#include <string>
#include <string_view>

#include "crosspass/error.hpp"
#include "crosspass/plan.hpp"

// What goes into a kernel compiler, and what to make of its answer.
namespace crosspass {

/// The source with the defines inserted: after its `#version` line, or first if it has none.
Source with_defines(const Source& source, const Defines& defines);

/// Rewrites a compiler's line numbers in `source` as "file:line" in the files that it came from.
std::string locate_messages(std::string_view log, const Source& source);

/// An error whose message is the log's first complaint.
Error compile_error(std::string_view log, const Source& source);

}  // namespace crosspass
