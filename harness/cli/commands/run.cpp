#include <algorithm>
#include <future>

#include "core/fail.hpp"
#include "core/samples.hpp"
#include "core/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/image_file.hpp"
#include "harness/cli/result_csv.hpp"

namespace crosspass {
namespace {

/// The ways to run one stage, in the order in which to try them.
std::vector<Option> options_for(App& app, const Work& work, const Lineup& lineup) {
  if (lineup.variants.empty() && lineup.tunables.empty()) {
    return app.selector().rank(lineup.backends, *work.workload, work.problem, {Place::host, Place::host});
  }
  std::vector<Option> options;
  std::vector<std::string> refusals;
  for (Contender& contender : line_up(app.machine(), app.selector(), {&work, 1}, lineup)) {
    auto& [backend, candidate, basis, stand_ins] = contender.picks[0];
    if (contender.refusal) {
      refusals.push_back(fmt::format("{}: {}", contender.label, contender.refusal->what()));
    } else if (basis == "given" || !candidate.variant->approximate || !lineup.variants.empty()) {
      options.push_back(
          {{backend, candidate.variant->name, candidate.config}, std::move(candidate), "as asked"});
    }
  }
  if (options.empty()) unsupported("{}", join(refusals, "; "));
  return options;
}

/// For a CPU that needs no copy of either image.
std::optional<Image> run_in_place(Device& device, Prepared& prepared, const Plan& plan, Image& input) {
  const std::unique_ptr<Memory> from = device.wrap(input, plan.layouts(Role::input)[0]);
  if (!from) return std::nullopt;
  Image output(plan.layouts(Role::output)[0].shape);
  const std::unique_ptr<Memory> to = device.wrap(output, plan.layouts(Role::output)[0]);
  if (!to) return std::nullopt;
  prepared.run(std::array{from.get()}, std::array{to.get()});
  device.finish();
  Memory host(output.view());
  device.copy(*to, host);
  return output;
}

/// Takes the input, so that no more than two copies of a large image exist at a time. If it throws, the
/// input is as it was.
Image run_option(App& app, const Option& option, Image& input) {
  Device& device = app.machine().device(api_of(option.choice.backend));
  const Plan& plan = option.candidate.plan;
  if (plan.layouts(Role::input).size() != 1 || plan.layouts(Role::output).size() != 1)
    bad_input("`run` needs a workload with one input and one output");

  std::unique_ptr<Prepared> prepared = device.prepare(plan);
  if (std::optional<Image> output = run_in_place(device, *prepared, plan, input)) return std::move(*output);

  std::unique_ptr<Memory> from = device.allocate(plan.layouts(Role::input)[0]);
  const std::unique_ptr<Memory> to = device.allocate(plan.layouts(Role::output)[0]);
  device.upload(input.view(), *from);
  if (device.info().kind == DeviceKind::software) input = {};
  try {
    prepared->run(std::array{from.get()}, std::array{to.get()});
    device.finish();
    if (input.shape().bytes() == 0) from.reset();
    prepared.reset();
    return device.download(*to);
  } catch (const Error&) {
    if (input.shape().bytes() == 0 && from) input = device.download(*from);
    throw;
  }
}

/// An approximate variant is held to the reference, since --max-error is a promise.
void check_approximation(const App& app, const Work& work, const Image& input, const Image& output) {
  const ConstImageView view = input.view();
  const std::vector<Expected> expected = work.workload->reference(work.problem, {&view, 1});
  const double level = full_scale(output.shape().format) / 255;
  const double error = compare(output.view(), expected[0].image.view(), {}, poison).max_error / level;
  if (error > app.options.max_error)
    unsupported("its error of {:.3g} levels on this image is past --max-error", error);
}

/// As in "blur: opencl (strips, not tuned)".
std::string describe(const Work& work, const Option& option) {
  return fmt::format("{}: {} ({}, {})", work.workload->name, to_string(option.choice.backend),
                     option.choice.variant, option.grounds);
}

/// If this crashes or hangs, the command starts over and moves on to the next option.
void guard(App& app, const Work& work, const Option& option, const std::function<void()>& step) {
  app.console.guard(describe(work, option) + to_string(option.choice.config), step);
}

Image run_checked(App& app, const Work& work, const Option& option, Image& input) {
  if (input.shape().bytes() == 0) fail(ErrorCode::driver, "the input was lost with the device");
  const bool approximate = option.candidate.variant->approximate;
  Image kept = approximate ? Image(input.view()) : Image();
  Image output;
  guard(app, work, option, [&] { output = run_option(app, option, approximate ? kept : input); });
  if (approximate) check_approximation(app, work, input, output);
  return output;
}

Image run_stage(App& app, const Work& work, const Lineup& lineup, Image input) {
  std::string passed_over;
  return first_that_works(options_for(app, work, lineup), [&](const Option& option) {
    try {
      Image output = run_checked(app, work, option, input);
      const DeviceInfo& device = app.machine().device(api_of(option.choice.backend)).info();
      app.console.note(fmt::format("{}{} on {}{}", passed_over, describe(work, option), device.name,
                                   device.kind == DeviceKind::software ? " (software)" : ""));
      return output;
    } catch (const Error& error) {
      passed_over += fmt::format("{} failed: {}\n", describe(work, option), error.what());
      throw;
    }
  });
}

/// A workload with a format of its own gets the file in that format, and says so.
Image in_format_for(App& app, const Workload& workload, Image plane) {
  if (!workload.needs_usual_format || plane.shape().format == workload.usual_format) return plane;
  app.console.note(fmt::format("{} takes {}, so the file's {} is converted", workload.name,
                               to_string(workload.usual_format), to_string(plane.shape().format)));
  return convert_image(plane.view(), workload.usual_format);
}

std::vector<Work> works_for(const Stages& stages, Shape shape, const Settings& parameters) {
  if (stages[0]->needs_usual_format) shape.format = stages[0]->usual_format;
  return chain_works(stages, shape, parameters);
}

/// The devices keep the programs. What fails here fails again when it is run, and is reported then.
void compile_ahead(App& app, const Stages& stages, Shape shape, const Settings& parameters,
                   const Lineup& lineup) {
  attempt([&] {
    for (const Work& work : works_for(stages, shape, parameters)) {
      const Option option = options_for(app, work, lineup).front();
      Device& device = app.machine().device(api_of(option.choice.backend));
      guard(app, work, option, [&] { device.prepare(option.candidate.plan); });
    }
  });
}

/// The file's own traits if the output is like its plane, and else plain ones.
FileTraits output_traits(const FileTraits& input, PixelFormat plane, PixelFormat output) {
  if (output == plane) return input;
  if (output.is_float()) output.type = SampleType::float32;
  if (!output.is_float() && !output.is_unorm())
    bad_input("an image file cannot hold {}; write a .csv", to_string(output));
  return traits_for({output.type, output.channels == 1 ? 1 : 4});
}

}  // namespace

int run_command(App& app) {
  const Options& options = app.options;
  const Stages stages = requested_pipelines(app)[0];
  auto [sweep, lineup] = requested_settings(app, {stages})[0];
  if (combinations(sweep).size() > 1 || combinations(lineup.tunables).size() > 1 || lineup.all_variants) {
    bad_input("`run` does the work once, so it takes one value for each setting, and no --variant all");
  }
  lineup.approximate &= !lineup.variants.empty();
  const Settings parameters = combinations(sweep)[0];

  // All that the header can rule out is ruled out before the work.
  FileTraits traits = read_image_traits(options.input);
  const PixelFormat plane_format{traits.type, traits.channels.size() == 1 ? 1 : 4};
  const Shape stored_shape{traits.stored_size, plane_format};
  const Work last = works_for(stages, {{1, 1}, plane_format}, parameters).back();
  const bool writes_csv =
      gives_table(*last.workload) || options.output == "-" || lower_case(options.output).ends_with(".csv");
  if (writes_csv) {
    check_table_destination(options.output);
  } else {
    traits = output_traits(traits, plane_format, output_shapes(*last.workload, last.problem).at(0).format);
    if (!check_image_destination(options.output, traits))
      app.console.note(options.output + " is a lossy format; .png or .tif keeps the exact values");
  }

  // Drivers take about as long to start and to compile as a photo takes to decode.
  std::future<ImageFile> decoding = std::async(std::launch::async, read_image_file, options.input);
  static_cast<void>(app.selector());
  if (decoding.wait_for(Seconds(0)) != std::future_status::ready)
    compile_ahead(app, stages, stored_shape, parameters, lineup);
  ImageFile file = decoding.get();

  std::vector<Work> lasts;
  for (Image& plane : file.planes) {
    const std::vector<Work> works = works_for(stages, plane.shape(), parameters);
    plane = in_format_for(app, *stages[0], std::move(plane));
    for (const Work& work : works) plane = run_stage(app, work, lineup, std::move(plane));
    lasts.push_back(works.back());
  }
  if (app.console.interrupted()) return interrupted_status;

  if (writes_csv) {
    app.console.write_data(options.output, result_csv(lasts, file, app.console));
    return exit_status::ok;
  }
  file.traits = traits;
  for (Image& plane : file.planes) {
    const PixelFormat stored{traits.type, plane.shape().format.channels == 1 ? 1 : 4};
    if (plane.shape().format != stored) plane = convert_image(plane.view(), stored);
  }
  write_image_file(options.output, file);
  return exit_status::ok;
}

}  // namespace crosspass
