// Results as a superset of Google Benchmark's JSON.
#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "harness/results/result.hpp"
#include "library/json_file.hpp"

namespace crosspass {
namespace {

constexpr int schema_version = 1;

/// Each key is written only if its member has a value.
template <class Member>
struct Field {
  const char* key;
  Member Result::* member;
};
constexpr Field<std::string> texts[] = {
    {"group", &Result::group},         {"label", &Result::label},    {"content", &Result::content},
    {"basis", &Result::basis},         {"device", &Result::device},  {"input_on", &Result::input_on},
    {"output_on", &Result::output_on}, {"route", &Result::route},    {"sync_mode", &Result::sync_mode},
    {"reason", &Result::reason},       {"log", &Result::log},        {"baseline", &Result::baseline},
    {"study", &Result::study},         {"setting", &Result::setting}};
constexpr Field<bool> flags[] = {{"software", &Result::software},
                                 {"approximate", &Result::approximate},
                                 {"bad_input", &Result::users_fault}};
constexpr Field<std::optional<double>> figures[] = {
    {"device_time", &Result::device_time}, {"latency", &Result::latency},
    {"end_to_end", &Result::end_to_end},   {"build_time", &Result::build_time},
    {"first_run", &Result::first_run},     {"blocked_time", &Result::blocked_time},
    {"copy_share", &Result::copy_share}};

void write_times(const Result& row, Json& json) {
  // The summary is that of the samples as they are written, so that a reader can work it out again.
  std::vector<double> samples = row.timing.samples;
  std::ranges::transform(samples, samples.begin(), rounded);
  const Interval interval = median_interval(samples);
  json.update({{"run_name", row.name},
               {"run_type", "iteration"},
               {"iterations", row.timing.iterations},
               {"real_time", rounded(median(samples))},
               {"cpu_time", rounded(row.timing.cpu_time)},
               {"time_unit", "us"},
               {"interval", {rounded(interval.low), rounded(interval.high)}}});
  for (const auto& [key, member] : figures) {
    if (row.*member) json[key] = rounded(*(row.*member));
  }
  for (const StepTime& step : row.steps) {
    Json& entry = json["steps"].emplace_back(Json{{"name", step.name}, {"real_time", rounded(step.wall)}});
    if (step.device) entry["device_time"] = rounded(*step.device);
  }
  json["samples"] = samples;
}

Json write_row(const Result& row) {
  Json json{{"name", row.name},
            {"status", to_string(row.status)},
            {"workload", row.workload},
            {"parameters", to_json(row.parameters)},
            {"backend", row.backend},
            {"variant", row.variant},
            {"config", to_json(row.config)},
            {"width", row.size.width},
            {"height", row.size.height},
            {"pixel_format", row.pixel_format}};
  for (const auto& [key, member] : texts) {
    if (!(row.*member).empty()) json[key] = row.*member;
  }
  for (const auto& [key, member] : flags) {
    if (row.*member) json[key] = true;
  }
  if (row.bytes != 0) json["bytes"] = row.bytes;
  if (row.max_error != 0 && std::isfinite(row.max_error)) json["max_error"] = rounded(row.max_error);
  if (row.is_timed()) write_times(row, json);
  return json;
}

void read_times(const Json& json, Result& row) {
  if (json.at("time_unit") != "us") bad_input("the time_unit of '{}' is not 'us'", row.name);
  for (const Json& sample : array_at(json, "samples")) row.timing.samples.push_back(positive_number(sample));
  if (row.timing.samples.empty()) bad_input("'{}' has no samples", row.name);
  row.timing.iterations = whole_number(json.at("iterations"), 1, std::int64_t{1} << 53);
  row.timing.cpu_time = json.at("cpu_time");
  for (const auto& [key, member] : figures) {
    if (json.contains(key)) row.*member = json[key].get<double>();
  }
  if (!json.contains("steps")) return;
  for (const Json& entry : array_at(json, "steps")) {
    StepTime& step = row.steps.emplace_back(StepTime{entry.at("name"), entry.at("real_time")});
    if (entry.contains("device_time")) step.device = entry["device_time"].get<double>();
  }
}

Result read_row(const Json& json, bool timed) {
  const std::string statuses[] = {"ok", "mismatch", "unsupported", "error"};
  const auto side = [&](const char* key) {
    return static_cast<int>(whole_number(json.at(key), 0, max_image_side));
  };
  Result row{
      .name = json.at("name"),
      .workload = json.at("workload"),
      .parameters = settings_from(json.at("parameters")),
      .size = {side("width"), side("height")},
      .pixel_format = json.at("pixel_format"),
      .backend = json.at("backend"),
      .variant = json.at("variant"),
      .config = settings_from(json.at("config")),
      .bytes = static_cast<std::size_t>(whole_number(json.value("bytes", Json(0)), 0, std::int64_t{1} << 53)),
      .status = static_cast<Status>(choose_name(json.at("status").get<std::string>(), statuses, "status")),
      .max_error = json.value("max_error", 0.0),
  };
  for (const auto& [key, member] : texts) row.*member = json.value(key, "");
  for (const auto& [key, member] : flags) row.*member = json.value(key, false);
  if (timed) read_times(json, row);
  return row;
}

}  // namespace

std::string to_json_text(const Results& results) {
  Json root{{"context",
             {{"schema_version", schema_version},
              {"version", results.version},
              {"date", results.date},
              {"command", results.command},
              {"devices", Json::array()}}},
            {"findings", Json::array()},
            {"benchmarks", Json::array()},
            {"verified", Json::array()},
            {"not_timed", Json::array()}};
  for (const DeviceInfo& device : results.devices)
    root["context"]["devices"].push_back(identity_to_json(device));
  for (const Finding& finding : results.findings)
    root["findings"].push_back({{"subject", finding.subject}, {"text", finding.text}});
  for (const Result& row : results.rows) {
    root[row.is_timed()             ? "benchmarks"
         : row.status == Status::ok ? "verified"
                                    : "not_timed"]
        .push_back(write_row(row));
  }
  return write_json(root, 2);
}

Results parse_results(std::string_view text, const std::string& file) {
  Results results;
  read_json(text, file, "crosspass results", [&](const Json& root) {
    const Json& context = root.at("context");
    check_schema_version(context.at("schema_version"), schema_version);
    results = {context.at("version"), context.at("date"), context.at("command")};
    for (const Json& device : array_at(context, "devices"))
      results.devices.push_back(identity_from_json(device));
    for (const Json& finding : array_at(root, "findings"))
      results.findings.push_back({finding.at("subject"), finding.at("text")});
    for (const Json& row : array_at(root, "benchmarks")) results.rows.push_back(read_row(row, true));
    for (const char* key : {"verified", "not_timed"}) {
      for (const Json& row : array_at(root, key)) results.rows.push_back(read_row(row, false));
    }
  });
  return results;
}

Results load_results(const std::string& path) {
  return parse_results(read_text_file(path, max_json_bytes), path);
}

}  // namespace crosspass
