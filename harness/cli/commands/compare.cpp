#include <algorithm>
#include <filesystem>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "workloads/user/kernel_interface.hpp"
#include "workloads/user/manifest.hpp"

namespace crosspass {
namespace {

/// An image's layout qualifier is the firmest sign of a format, and a pointer's type the next.
std::optional<PixelFormat> declared_format(std::span<const KernelInterface> interfaces, Use use) {
  for (const Access access : {Access::image, Access::storage}) {
    for (const KernelInterface& interface : interfaces) {
      for (const KernelPort& port : interface.ports) {
        if (port.access == access && port.format && (port.use == Use::read) == (use == Use::read))
          return port.format;
      }
    }
  }
  return std::nullopt;
}

/// Integer images of 8 and 16 bits are views of ordinary ones.
PixelFormat ordinary(PixelFormat format) {
  if (format.type == SampleType::uint8) format.type = SampleType::unorm8;
  if (format.type == SampleType::uint16) format.type = SampleType::unorm16;
  return format;
}

/// Each file becomes a variant of one pass, from "input" to "output".
Manifest manifest_for(const Options& options) {
  Manifest manifest{.name = "compare", .resources = {{"input", Role::input}, {"output", Role::output}}};
  std::vector<KernelInterface> interfaces;
  std::vector<std::string> settable{"group"};
  for (const std::string& path : options.operands) {
    check_readable(path);
    if (std::ranges::count(options.operands, path) > 1) bad_input("{} is named twice", path);
    const Source source = load_source(path, read_kernel_file);
    const auto file_name = [](const std::string& it) {
      return std::filesystem::path(it).filename().string();
    };
    const bool name_is_unique = std::ranges::count(options.operands, file_name(path), file_name) == 1;
    manifest.variants.push_back(
        {.name = name_is_unique ? file_name(path) : path, .passes = {{path, backend_of(source), source}}});

    const KernelInterface& interface = interfaces.emplace_back(read_interface(source, backend_of(source)));
    settable.append_range(names_of(interface.values));
    for (const KernelPort& port : interface.ports) {
      settable.append_range(names_of(port.members));
      if (port.access == Access::storage) settable.push_back(port.name);
    }
  }
  for (const auto& [name, values] : requested_sweep(options)) {
    const std::string& known = settable[choose_name(name, settable, "uniform")];
    if (known != "group") manifest.parameters.set(known, values[0]);
  }

  const std::optional<PixelFormat> input = declared_format(interfaces, Use::read);
  const std::optional<PixelFormat> output = declared_format(interfaces, Use::write);
  if (!options.pixel_format.empty()) {
    manifest.format = parse_pixel_format(options.pixel_format);
  } else if (input || output) {
    manifest.format = ordinary(input ? *input : *output);
    if (output) manifest.resources[1].format = ordinary(*output);
  }
  if (!options.tolerance.empty())
    manifest.tolerance = std::abs(parse_number(options.tolerance, "--tolerance"));
  return manifest;
}

/// No declaration says how many pixels an invocation makes. So each side of the grid is shrunk for as long
/// as the output stays the same, and a kernel is not charged for invocations that have nothing to do.
void fit_grid(App& app, Manifest& manifest, std::size_t index, const Task& task) {
  constexpr int most_pixels = 64;
  PassSpec& pass = manifest.variants[index].passes[0];
  Fixture fixture({task.works[0]}, Pattern::noise);
  const auto output_with = [&](Size pixels) {
    pass.pixels_per_invocation = {{std::to_string(pixels.width)}, {std::to_string(pixels.height)}};
    const Workload workload = make_workload(manifest);
    Trial trial(
        app.machine(), fixture,
        make_contender(app.machine(), task.works[0].problem, pass.backend, workload.variants[index], {}, {}));
    return Image(trial.run_from(poison)[0]);
  };

  Size fitted{1, 1};
  try {
    app.console.guard("the grid of " + pass.where, [&] {
      const Image whole = output_with(fitted);
      const bool wrote_nothing =
          count_poisoned(whole.view(), poison) == whole.shape().size.area() * whole.shape().format.channels;
      for (int Size::* side : {&Size::width, &Size::height}) {
        // It doubles until that is too much, and then halves the gap.
        for (int too_many = most_pixels + 1; !wrote_nothing && fitted.*side + 1 < too_many;) {
          Size tried = fitted;
          tried.*side = std::min(2 * (fitted.*side), (fitted.*side + too_many) / 2);
          (compare(output_with(tried).view(), whole.view(), {}, poison).matches() ? fitted.*side : too_many) =
              tried.*side;
        }
        if (fitted.*side == most_pixels) fitted.*side = 1;  // The grid does not matter to it.
      }
    });
  } catch (const Error&) {
    fitted = {1, 1};  // The race will say what is wrong with it.
  }
  pass.pixels_per_invocation = {{std::to_string(fitted.width)}, {std::to_string(fitted.height)}};
}

}  // namespace

int compare_command(App& app) {
  Manifest manifest = manifest_for(app.options);
  const auto tasks_for = [&] {
    return requested_tasks(app, {{&app.adopt(make_workload(manifest))}}, {{1920, 1080}});
  };
  const std::vector<Task> first_guess = tasks_for();
  const Task& largest = *std::ranges::max_element(
      first_guess, {}, [](const Task& task) { return task.works[0].problem.shape.size.area(); });
  for (std::size_t i = 0; i < manifest.variants.size(); ++i) {
    // On a small image, a few groups cover everything whatever each does.
    const Size size = largest.works[0].problem.shape.size;
    if (manifest.variants[i].passes[0].backend != Backend::gl_fragment &&
        std::min(size.width, size.height) >= 256)
      fit_grid(app, manifest, i, largest);
  }
  bench_tasks(app, tasks_for(), true);
  return app.conclude();
}

}  // namespace crosspass
