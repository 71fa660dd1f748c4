#include <fmt/core.h>

#include "core/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/table.hpp"
#include "harness/cli/tables.hpp"
#include "library/json_file.hpp"

namespace crosspass {
namespace {

constexpr Api apis[] = {Api::opencl, Api::opengl};

std::string describe_limits(const Limits& limits) {
  std::vector<std::string> parts{
      fmt::format("{} compute units", limits.compute_units),
      fmt::format("groups of {}", limits.group_invocations), format_bytes(limits.shared_bytes) + " shared",
      "buffers of " + format_bytes(limits.buffer_bytes),
      limits.image_side == 0 ? "no images" : fmt::format("images of {} a side", limits.image_side)};
  if (limits.warp_size != 0) parts.push_back(fmt::format("warps of {}", limits.warp_size));
  if (limits.has_ptx_mma) parts.emplace_back("8-bit matrix instructions");
  if (limits.loop_iterations != 0)
    parts.push_back(fmt::format("loops of {} iterations", limits.loop_iterations));
  return join(parts, ", ");
}

void list_devices(App& app, Api api, Json& json) {
  const Machine& machine = app.machine();
  app.console.heading(to_string(api));
  const std::vector<DeviceInfo>& found = machine.found(api);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const DeviceInfo& device = found[i];
    const Limits& limits = device.limits;
    const bool in_use = machine.has(api) && machine.chosen(api) == i;
    app.console.print(fmt::format("  {} {}  {}, through {}", in_use ? "*" : " ", i, describe_device(device),
                                  device.context));
    app.console.paragraph(describe_limits(limits), "       ");
    json["devices"]
        .emplace_back(identity_to_json(device))
        .update({{"index", i},
                 {"in_use", in_use},
                 {"context", device.context},
                 {"uuid", device.uuid},
                 {"group_invocations", limits.group_invocations},
                 {"shared_bytes", limits.shared_bytes},
                 {"buffer_bytes", limits.buffer_bytes},
                 {"image_side", limits.image_side},
                 {"warp_size", limits.warp_size}});
  }
  if (!machine.has(api)) {
    app.console.paragraph(machine.absence(api), "  ");
    json["missing"].push_back(machine.absence(api));
  }
  app.console.print();
}

void list_ways(App& app, Machine& machine, Json& json) {
  const std::size_t cl = *machine.chosen(Api::opencl);
  const std::size_t gl = *machine.chosen(Api::opengl);
  app.console.heading(fmt::format("Between OpenCL {} and OpenGL {}", cl, gl));
  for (const Way& way : all_ways) {
    Json& entry = json["routes"].emplace_back(Json{{"cl_device", cl},
                                                   {"gl_device", gl},
                                                   {"route", to_string(way.route)},
                                                   {"sync_mode", to_string(way.sync_mode)},
                                                   {"works", true}});
    std::string verdict = way.guaranteed ? "works" : "works, though no specification promises it";
    try {
      machine.route(way);
    } catch (const Error& error) {
      verdict = std::string("no: ") + error.what();
      entry.update({{"works", false}, {"reason", error.what()}});
    }
    app.console.paragraph(verdict, fmt::format("  {:<28}", to_string(way)));
  }
  app.console.print();
}

}  // namespace

void print_devices_in_use(App& app) {
  const Machine& machine = app.machine();
  for (const Api api : apis) {
    const std::string lead = to_string(api) + "  ";
    if (machine.has(api)) {
      app.console.print(lead + describe_device(machine.device(api).info()));
    } else if (std::ranges::contains(app.backends(), api, [](Backend backend) { return api_of(backend); })) {
      app.console.paragraph(machine.absence(api), lead);
    }
  }
}

int devices_command(App& app) {
  Json json{{"devices", Json::array()}, {"missing", Json::array()}, {"routes", Json::array()}};
  for (const Api api : apis) list_devices(app, api, json);

  const auto has_both = [&] { return app.machine().has(Api::opencl) && app.machine().has(Api::opengl); };
  const bool any = app.machine().has(Api::opencl) || app.machine().has(Api::opengl);
  if (has_both()) {
    list_ways(app, app.machine(), json);
    // Another pair on one processor may have ways of its own. Devices on two can only go through the host.
    const std::vector<DeviceInfo> cl = app.machine().found(Api::opencl);
    const std::vector<DeviceInfo> gl = app.machine().found(Api::opengl);
    const std::pair in_use(*app.machine().chosen(Api::opencl), *app.machine().chosen(Api::opengl));
    bool any_apart = false;
    for (std::size_t i = 0; i < cl.size(); ++i) {
      for (std::size_t j = 0; j < gl.size() && !app.console.interrupted(); ++j) {
        if (std::pair(i, j) == in_use) continue;
        any_apart |= !same_hardware(cl[i], gl[j]);
        if (!same_hardware(cl[i], gl[j])) continue;
        app.reopen_machine({.cl = std::to_string(i), .gl = std::to_string(j)});
        if (has_both()) list_ways(app, app.machine(), json);
      }
    }
    if (any_apart)
      app.console.print("The other pairs are on different hardware, so only the host routes can serve them.");
  }
  if (any) app.console.print("* is in use; choose with --device, --cl-device or --gl-device.");
  if (!app.options.json.empty()) app.console.write_data(app.options.json, write_json(json, 2));
  return any ? exit_status::ok : exit_status::could_not_run;
}

}  // namespace crosspass
