#include <fmt/core.h>

#include <cmath>
#include <csignal>
#include <map>

#include "harness/cli/commands/commands.hpp"
#include "harness/measure/cpu_pinning.hpp"

namespace crosspass {
namespace {

int dispatch(const Options& options, Worker& worker) {
  const std::map<std::string, int (*)(App&)> commands{
      {"", tour_command},           {"devices", devices_command}, {"list", list_command},
      {"verify", verify_command},   {"bench", bench_command},     {"run", run_command},
      {"interop", interop_command}, {"tune", tune_command},       {"select", select_command},
      {"study", study_command},     {"report", report_command},   {"diff", diff_command},
      {"compare", compare_command}, {"new", new_command}};
  App app(options, worker);
  return commands.at(options.command)(app);
}

int complain(const std::string& message, int status) {
  std::fputs(printable(fmt::format("crosspass: {}\n", message)).c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace crosspass

int main(int count, char** arguments) {
  using namespace crosspass;
  std::signal(SIGXFSZ, SIG_IGN);  // A file that is too large is then an error like a full disk.
  pin_cpu_driver_threads();
  try {
    const std::optional<Options> options = parse_arguments(count, arguments);
    if (!options) return exit_status::ok;
    // A user's own image may rightly take any time.
    const Seconds timeout(options->timeout.value_or(options->command == "run" ? INFINITY : 60));
    return supervise(timeout, [&](Worker& worker) { return dispatch(*options, worker); });
  } catch (const Error& error) {
    const bool has_more = error.log().contains('\n');
    return complain(error.what() + (has_more ? "\n" + error.log() : ""), exit_status_for(error.code()));
  } catch (const std::bad_alloc&) {
    return complain("out of memory", exit_status::could_not_run);
  } catch (const std::exception& error) {
    return complain(error.what(), exit_status::could_not_run);
  }
}
