#include "library/tuning.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include "core/embedded.hpp"
#include "core/files.hpp"
#include "library/json_file.hpp"

namespace crosspass {

std::span<const EmbeddedFile> embedded_tunings();

namespace {

constexpr int schema_version = 1;

TunedKernel read_kernel(const Json& row) {
  const auto text = [&](const char* key) { return row.at(key).get<std::string>(); };
  return {text("workload"),
          {{parse_size(text("size")), parse_pixel_format(text("pixel_format"))},
           settings_from(row.at("parameters"))},
          parse_backend(text("backend")),
          parse_place(text("input_on")),
          text("variant"),
          settings_from(row.at("config")),
          text("source_hash"),
          positive_number(row.at("time_us"))};
}

Json write_kernel(const TunedKernel& kernel) {
  return {{"workload", kernel.workload},
          {"parameters", to_json(kernel.problem.parameters)},
          {"pixel_format", to_string(kernel.problem.shape.format)},
          {"size", to_string(kernel.problem.shape.size)},
          {"backend", to_string(kernel.backend)},
          {"input_on", to_string(kernel.input_on)},
          {"variant", kernel.variant},
          {"config", to_json(kernel.config)},
          {"source_hash", kernel.source_hash},
          {"time_us", rounded(kernel.time)}};
}

TunedMove read_move(const Json& row) {
  const auto text = [&](const char* key) { return row.at(key).get<std::string>(); };
  TunedMove move{row.at("to_kernel").get<bool>(), parse_place(text("from")), parse_place(text("to")),
                 parse_pixel_format(text("pixel_format")), row.value("route", "")};
  for (const Json& point : array_at(row, "bytes_and_us")) {
    move.times[whole_number(point.at(0), 1, std::int64_t{1} << 40)] = positive_number(point.at(1));
  }
  if (move.times.empty()) bad_input("a move has no times");
  return move;
}

Json write_move(const TunedMove& move) {
  Json row{{"from", to_string(move.from)},
           {"to", to_string(move.to)},
           {"to_kernel", move.to_kernel},
           {"pixel_format", to_string(move.format)}};
  if (!move.route.empty()) row["route"] = move.route;
  for (const auto& [bytes, time] : move.times) row["bytes_and_us"].push_back({bytes, rounded(time)});
  return row;
}

TunedDevice read_device(const Json& entry) {
  TunedDevice device{identity_from_json(entry)};
  for (const Json& row : array_at(entry, "kernels")) device.kernels.push_back(read_kernel(row));
  for (const Json& row : array_at(entry, "moves")) device.moves.push_back(read_move(row));
  return device;
}

Json write_device(const TunedDevice& device) {
  Json entry = identity_to_json(device.info);
  entry.update({{"kernels", Json::array()}, {"moves", Json::array()}});
  for (const TunedKernel& kernel : device.kernels) entry["kernels"].push_back(write_kernel(kernel));
  for (const TunedMove& move : device.moves) entry["moves"].push_back(write_move(move));
  return entry;
}

/// The row with the same key as `wanted`, which is added if there is none.
template <class Row, class Key>
Row& row_like(std::vector<Row>& rows, const Row& wanted, const Key& key) {
  const auto found = std::ranges::find(rows, key(wanted), key);
  return found != rows.end() ? *found : rows.emplace_back(wanted);
}

}  // namespace

double interpolate(const Curve& curve, std::int64_t amount) {
  const auto above = curve.lower_bound(amount);
  if (above == curve.begin()) return above->second;
  const auto [low, low_time] = *std::prev(above);
  if (above == curve.end()) return low_time * static_cast<double>(amount) / static_cast<double>(low);
  return std::lerp(low_time, above->second,
                   static_cast<double>(amount - low) / static_cast<double>(above->first - low));
}

TunedDevice& Tuning::device(const DeviceInfo& info) {
  return row_like(devices, TunedDevice{info}, [](const TunedDevice& it) {
    return std::tie(it.info.api, it.info.name, it.info.driver, it.info.limits.compute_units);
  });
}

void Tuning::merge(const Tuning& newer) {
  for (const TunedDevice& source : newer.devices) {
    TunedDevice& target = device(source.info);
    for (const TunedKernel& kernel : source.kernels) {
      row_like(target.kernels, kernel, [](const TunedKernel& it) {
        return std::tie(it.workload, it.problem, it.backend, it.input_on);
      }) = kernel;
    }
    for (const TunedMove& move : source.moves) {
      TunedMove& known = row_like(target.moves, move, [](const TunedMove& it) {
        return std::tie(it.to_kernel, it.from, it.to, it.format, it.route);
      });
      // Other traffic on the bus adds up to half to a move's time, and never takes any off.
      for (const auto& [bytes, time] : move.times) {
        double& least = known.times.try_emplace(bytes, time).first->second;
        least = std::min(least, time);
      }
    }
  }
}

std::string source_hash(const Plan& plan) {
  // A set, because the number of passes may depend on the size.
  std::set<std::string_view> texts;
  for (const Pass& pass : plan.passes) {
    if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) texts.insert(dispatch->kernel.source.text);
    if (const auto* draw = std::get_if<Draw>(&pass.work))
      texts.insert({draw->kernel.source.text, draw->vertex_source.text});
  }
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, which unlike std::hash is the same everywhere.
  for (const std::string_view text : texts) {
    for (const unsigned char letter : text) hash = (hash ^ letter) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

Tuning parse_tuning(std::string_view text, const std::string& file) {
  Tuning tuning;
  read_json(text, file, "a tuning file", [&](const Json& root) {
    check_schema_version(root.at("schema_version"), schema_version);
    for (const Json& entry : array_at(root, "devices")) tuning.devices.push_back(read_device(entry));
  });
  return tuning;
}

Tuning load_tuning(const std::filesystem::path& path) {
  return parse_tuning(read_text_file(path, max_json_bytes), path.string());
}

std::string to_text(const Tuning& tuning) {
  Json root{{"schema_version", schema_version}, {"devices", Json::array()}};
  for (const TunedDevice& device : tuning.devices) root["devices"].push_back(write_device(device));
  return write_json(root, 4);
}

void add_to_tuning_file(const std::filesystem::path& path, const Tuning& found) {
  with_file_lock(path, [&] {
    std::error_code ignored;
    Tuning tuning = std::filesystem::exists(path, ignored) ? load_tuning(path) : Tuning();
    tuning.merge(found);
    write_file(path, to_text(tuning));
  });
}

std::filesystem::path default_tuning_path() {
  const std::filesystem::path folder = cache_directory();
  return folder.empty() ? folder : folder / "tuning.json";
}

Tuning built_in_tuning() {
  Tuning tuning;
  for (const auto& [path, text] : embedded_tunings()) {
    tuning.devices.append_range(parse_tuning(text, std::string(path)).devices | std::views::as_rvalue);
  }
  return tuning;
}

}  // namespace crosspass
