#pragma once

#include <memory>
#include <string>

#include "core/route.hpp"

namespace crosspass {

class ClDevice;
class GlDevice;

/// A route with one of its sync modes.
struct Way {
  RouteKind route = RouteKind::host_copy;
  SyncMode sync_mode = SyncMode::finish;
  /// Whether the specifications promise that it orders the APIs. Only such ways are taken unasked.
  bool guaranteed = true;
};

/// From the most preferred down. EXT_external_objects defines visibility only through semaphores.
inline constexpr Way all_ways[] = {
    {RouteKind::external_memory, SyncMode::semaphores}, {RouteKind::external_memory, SyncMode::finish, false},
    {RouteKind::gl_sharing, SyncMode::implicit},        {RouteKind::gl_sharing, SyncMode::events},
    {RouteKind::gl_sharing, SyncMode::finish},          {RouteKind::host_mapped, SyncMode::finish},
    {RouteKind::host_copy, SyncMode::finish},
};

std::string to_string(const Way& way);  ///< "gl-sharing/events"

/// Makes the route and sends known data there and back. Throws, with the reason, unless it arrives.
std::unique_ptr<Route> open_way(const Way& way, GlDevice& gl, ClDevice& cl);

}  // namespace crosspass
