#pragma once

#include "backends/machine.hpp"

// Routes as they are usually written by hand, to hold crosspass's own against. They take buffers only.
namespace crosspass {

/// glGetBufferSubData and clEnqueueWriteBuffer through ordinary memory, and the reverse.
std::unique_ptr<Route> make_pageable_baseline(Machine& machine);

/// The bare calls of cl_khr_gl_sharing. The machine's own route with this mode must work.
std::unique_ptr<Route> make_sharing_baseline(Machine& machine, SyncMode mode);

}  // namespace crosspass
