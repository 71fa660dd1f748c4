#include "backends/pairing.hpp"

#include <tuple>
#include <vector>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

using Choices = std::vector<std::optional<std::size_t>>;

Choices matching(std::span<const DeviceInfo> devices, const std::string& filter) {
  const bool is_index =
      !filter.empty() && filter.size() <= 2 && filter.find_first_not_of("0123456789") == std::string::npos;
  Choices found;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const std::string name = lower_case(devices[i].name + " " + devices[i].vendor + " " + devices[i].context);
    if (is_index ? std::stoul(filter) == i : name.contains(lower_case(filter))) found.emplace_back(i);
  }
  return found;
}

Choices choices(std::span<const DeviceInfo> devices, const std::string& own, const std::string& both,
                Api api) {
  if (devices.empty()) return {std::nullopt};
  Choices found = matching(devices, own.empty() ? both : own);
  if (!found.empty()) return found;
  if (!own.empty())
    bad_input("no {} device matches '{}'; there are: {}", to_string(api), own, join(names_of(devices), ", "));
  return matching(devices, "");
}

}  // namespace

Pairing pair_devices(std::span<const DeviceInfo> cl, std::span<const DeviceInfo> gl,
                     const DeviceFilters& filters) {
  if (!filters.both.empty() && matching(cl, filters.both).empty() && matching(gl, filters.both).empty()) {
    bad_input("no device matches '{}'; `crosspass devices` lists them", filters.both);
  }
  const auto merit = [&](const Pairing& pairing) {
    const int kinds = (pairing.cl ? static_cast<int>(cl[*pairing.cl].kind) : 0) +
                      (pairing.gl ? static_cast<int>(gl[*pairing.gl].kind) : 0);
    const bool paired = pairing.cl && pairing.gl && same_hardware(cl[*pairing.cl], gl[*pairing.gl]);
    // Two software devices count as a pair only if one of them was asked for.
    return std::tuple(paired && (kinds > 0 || !filters.both.empty()), kinds,
                      pairing.cl && cl[*pairing.cl].limits.loop_iterations == 0);
  };

  std::optional<Pairing> best;
  for (const auto gl_index : choices(gl, filters.gl, filters.both, Api::opengl)) {
    for (const auto cl_index : choices(cl, filters.cl, filters.both, Api::opencl)) {
      const Pairing pairing{cl_index, gl_index};
      if (!best || merit(pairing) > merit(*best)) best = pairing;
    }
  }
  return *best;
}

}  // namespace crosspass
