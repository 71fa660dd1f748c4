#pragma once

#include "crosspass/backend.hpp"
#include "crosspass/plan.hpp"

// A driver's own copy between a texture and a buffer may go through its graphics units. On a GPU built for
// compute that takes many times as long as a compute shader does.
namespace crosspass {

/// Padding may be overwritten only if it is mere alignment: a wider gap can hold someone's pixels.
inline bool is_merely_aligned(const Layout& rows) {
  return rows.stride <= aligned_layout(Storage::buffer, rows.shape).stride;
}

/// Whether the shader can serve, and is worth it.
bool converts_by_shader(const Layout& rows, const Limits& limits);

/// Its input is an image and its output a buffer, or the reverse.
Plan conversion_plan(const Layout& from, const Layout& to);

}  // namespace crosspass
