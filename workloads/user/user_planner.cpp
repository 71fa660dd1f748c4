#include "workloads/user/user_planner.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/arithmetic.hpp"
#include "core/compilation.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "workloads/kernel_kit.hpp"
#include "workloads/user/adaptation.hpp"
#include "workloads/user/scope.hpp"

namespace crosspass {
namespace {

Shape shape_of(const ResourceSpec& spec, const Workload* base, const Problem& problem, const Scope& scope) {
  if (base != nullptr && spec.role == Role::output) return output_shapes(*base, problem).at(0);
  const Shape shape{spec.size.empty() ? problem.shape.size : scope.size(spec.size),
                    spec.format.value_or(problem.shape.format)};
  if (shape.size.area() > max_image_pixels)
    bad_input("'{}' is {}, past the limit of {} pixels", spec.name, to_string(shape.size), max_image_pixels);
  return shape;
}

/// The integer format with the same samples.
PixelFormat as_integers(PixelFormat format) {
  const int bytes = format.sample_bytes();
  return {bytes == 1   ? SampleType::uint8
          : bytes == 2 ? SampleType::uint16
                       : SampleType::uint32,
          format.channels};
}

constexpr Size usual_group{8, 8};

/// The kernel with the tunables, in capitals, and the pass's own defines in front of it.
Source configured_source(const VariantSpec& variant, const PassSpec& pass, const Settings& config,
                         const Scope& scope) {
  Defines defines;
  for (const Tunable& tunable : variant.tunables) {
    std::string name = tunable.name;
    std::ranges::transform(name, name.begin(),
                           [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
    const std::vector<double> numbers = numbers_in(config.text(tunable.name));
    if (numbers.size() == 2 || (tunable.name == "group" && !numbers.empty())) {
      defines[name + "_X"] = fmt::format("{}", numbers[0]);
      defines[name + "_Y"] = fmt::format("{}", numbers.size() > 1 ? numbers[1] : 1);
    } else {
      defines[name] = config.text(tunable.name);
    }
  }
  for (const auto& [name, formula] : pass.defines) defines[name] = fmt::format("{}", scope.number(formula));
  for (const auto& [name, value] : defines) {
    if ((name + value).find_first_of("\r\n") != std::string::npos)
      bad_input("{}: the define '{}' must be on one line", pass.where, name);
  }
  return with_defines(without_defines(pass.source, defines), defines);
}

class Planner {
 public:
  Planner(const Manifest& manifest, const Workload* base, const VariantSpec& variant, const Target& target,
          const Settings& config)
      : manifest_(manifest),
        base_(base),
        variant_(variant),
        target_(target),
        config_(config),
        scope_(target.problem, config) {}

  Plan plan() {
    for (const Formula& constraint : variant_.constraints) {
      if (scope_.number(constraint) == 0) unsupported("it breaks the constraint {}", constraint.text);
    }
    for (const ResourceSpec& spec : manifest_.resources) {
      plan_.resources.push_back(
          {spec.name, spec.role, {Storage::buffer, shape_of(spec, base_, target_.problem, scope_)}});
    }
    for (const PassSpec& pass : variant_.passes) add_pass(pass);
    std::erase_if(plan_.resources, [&](const Resource& resource) {
      return resource.role == Role::scratch && resource.contents.empty() && !used_.contains(resource.name) &&
             !cleared_.contains(resource.name);
    });
    return std::move(plan_);
  }

 private:
  /// A port with what the manifest, or else its name or its direction, binds it to.
  struct Match {
    const KernelPort* port;
    BindingSpec spec;
  };

  Resource& resource(const std::string& name) { return plan_.resources[plan_.index_of(name)]; }

  void add_pass(const PassSpec& pass) {
    for (const std::string& name : pass.clears) {
      plan_.passes.push_back({"clear " + name, Clear{name}});
      cleared_.insert(name);
    }
    const Source source = configured_source(variant_, pass, config_, scope_);
    const KernelInterface interface = read_interface(source, pass.backend, pass.entry);
    Kernel kernel;
    for (const Match& match : match_ports(pass, interface))
      kernel.bindings.push_back(make_binding(pass, match));
    set_uniforms(pass, interface, kernel);

    const std::string name = std::filesystem::path(source.files[0]).filename().string();
    const Size covered = covered_size(pass, kernel);
    const Size invocations = pass.pixels_per_invocation.empty()
                                 ? covered
                                 : divide_up(covered, scope_.size(pass.pixels_per_invocation));
    if (pass.backend == Backend::gl_fragment) {
      kernel.source = with_version(source, interface, pass.backend);
      plan_.passes.push_back(
          {name, Draw{kernel, pass.vertex_source ? *pass.vertex_source : vertex_source_for(interface),
                      invocations}});
      return;
    }
    if (pass.backend == Backend::gl_compute && !interface.group)
      bad_input("{} declares no group; add layout(local_size_x = 8, local_size_y = 8) in;", source.files[0]);
    const Size group = !pass.group.empty()    ? scope_.size(pass.group)
                       : config_.has("group") ? config_.size("group")
                                              : interface.group.value_or(usual_group);
    kernel.source = with_version(with_group(source, interface, pass.backend, group), interface, pass.backend);
    const Size grid = pass.grid.empty() ? divide_up(invocations, group) : scope_.size(pass.grid);
    plan_.passes.push_back({name, Dispatch{kernel, pass.entry, group, grid, interface.shared_bytes()}});
  }

  std::vector<Match> match_ports(const PassSpec& pass, const KernelInterface& interface) {
    std::vector<std::string> port_names;
    for (const KernelPort& port : interface.ports)
      port_names.insert(port_names.end(), {port.name, port.instance});
    std::erase(port_names, "");
    for (const BindingSpec& spec : pass.bindings) {
      if (std::ranges::contains(port_names, spec.port)) continue;
      try {
        bad_input("did you mean '{}'?",
                  port_names[choose_name(spec.port, port_names, "sampler, image, block or output")]);
      } catch (const Error& error) {
        bad_input("{}: {} does not use '{}': {}", spec.where, pass.source.files[0], spec.port, error.what());
      }
    }

    std::vector<Match> matches;
    std::vector<const KernelPort*> open;
    for (const KernelPort& port : interface.ports) {
      const auto names = [&](const std::string& name) { return name == port.name || name == port.instance; };
      const auto bound = std::ranges::find_if(pass.bindings, names, &BindingSpec::port);
      const auto namesake = std::ranges::find_if(manifest_.resources, names, &ResourceSpec::name);
      if (bound != pass.bindings.end()) {
        matches.push_back({&port, *bound});
      } else if (namesake != manifest_.resources.end()) {
        matches.push_back({&port, {port.name, namesake->name, port.where}});
      } else if (port.access == Access::uniform ||
                 (port.use == Use::read && port.access == Access::storage && has_value(pass, port))) {
        matches.push_back({&port, {port.name, add_constants(pass, port), port.where}});
      } else {
        open.push_back(&port);
      }
    }
    for (const KernelPort* port : open)
      matches.push_back({port, {port->name, only_choice(pass, *port, open, matches), port->where}});
    return matches;
  }

  /// The one input that is left for the one port that reads, or the one output for the one that writes.
  std::string only_choice(const PassSpec& pass, const KernelPort& port,
                          std::span<const KernelPort* const> open, std::span<const Match> matches) {
    // A kernel whose store was removed writes nothing, and its last port is still meant as its output.
    const bool none_writes = open.size() == 2 && open[0]->use == Use::read && open[1]->use == Use::read &&
                             open[1]->access != Access::sampled;
    const auto reads = [&](const KernelPort* it) {
      return it->use == Use::read && (!none_writes || it != open[1]);
    };
    std::vector<std::string> left;
    for (const ResourceSpec& spec : manifest_.resources) {
      const bool taken =
          std::ranges::any_of(matches, [&](const Match& match) { return match.spec.resource == spec.name; });
      if (!taken && spec.role == (reads(&port) ? Role::input : Role::output)) left.push_back(spec.name);
    }
    const bool at_its_end = &pass == &(reads(&port) ? variant_.passes.front() : variant_.passes.back());
    if (!at_its_end || left.size() != 1 || std::ranges::count(open, reads(&port), reads) != 1) {
      bad_input("{}: nothing is bound to '{}'; in a manifest, add bind = {{ {} = \"NAME\" }} with one of {}",
                port.where, port.name, port.name, join(names_of(manifest_.resources), ", "));
    }
    return left[0];
  }

  Binding make_binding(const PassSpec& pass, const Match& match) {
    const auto& [port, spec] = match;
    Resource& bound = resource(spec.resource);
    const Storage storage =
        port->access == Access::storage || port->access == Access::uniform ? Storage::buffer : Storage::image;
    if (!used_.insert(bound.name).second && bound.layout.storage != storage) {
      bad_input("{}: '{}' is used both as an image and as a buffer", port->where, bound.name);
    }
    bound.layout.storage = storage;

    // Only its role tells the direction of a port that the kernel has not qualified.
    const Use use = bound.role == Role::input && port->use == Use::read_write ? Use::read
                    : bound.role == Role::output && port->use == Use::read && port->access != Access::sampled
                        ? Use::read_write
                        : port->use;
    Binding binding{port->name, bound.name, port->access, use, spec.filter, spec.wrap, spec.view};
    const PixelFormat format = bound.layout.shape.format;
    const bool normalized = format.is_unorm() || format.is_float();
    if (storage == Storage::image && pass.backend == Backend::opencl && port->integer && normalized) {
      unsupported("{}: '{}' is read or written as integers, and '{}' is {}; OpenCL has no views", port->where,
                  port->name, bound.name, to_string(format));
    }
    if (storage == Storage::image && pass.backend != Backend::opencl && !binding.view) {
      binding.view = port->format                  ? port->format
                     : port->integer && normalized ? std::optional(as_integers(format))
                                                   : std::nullopt;
    }
    if (binding.view && (binding.view->pixel_bytes() != format.pixel_bytes() ||
                         (!spec.view && !port->integer && *binding.view != format))) {
      bad_input(
          "{}: '{}' is declared as {}, but '{}' is {}; give --pixel-format, or a 'format' or 'view' in a "
          "manifest",
          port->where, port->name, to_string(*binding.view), bound.name, to_string(format));
    }
    if (port->integer) binding.filter = Filter::nearest;
    return binding;
  }

  [[nodiscard]] bool has_value(const PassSpec& pass, const KernelPort& port) const {
    return std::ranges::any_of(std::array{port.name, port.instance}, [&](const std::string& name) {
      return pass.uniforms.contains(name) || scope_.setting(name) != nullptr;
    });
  }

  [[nodiscard]] std::optional<std::vector<double>> given_value(const PassSpec& pass,
                                                               const Declaration& uniform) const {
    if (const auto given = pass.uniforms.find(uniform.name); given != pass.uniforms.end())
      return scope_.numbers(given->second);
    if (const std::vector<double>* setting = scope_.setting(uniform.name)) return *setting;
    return std::nullopt;
  }

  [[nodiscard]] std::vector<double> required_value(const PassSpec& pass, const Declaration& uniform) const {
    if (auto value = given_value(pass, uniform)) return *value;
    if (auto value = customary_value(uniform, target_.problem.shape.size)) return *value;
    bad_input(
        "{0}: '{1}' ({2}) has no value; give --set {1}={3} to `compare`, or put it under [parameters] in the "
        "manifest",
        uniform.where, uniform.name, uniform.type,
        components_of(uniform.type) > 1 || uniform.count > 1 ? "X:Y..." : "VALUE");
  }

  /// A uniform block, or a read-only array such as a table of weights, from its values.
  std::string add_constants(const PassSpec& pass, const KernelPort& port) {
    std::vector<std::uint32_t> words;
    if (port.access == Access::uniform) {
      words = std140_words(port, [&](const Declaration& member) { return required_value(pass, member); });
    } else {
      Declaration array = port.members.empty() ? static_cast<const Declaration&>(port) : port.members[0];
      if (!given_value(pass, array)) array.name = given_value(pass, port) ? port.name : port.instance;
      for (const double number : required_value(pass, array))
        words.push_back(encode_word(array.type, number));
    }
    plan_.resources.push_back(
        constant_words(fmt::format("{} of pass {}", port.name, plan_.passes.size()), words));
    return plan_.resources.back().name;
  }

  void set_uniforms(const PassSpec& pass, const KernelInterface& interface, Kernel& kernel) const {
    std::vector<std::string> known = names_of(interface.values);
    for (const KernelPort& port : interface.ports) {
      known.append_range(names_of(port.members));
      known.insert(known.end(), {port.name, port.instance});
    }
    std::erase(known, "");
    for (const auto& [name, formulas] : pass.uniforms) {
      try {
        // A vertex shader of the user's may have uniforms too.
        if (!pass.vertex_source) choose_name(name, known, "uniform");
      } catch (const Error& error) {
        bad_input("{}: {}", formulas[0].where, error.what());
      }
      kernel.uniforms[name] = scope_.numbers(formulas);
    }
    for (const KernelValue& value : interface.values) {
      if (value.needs_value || given_value(pass, value))
        kernel.uniforms[value.name] = required_value(pass, value);
    }
  }

  /// What it writes, unless that has a size of its own, as a histogram has; then what it reads.
  Size covered_size(const PassSpec& pass, const Kernel& kernel) {
    if (!pass.over.empty()) return resource(pass.over).layout.shape.size;
    for (const Binding& binding : kernel.bindings) {
      const auto spec = std::ranges::find(manifest_.resources, binding.resource, &ResourceSpec::name);
      if (binding.use == Use::read || spec == manifest_.resources.end()) continue;
      const bool is_table = spec->role == Role::output && manifest_.extends == "histogram";
      const bool is_fixed = !spec->size.empty() && !numbers_in(spec->size[0].text).empty() &&
                            !numbers_in(spec->size[1].text).empty();
      if (binding.access == Access::target || !(is_table || is_fixed))
        return resource(binding.resource).layout.shape.size;
    }
    return target_.problem.shape.size;
  }

  const Manifest& manifest_;
  const Workload* base_;
  const VariantSpec& variant_;
  const Target& target_;
  const Settings& config_;
  Scope scope_;
  Plan plan_;
  std::set<std::string> used_;
  std::set<std::string> cleared_;
};

}  // namespace

std::vector<Shape> manifest_shapes(const Manifest& manifest, const Workload* base, const Problem& problem,
                                   Role role) {
  std::vector<Shape> shapes;
  for (const ResourceSpec& spec : manifest.resources) {
    if (spec.role == role) shapes.push_back(shape_of(spec, base, problem, Scope(problem, {})));
  }
  return shapes;
}

Plan plan_user_variant(const Manifest& manifest, const Workload* base, const VariantSpec& variant,
                       const Target& target, const Settings& config) {
  return Planner(manifest, base, variant, target, config).plan();
}

Size own_group(const VariantSpec& variant, const Problem& problem, const Settings& config) {
  const PassSpec& pass = variant.passes[0];
  const Source source = configured_source(variant, pass, config, Scope(problem, config));
  return read_interface(source, pass.backend, pass.entry).group.value_or(usual_group);
}

std::optional<std::vector<double>> customary_value(const Declaration& uniform, Size size) {
  std::string name = lower_case(uniform.name);
  std::erase(name, '_');
  const auto is_one_of = [&](std::initializer_list<std::string> names) {
    return std::ranges::any_of(
        names, [&](const std::string& it) { return name == it || name == "u" + it || name == "i" + it; });
  };
  const double width = size.width;
  const double height = size.height;
  const int components = components_of(uniform.type);
  if (components == 1 && is_one_of({"width", "w", "cols", "imagewidth"})) return {{width}};
  if (components == 1 && is_one_of({"height", "h", "rows", "imageheight"})) return {{height}};
  if (components == 2 && is_one_of({"size", "resolution", "imagesize", "texsize", "dims"}))
    return {{width, height}};
  if (components == 2 && is_one_of({"texel", "texelsize", "invsize", "pixelsize"}))
    return {{1 / width, 1 / height}};
  return std::nullopt;
}

}  // namespace crosspass
