#include "harness/cli/options.hpp"

#include <CLI/CLI.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

/// Adds groups of options to one command.
class Declarer {
 public:
  Declarer(CLI::App& command, Options& options) : command_(command), options_(options) {}

  Declarer& operands(const std::string& name, const std::string& help, int least, int most = 1000) {
    command_.add_option(name, options_.operands, help)
        ->type_name("")
        ->expected(std::max(least, 1), most)
        ->required(least > 0);
    return *this;
  }

  Declarer& text(const std::string& name, std::string& value, const std::string& type,
                 const std::string& help, bool required = false) {
    command_.add_option(name, value, help)->type_name(type)->required(required);
    return *this;
  }

  template <class Value>
  Declarer& number(const std::string& name, Value& value, const std::string& type, const std::string& help,
                   bool may_be_zero = false) {
    const auto read = [&value, name, may_be_zero, is_percent = type == "PERCENT"](std::string_view text) {
      if (is_percent && text.ends_with('%')) text.remove_suffix(1);
      const double number = parse_number(text, name);
      if (number < 0 || number > 1e6 || (number == 0 && !may_be_zero)) {
        bad_input("{} must be {} 0, and at most a million, not {}", name, may_be_zero ? "at least" : "above",
                  text);
      }
      value = number;
    };
    command_.add_option_function<std::string>(name, read, help)->type_name(type);
    return *this;
  }

  Declarer& flag(const std::string& name, bool& value, const std::string& help) {
    command_.add_flag(name, value, help);
    return *this;
  }

  Declarer& backends() {
    return text("--backend", options_.backend, "LIST", "opencl, gl-compute, gl-fragment, or auto");
  }

  Declarer& settings() {
    const auto add = [&settings = options_.settings](const std::vector<std::string>& given) {
      settings.append_range(given);
    };
    command_
        .add_option_function<std::vector<std::string>>("--set", add,
                                                       "sets a parameter or a tunable; a list sweeps")
        ->type_name("NAME=V[,V...]")
        ->allow_extra_args(false);
    return *this;
  }

  Declarer& problem() {
    settings();
    const std::array<const char*, 3> short_forms[] = {{"sigma", "PIXELS", "blur: the standard deviation"},
                                                      {"taps", "N", "blur: the odd width"},
                                                      {"border", "NAME", "blur: reflect101 or replicate"},
                                                      {"bins", "N", "histogram: how many bins"},
                                                      {"range", "LO:HI", "histogram: what the bins cover"},
                                                      {"block", "PIXELS", "block-sum: a block's side"}};
    for (const auto& [name, type, help] : short_forms) {
      const auto add = [&settings = options_.settings, prefix = std::string(name) + "="](
                           const std::string& value) { settings.push_back(prefix + value); };
      command_.add_option_function<std::string>(std::string("--") + name, add, help)->type_name(type);
    }
    return backends();
  }

  Declarer& variants() {
    return text("--variant", options_.variant, "LIST|all", "the algorithms to run; `list` names them");
  }

  Declarer& shapes() {
    return text("--size", options_.size, "WxH[,...]", "the images' sizes")
        .text("--pixel-format", options_.pixel_format, "LIST|all",
              "r8, rgba8 (default), r16, rgba16, r16f, rgba16f, r32f, rg32f, rgba32f");
  }

  Declarer& content() {
    return shapes()
        .text("--pattern", options_.pattern, "LIST|all", "natural (default), noise, flat, ramp, impulse")
        .text("--input", options_.input, "FILE", "an image in place of a pattern");
  }

  Declarer& approximations() {
    return number("--max-error", options_.max_error, "LEVELS",
                  "admits variants that are off by up to this many 255ths", true);
  }

  Declarer& route() {
    return text("--route", options_.route, "NAME", "host-copy, host-mapped, gl-sharing or external-memory")
        .text("--sync-mode", options_.sync_mode, "NAME", "finish, implicit, events or semaphores");
  }

  Declarer& placement() {
    return text("--input-on", options_.input_on, "PLACE",
                "host, gl-texture, gl-buffer, cl-image or cl-buffer")
        .text("--output-on", options_.output_on, "PLACE", "likewise; conversions and crossings are timed")
        .route();
  }

  Declarer& devices() {
    return text("--device", options_.device, "INDEX|NAME", "for both APIs, by index or part of the name")
        .text("--cl-device", options_.cl_device, "INDEX|NAME", "for OpenCL")
        .text("--gl-device", options_.gl_device, "INDEX|NAME", "for OpenGL")
        .text("--context", options_.context, "KIND", "auto (default), egl or glfw")
        .flag("--require-gpu", options_.require_gpu, "runs nothing on a software device")
        .number("--timeout", options_.timeout, "SECONDS",
                "gives up on a case that hangs for this long (default 60; for run, never)");
  }

  Declarer& tuning() {
    return text("--tuning", options_.tuning, "FILE|none", "the tuning file (default: in the cache folder)");
  }
  Declarer& json() { return text("--json", options_.json, "FILE|-", "writes JSON"); }
  Declarer& results() { return json().text("--csv", options_.csv, "FILE|-", "writes CSV"); }
  Declarer& budget() {
    return number("--budget", options_.budget, "SECONDS", "how long to sample each row at most");
  }
  Declarer& diff_image() {
    return text("--diff-image", options_.diff_image, "FILE", "shows where the first mismatch differs");
  }

 private:
  CLI::App& command_;
  Options& options_;
};

void declare_commands(CLI::App& app, Options& options) {
  const auto command = [&](const std::string& name, const std::string& help) {
    return Declarer(*app.add_subcommand(name, help), options);
  };
  const std::string workloads =
      "blur, histogram, block-sum, a folder such as ./mine, or a pipeline such as blur+histogram";

  Declarer(app, options).backends().devices().tuning().results();
  command("devices", "Lists the devices, their limits, and the ways between them").devices().json();
  command("list", "Lists the workloads, with their parameters, variants and tunables")
      .operands("WORKLOAD", workloads, 0, 1)
      .json();
  command("verify", "Holds every backend and variant to the reference")
      .operands("WORKLOAD", workloads, 0)
      .problem()
      .variants()
      .content()
      .approximations()
      .placement()
      .devices()
      .results()
      .diff_image();
  command("bench", "Verifies, then times")
      .operands("WORKLOAD", workloads, 0)
      .problem()
      .variants()
      .content()
      .approximations()
      .placement()
      .devices()
      .tuning()
      .results()
      .budget()
      .diff_image()
      .flag("--cold", options.cold, "evicts the caches before each run")
      .flag("--per-pass", options.per_pass, "shows where the time goes")
      .flag("--explain", options.explain, "says what is wrong or slow, and what to do about it");
  command("run", "Does the work on an image file")
      .operands("WORKLOAD", workloads, 1, 1)
      .text("--input", options.input, "FILE", "the image to read", true)
      .text("--output", options.output, "FILE", "the image to write, or the CSV (- for standard output)",
            true)
      .problem()
      .variants()
      .approximations()
      .devices()
      .tuning();
  command("interop", "Measures barriers, waits, API switches, and every way between GL and CL")
      .route()
      .devices()
      .results()
      .budget()
      .text("--trace", options.trace, "FILE", "writes each way's steps as a Chrome trace");
  command("tune", "Searches for the fastest configs, and remembers them")
      .operands("WORKLOAD", workloads, 1)
      .problem()
      .variants()
      .shapes()
      .devices()
      .tuning()
      .results()
      .number("--budget", options.budget, "SECONDS",
              "for the whole command (default: 55 for each workload and format)")
      .flag("--exhaustive", options.exhaustive, "times every config carefully, whatever the budget");
  command("select", "Says which backend to use, and why")
      .operands("WORKLOAD", workloads, 1, 1)
      .problem()
      .shapes()
      .placement()
      .devices()
      .tuning()
      .json();
  command("study", "Runs ready experiments; with no name, lists them")
      .operands("NAME", "a study, or all", 0)
      .backends()
      .text("--size", options.size, "WxH", "the image's size")
      .devices()
      .results()
      .budget();
  command("report", "Turns results files into one HTML page")
      .operands("RESULTS", "files that --json wrote", 1)
      .text("--output", options.output, "FILE", "the page to write", true);
  command("diff", "Compares two results files, and fails on a regression")
      .operands("OLD NEW", "files that --json wrote", 2, 2)
      .number("--threshold", options.threshold, "PERCENT", "the least change that counts (default 5)", true)
      .json();
  command("compare", "Races your own .frag, .comp and .cl files, and explains the gap")
      .operands("KERNEL", "the first is the baseline", 1)
      .settings()
      .content()
      .devices()
      .results()
      .budget()
      .diff_image()
      .text("--tolerance", options.tolerance, "VALUE",
            "how far samples may differ (default: a rounding step)");
  command("new", "Starts a workload of your own").operands("DIRECTORY", "where to write it", 1, 1);
}

/// CLI11 would only say that it did not expect the word.
void refuse_leftovers(const CLI::App& app) {
  const std::vector<std::string> leftovers = app.remaining(true);
  if (leftovers.empty()) return;
  const std::string& word = leftovers[0];
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  std::vector<std::string> names;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
    choose_name(word.substr(0, word.find('=')), names, "option");
  } else if (&command == &app) {
    for (const CLI::App* known : app.get_subcommands({})) names.push_back(known->get_name());
    choose_name(word, names, "command");
  }
  bad_input("'{}' was not expected; see --help", word);
}

}  // namespace

std::optional<Options> parse_arguments(int count, const char* const* arguments) {
  Options options;
  options.command_line = "crosspass";
  for (int i = 1; i < count; ++i) options.command_line += std::string(" ") + arguments[i];

  CLI::App app(
      "Runs image algorithms as OpenCL kernels, GL compute shaders and fragment passes, proves that they "
      "agree,\n"
      "and times them. With no command, it gives a short tour.",
      "crosspass");
  app.set_version_flag("--version", CROSSPASS_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  app.get_formatter()->column_width(32);
  declare_commands(app, options);
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse_leftovers(app);
    bad_input("{}; see --help", error.what());
  }
  refuse_leftovers(app);
  if (!app.get_subcommands().empty()) options.command = app.get_subcommands()[0]->get_name();
  return options;
}

}  // namespace crosspass
