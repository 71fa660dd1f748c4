// libFuzzer's entry for the project's own readers. CROSSPASS_FUZZ names which: settings, manifest, results or
// tuning. A reader may throw `Error`, and may do nothing else that is wrong.
#include <algorithm>
#include <cstdlib>
#include <map>

#include "core/candidates.hpp"
#include "core/text.hpp"
#include "harness/report/changes.hpp"
#include "harness/report/report.hpp"
#include "library/tuning.hpp"
#include "workloads/user/manifest.hpp"

namespace crosspass {
namespace {

/// Lines: a workload, a size, a format, a backend, a variant, and then NAME=VALUE for parameters and
/// tunables.
void read_settings(std::string_view text) {
  const std::vector<std::string> lines = split(text, '\n');
  if (lines.size() < 5) return;
  const Workload workload = built_in_workload(lines[0]);
  std::array<Settings, 2> given;
  for (const std::string& line : std::span(lines).subspan(5)) {
    const std::vector<std::string> sides = split(line, '=');
    given[std::ranges::count(workload.parameters, sides[0], &Parameter::name)].set(sides[0], sides.back());
  }
  const Limits limits{1024,
                      {1024, 1024},
                      {65535, 65535},
                      48 << 10,
                      std::size_t{1} << 33,
                      32768,
                      132,
                      32,
                      text.size() % 2 == 0 ? 65535 : 0,
                      text.size() % 3 == 0,
                      true};
  const Target target{make_problem(workload, {parse_size(lines[1]), parse_pixel_format(lines[2])}, given[1]),
                      parse_backend(lines[3]), limits};
  plan_variant(workload.variants[choose_name(lines[4], names_of(workload.variants), "variant")], target,
               given[0]);
}

/// A manifest, a form feed, and the text of every kernel file that it names.
void read_manifest(std::string_view text) {
  const std::size_t end = std::min(text.find('\f'), text.size());
  make_workload(parse_manifest(text.substr(0, end), "workload.toml",
                               [&](const std::string&) { return std::string(text.substr(end)); }));
}

void read_results(std::string_view text) {
  const std::vector<NamedResults> files(2, {"a", parse_results(text, "a")});
  compare_results(files[0].results, files[1].results, 0.05);
  portable_choices(files);
  to_csv_text(files[0].results);
  to_json_text(files[0].results);
}

void read_tuning(std::string_view text) {
  Tuning merged;
  merged.merge(parse_tuning(text, "a"));
  to_text(merged);
}

}  // namespace
}  // namespace crosspass

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace crosspass;
  static const auto reader = std::map<std::string, void (*)(std::string_view)>{
      {"settings", read_settings},
      {"manifest", read_manifest},
      {"results", read_results},
      {"tuning", read_tuning}}.at(std::getenv("CROSSPASS_FUZZ"));
  try {
    reader({data, size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
