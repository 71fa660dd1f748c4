#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "crosspass/backend.hpp"
#include "crosspass/plan.hpp"
#include "crosspass/settings.hpp"

// A workload is a set of pure functions. The built-in ones use nothing that a user's cannot.
namespace crosspass {

/// All that decides the answer.
struct Problem {
  Shape shape;
  Settings parameters;

  bool operator==(const Problem&) const = default;
};

/// A problem, and where it is to run.
struct Target {
  Problem problem;
  Backend backend = Backend::opencl;
  Limits limits;
  /// How the caller holds the input, if that is fixed and on this device. It guides defaults only.
  std::optional<Storage> held_as;
};

struct Parameter {
  std::string name;
  std::string help;
};

/// A choice that changes the time and never the answer.
struct Tunable {
  std::string name;
  std::string help;
  std::vector<std::string> values;  ///< Worth trying, the likeliest first. A user may set others.
};

/// One algorithm for a workload.
struct Variant {
  std::string name;
  std::string summary;
  std::vector<Backend> backends;
  /// Optional.
  std::function<std::vector<Tunable>(const Target&)> tunables;
  /// The config has a value for each tunable. Throws `unsupported`, with the reason, to decline.
  std::function<Plan(const Target&, const Settings& config)> plan;
  /// Optional. Without tuning, a backend takes the first variant that suits it and can run.
  std::function<bool(const Target&)> suits;
  /// Trades exactness for speed, so it runs only where the user accepts an error.
  bool approximate = false;
  /// A user's own kernel: `bench` always races it, and a config that changes its answer is just dropped.
  bool is_users = false;
};

/// A sample is right if it is within `absolute + relative * |expected|`.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

struct Expected {
  Image image;
  Tolerance tolerance;
};

struct Workload {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<Variant> variants;

  /// What the command takes when it is given none.
  PixelFormat usual_format = formats::rgba8;
  std::optional<Size> usual_size;
  /// The kernels are written for `usual_format` alone.
  bool needs_usual_format = false;
  /// The built-in workload whose outputs this one's have the form of, if any.
  std::string extends;
  /// Image files for the command to read: an input in place of a pattern, and the output that it must give.
  std::string sample_input;
  std::string sample_output;

  /// Optional. Checks the parameters that were given, and returns all of them in one spelling.
  std::function<Settings(PixelFormat, const Settings& given)> complete;
  /// Optional; by default, one input of the problem's shape.
  std::function<std::vector<Shape>(const Problem&)> inputs;
  /// Optional; by default, one output of the problem's shape.
  std::function<std::vector<Shape>(const Problem&)> outputs;
  /// Optional: plain CPU code that gives each output. Without it, variants are held to one another.
  std::function<std::vector<Expected>(const Problem&, std::span<const ConstImageView> inputs)> reference;
  /// Without a reference: how far a variant may be from the baseline. By default, a rounding step.
  std::optional<Tolerance> agreement;
  /// Optional. Names sample `index` of output row `y` in a mismatch, as in "bin 17, channel 2".
  std::function<std::string(const Problem&, int index, int y)> describe_position;
};

/// Checks the size and the parameters, and fills in the defaults.
Problem make_problem(const Workload& workload, Shape shape, const Settings& parameters = {});

std::vector<Shape> input_shapes(const Workload& workload, const Problem& problem);
std::vector<Shape> output_shapes(const Workload& workload, const Problem& problem);

Workload blur_workload();
Workload histogram_workload();
Workload block_sum_workload();
/// "blur", "histogram" or "block-sum". Throws `bad_input` with the nearest name.
Workload built_in_workload(std::string_view name);

/// A user's workload, from its `workload.toml` or the folder that holds it. Throws `bad_input` with the
/// file, the line and the likely fix.
Workload load_workload(const std::string& path);

}  // namespace crosspass
