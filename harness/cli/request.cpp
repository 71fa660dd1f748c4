#include "harness/cli/request.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "harness/cli/image_file.hpp"

namespace crosspass {
namespace {

constexpr std::size_t max_tasks = 10'000;

/// Parses a comma list, without repeats.
template <class Parse>
auto parse_list(const std::string& text, const Parse& parse) {
  std::vector<decltype(parse(text))> values;
  for (const std::string& piece : split(text, ',')) {
    if (const auto value = parse(piece); !std::ranges::contains(values, value)) values.push_back(value);
  }
  return values;
}

std::vector<Pattern> requested_patterns(const Options& options) {
  using enum Pattern;
  if (lower_case(options.pattern) == "all") return {natural, noise, flat, ramp, impulse};
  return options.pattern.empty() ? std::vector{natural} : parse_list(options.pattern, parse_pattern);
}

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename().string(); }

/// The image that a workload's sample input must give, as long as nothing else that decides it was changed.
std::shared_ptr<const Image> sample_output(const Task& task, const Settings& parameters) {
  const auto& [workload, problem] = task.works[0];
  if (workload->sample_output.empty() || task.works.size() > 1 || !parameters.empty()) return nullptr;
  const std::vector<Shape> shapes = output_shapes(*workload, problem);
  const Image file = std::move(read_image_file(workload->sample_output).planes[0]);
  if (shapes.size() != 1 || file.shape().size != shapes[0].size) {
    bad_input("{} is {}, and {} must have one output of that size", workload->sample_output,
              to_string(file.shape().size), workload->name);
  }
  return std::make_shared<const Image>(convert_image(file.view(), shapes[0].format));
}

std::set<std::string> tunable_names(const Workload& workload) {
  std::set<std::string> names;
  for (const Variant& variant : workload.variants) {
    for (const Backend backend : variant.backends) {
      for (const Tunable& tunable : tunables_of(variant, typical_target(workload, backend)))
        names.insert(tunable.name);
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<Fixture> Task::make_fixture() const {
  if (!image) return std::make_unique<Fixture>(works, pattern);
  std::vector<Image> inputs;
  inputs.emplace_back(image->view());
  auto fixture = std::make_unique<Fixture>(works, std::move(inputs), image_name);
  if (expected) {
    std::vector<Image> outputs;
    outputs.emplace_back(expected->view());
    fixture->set_baseline(file_name(works[0].workload->sample_output), std::move(outputs));
  }
  return fixture;
}

std::vector<Stages> requested_pipelines(App& app) {
  std::vector<std::string> operands = app.options.operands;
  if (operands.empty()) operands = {"histogram", "blur", "block-sum"};

  std::vector<Stages> pipelines;
  std::set<std::string> seen;
  for (const std::string& operand : operands) {
    if (!seen.insert(operand).second) continue;
    std::error_code ignored;
    const bool is_one_path = operand.contains('/') && std::filesystem::exists(operand, ignored);
    Stages& stages = pipelines.emplace_back();
    for (const std::string& name : is_one_path ? std::vector{operand} : split(operand, '+'))
      stages.push_back(&app.workload(name));
  }
  return pipelines;
}

Sweep requested_sweep(const Options& options) {
  Sweep sweep;
  for (const std::string& setting : options.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) bad_input("--set takes NAME=VALUE, not '{}'", setting);
    const std::string name(trim(setting.substr(0, equals)));
    if (sweep.contains(name)) bad_input("'{}' is set twice; to sweep it, give a list", name);
    sweep[name] = parse_list(setting.substr(equals + 1), [](const std::string& value) { return value; });
  }
  return sweep;
}

std::vector<Sorted> requested_settings(App& app, const std::vector<Stages>& pipelines) {
  std::set<std::string> settable;
  std::set<std::string> variants;
  for (const Stages& stages : pipelines) {
    for (const Workload* workload : stages) {
      settable.merge(tunable_names(*workload));
      for (const Parameter& parameter : workload->parameters) settable.insert(parameter.name);
      for (const Variant& variant : workload->variants) variants.insert(variant.name);
    }
  }
  const auto spelled = [](const std::string& name, const std::set<std::string>& known,
                          std::string_view what) {
    const std::vector<std::string> names(known.begin(), known.end());
    return names[choose_name(name, names, what)];
  };

  const Options& options = app.options;
  Lineup lineup{app.backends(), {}, lower_case(options.variant) == "all", options.max_error.has_value(), {},
                app.placement()};
  if (!options.variant.empty() && !lineup.all_variants) {
    lineup.variants = parse_list(options.variant,
                                 [&](const std::string& name) { return spelled(name, variants, "variant"); });
  }
  Sweep given;
  for (const auto& [name, values] : requested_sweep(options))
    given[spelled(name, settable, "parameter or tunable")] = values;

  std::vector<Sorted> sorted;
  for (const Stages& stages : pipelines) {
    Sorted& it = sorted.emplace_back(Sorted{{}, lineup});
    it.lineup.tunables = given;
    for (const Workload* workload : stages) {
      for (const Parameter& parameter : workload->parameters)
        it.parameters.insert(it.lineup.tunables.extract(parameter.name));
      for (const Variant& variant : workload->variants) {
        if (variant.approximate && !options.max_error &&
            std::ranges::contains(lineup.variants, variant.name)) {
          bad_input("'{}' is not exact, so it runs only with --max-error LEVELS", variant.name);
        }
      }
    }
  }
  return sorted;
}

std::vector<Size> requested_sizes(const Options& options, const std::vector<Size>& otherwise) {
  if (options.size.empty()) return otherwise;
  const std::vector<Size> sizes = parse_list(options.size, parse_size);
  std::ranges::for_each(sizes, check_image_size);
  return sizes;
}

std::vector<PixelFormat> requested_formats(const Options& options, const Workload& workload) {
  if (lower_case(options.pixel_format) == "all")
    return {std::begin(formats::inputs), std::end(formats::inputs)};
  return options.pixel_format.empty() ? std::vector{workload.usual_format}
                                      : parse_list(options.pixel_format, parse_pixel_format);
}

std::vector<Task> requested_tasks(App& app, const std::vector<Stages>& pipelines,
                                  const std::vector<Size>& default_sizes) {
  const Options& options = app.options;
  const std::vector<Sorted> settings = requested_settings(app, pipelines);
  const bool generated = !options.size.empty() || !options.pattern.empty();
  if (!options.input.empty() && generated)
    bad_input("--input gives the size and the content, so leave out --size and --pattern");

  std::vector<Task> tasks;
  for (std::size_t i = 0; i < pipelines.size(); ++i) {
    const Workload& first = *pipelines[i][0];
    const std::string& path = options.input.empty() && !generated ? first.sample_input : options.input;
    const std::optional<ImageFile> file = path.empty() ? std::nullopt : std::optional(read_image_file(path));
    const bool keeps_files_format = file && options.pixel_format.empty() && !first.needs_usual_format;
    const std::vector<Size> usual_sizes = first.usual_size ? std::vector{*first.usual_size} : default_sizes;
    for (const PixelFormat format : keeps_files_format ? std::vector{file->planes[0].shape().format}
                                                       : requested_formats(options, first)) {
      const auto image =
          file ? std::make_shared<const Image>(convert_image(file->planes[0].view(), format)) : nullptr;
      for (const Settings& parameters : combinations(settings[i].parameters)) {
        for (const Size size :
             image ? std::vector{image->shape().size} : requested_sizes(options, usual_sizes)) {
          for (const Pattern pattern : requested_patterns(options)) {
            if (tasks.size() == max_tasks) bad_input("that is past the limit of {} combinations", max_tasks);
            tasks.push_back({chain_works(pipelines[i], {size, format}, parameters), settings[i].lineup,
                             pattern, image, file_name(path)});
            if (image && options.input.empty())
              tasks.back().expected = sample_output(tasks.back(), parameters);
            if (image && input_shapes(first, tasks.back().works[0].problem) != std::vector{image->shape()}) {
              bad_input("{} takes other inputs than one image, so --input cannot serve", first.name);
            }
          }
        }
      }
    }
  }
  return tasks;
}

}  // namespace crosspass
