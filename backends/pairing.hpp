#pragma once

#include <optional>
#include <span>
#include <string>

#include "crosspass/backend.hpp"

namespace crosspass {

/// Each is an index or part of a name, or empty. `both` need only match in one API.
struct DeviceFilters {
  std::string both;
  std::string cl;
  std::string gl;
};

struct Pairing {
  std::optional<std::size_t> cl;
  std::optional<std::size_t> gl;
};

/// Prefers one GPU for both APIs, a discrete one first, and hardware to software. A filter that matches
/// nothing is `bad_input`.
Pairing pair_devices(std::span<const DeviceInfo> cl, std::span<const DeviceInfo> gl,
                     const DeviceFilters& filters);

}  // namespace crosspass
