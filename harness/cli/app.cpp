#include "harness/cli/app.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cstdlib>

#include "backends/opencl/cl_device.hpp"
#include "backends/opengl/glfw_context.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

namespace fs = std::filesystem;

bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (a.empty() || b.empty() || fs::is_other(a, ignored)) return false;
  return fs::equivalent(a, b, ignored) ||
         fs::weakly_canonical(fs::absolute(a), ignored) == fs::weakly_canonical(fs::absolute(b), ignored);
}

/// Returns whether one of them is standard output.
bool check_destinations(const Options& options) {
  std::vector<std::string> taken{options.input, lower_case(options.tuning) == "none" ? "" : options.tuning};
  if (options.command == "report" || options.command == "diff" || options.command == "compare") {
    taken.append_range(options.operands);
  }
  int to_standard_output = 0;
  for (const std::string& path :
       {options.output, options.json, options.csv, options.trace, options.diff_image}) {
    to_standard_output += path == "-" ? 1 : 0;
    if (path.empty() || path == "-") continue;
    if (std::ranges::any_of(taken, [&](const std::string& other) { return same_file(path, other); })) {
      bad_input("cannot write {}: this command already uses that file, which would be lost", path);
    }
    check_writable(path);
    taken.push_back(path);
  }
  if (to_standard_output > 1) bad_input("only one file can go to standard output");
  return to_standard_output == 1;
}

bool has_display() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY"}, [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && value[0] != '\0';
  });
}

}  // namespace

int exit_status_for(ErrorCode code) {
  return code == ErrorCode::bad_input || code == ErrorCode::compile ? exit_status::bad_input
                                                                    : exit_status::could_not_run;
}

App::App(const Options& options, Worker& worker)
    : options(options), console(worker, check_destinations(options)) {
  static_cast<void>(machine_options());
}

bool App::backends_named() const { return !options.backend.empty() && lower_case(options.backend) != "auto"; }

std::vector<Backend> App::backends() const {
  if (!backends_named()) return {std::begin(all_backends), std::end(all_backends)};
  std::vector<Backend> backends;
  for (const std::string& name : split(options.backend, ',')) {
    if (const Backend backend = parse_backend(name); !std::ranges::contains(backends, backend))
      backends.push_back(backend);
  }
  return backends;
}

Placement App::placement() const {
  const auto read = [](const std::string& text, auto parse) {
    return text.empty() ? std::nullopt : std::optional(parse(text));
  };
  const Placement placement{read(options.input_on, parse_place), read(options.output_on, parse_place),
                            read(options.route, parse_route), read(options.sync_mode, parse_sync_mode)};
  if (std::ranges::none_of(all_ways, [&](const Way& way) { return fits(way, placement); })) {
    bad_input("the route {} has no sync mode '{}'", options.route, options.sync_mode);
  }
  return placement;
}

std::optional<fs::path> App::tuning_path() const {
  return options.tuning.empty() ? std::nullopt : std::optional<fs::path>(options.tuning);
}

const Workload& App::workload(const std::string& name) {
  if (name.contains('/') || name == ".") return adopt(load_workload(name));
  try {
    return workloads_.emplace_back(built_in_workload(name));
  } catch (const Error&) {
    std::error_code ignored;
    if (fs::is_directory(name, ignored))
      bad_input("unknown workload '{0}'; for the folder, write ./{0}", name);
    throw;
  }
}

const Workload& App::adopt(Workload workload) {
  has_users_kernels_ = true;
  return workloads_.emplace_back(std::move(workload));
}

MachineOptions App::machine_options() const {
  const std::string kinds[] = {"auto", "egl", "glfw"};
  const std::string& kind = kinds[choose_name(options.context, kinds, "context")];
  const Placement wanted = placement();
  const auto needs = [&](Api api) {
    return std::ranges::any_of(backends(), [&](Backend backend) { return api_of(backend) == api; }) ||
           (wanted.input && api_of(*wanted.input) == api) || (wanted.output && api_of(*wanted.output) == api);
  };

  MachineOptions machine{
      .use_cl = needs(Api::opencl),
      .use_egl = needs(Api::opengl) && kind != "glfw",
      .require_gpu = options.require_gpu,
  };
  if (needs(Api::opengl) && (kind == "glfw" || (kind == "auto" && has_display())))
    machine.other_context = [] { return make_glfw_context(false); };
  return machine;
}

Machine& App::machine() {
  if (!machine_) reopen_machine({options.device, options.cl_device, options.gl_device});
  return *machine_;
}

void App::reopen_machine(const DeviceFilters& filters) {
  console.progress("opening the devices");
  racer_.reset();
  selector_.reset();
  machine_.reset();
  MachineOptions wanted = machine_options();
  wanted.filters = filters;
  wanted.guard = std::bind_front(&Console::guard, &console);
  machine_ = std::make_unique<Machine>(wanted);
  if (has_users_kernels_ && machine_->has(Api::opencl)) machine_->cl().leave_room_for_overruns();
}

Selector& App::selector() {
  if (!selector_) {
    std::vector<Tuning> tunings =
        lower_case(options.tuning) == "none" ? std::vector<Tuning>() : open_tunings(tuning_path());
    selector_.emplace(machine(), std::move(tunings));
  }
  return *selector_;
}

Racer& App::racer() {
  if (!racer_) racer_.emplace(machine(), console);
  return *racer_;
}

void App::record(std::span<const Result> rows) { results_.rows.append_range(rows); }

void App::record_race(std::span<const Result> rows) {
  record(rows);
  const auto ran = [&](const std::string& backend) {
    return std::ranges::any_of(
        rows, [&](const Result& row) { return row.status == Status::ok && row.backend.contains(backend); });
  };
  named_backend_missing_ |=
      !ran("") || (backends_named() && !std::ranges::all_of(backends(), [&](Backend backend) {
                     return ran(to_string(backend));
                   }));
}

int App::conclude() {
  results_.version = CROSSPASS_VERSION;
  results_.date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  results_.command = options.command_line;
  for (const Api api : {Api::opencl, Api::opengl}) {
    if (machine_ && machine_->has(api)) results_.devices.push_back(machine_->device(api).info());
  }
  if (!options.json.empty()) console.write_data(options.json, to_json_text(results_));
  if (!options.csv.empty()) console.write_data(options.csv, to_csv_text(results_));

  const auto any = [&](const auto& test) { return std::ranges::any_of(results_.rows, test); };
  const auto any_is = [&](Status status) {
    return any([&](const Result& row) { return row.status == status; });
  };
  if (console.interrupted()) {
    console.note("Interrupted; the results so far are kept.");
    return interrupted_status;
  }
  if (has_users_kernels_ && any(&Result::users_fault)) return exit_status::bad_input;
  if (any_is(Status::mismatch)) return exit_status::mismatch;
  return named_backend_missing_ || any_is(Status::error) || !any_is(Status::ok) ? exit_status::could_not_run
                                                                                : exit_status::ok;
}

}  // namespace crosspass
