#include "harness/cli/result_csv.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "workloads/histogram/binning.hpp"

namespace crosspass {
namespace {

const std::string& origin_of(const Workload& workload) {
  return workload.extends.empty() ? workload.name : workload.extends;
}

/// One of the file's channels, in the plane that holds it.
struct Column {
  std::string name;
  const Image* output = nullptr;
  int channel = 0;
  int channels = 0;  ///< In the plane.
};

std::vector<Column> columns_of(std::span<const Work> works, const ImageFile& outputs) {
  std::vector<Column> columns;
  for (std::size_t i = 0; i < outputs.traits.channels.size(); ++i) {
    const int channels = works[i / 4].problem.shape.format.channels;
    const int channel = static_cast<int>(i % 4);
    if (channel < channels)
      columns.push_back({outputs.traits.channels[i], &outputs.planes[i / 4], channel, channels});
  }
  return columns;
}

std::string histogram_csv(const Work& work, std::span<const Column> columns, Console& console) {
  const int bins = binning_for(work.problem).bins;
  const auto count = [](const Column& column, int bin) {
    return column.output->as<std::uint32_t>()[bin * column.channels + column.channel];
  };
  std::string csv = "bin," + join(names_of(columns), ",") + "\n";
  for (int bin = 0; bin < bins; ++bin) {
    csv += std::to_string(bin);
    for (const Column& column : columns) fmt::format_to(std::back_inserter(csv), ",{}", count(column, bin));
    csv += '\n';
  }
  for (const Column& column : columns) {
    if (const std::uint32_t outside = count(column, bins)) {
      console.note(fmt::format("{}: {} samples are NaN or outside the range {}, and are in no bin",
                               column.name, outside, work.problem.parameters.text("range")));
    }
  }
  return csv;
}

/// `cell(column, x, y)` gives each value.
template <class Cell>
std::string grid_csv(Size size, std::span<const Column> columns, const Cell& cell) {
  std::string csv = "x,y," + join(names_of(columns), ",") + "\n";
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      fmt::format_to(std::back_inserter(csv), "{},{}", x, y);
      for (const Column& column : columns) fmt::format_to(std::back_inserter(csv), ",{}", cell(column, x, y));
      csv += '\n';
    }
  }
  return csv;
}

}  // namespace

bool gives_table(const Workload& workload) {
  return origin_of(workload) == "histogram" || origin_of(workload) == "block-sum";
}

void check_table_destination(const std::string& path) {
  const std::string suffix = lower_case(std::filesystem::path(path).extension().string());
  for (const std::string_view image :
       {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".ppm", ".pgm", ".pfm"}) {
    if (suffix == image) bad_input("cannot write {}: this workload gives a table, so name a .csv", path);
  }
}

std::string result_csv(std::span<const Work> works, const ImageFile& outputs, Console& console) {
  const Work& work = works[0];
  std::vector<Column> columns = columns_of(works, outputs);
  if (origin_of(*work.workload) == "histogram") return histogram_csv(work, columns, console);

  const auto [size, format] = outputs.planes[0].shape();
  if (origin_of(*work.workload) == "block-sum" && !format.is_float()) {
    const Size blocks{size.width / columns[0].channels, size.height};
    return grid_csv(blocks, columns, [&](const Column& column, int x, int y) {
      return column.output
          ->as<std::uint64_t>()[(std::size_t{1} * y * blocks.width + x) * column.channels + column.channel];
    });
  }
  if (format.channels != columns[0].channels) {
    columns.clear();
    for (int c = 0; c < format.channels; ++c)
      columns.push_back({format.channels == 1 ? "value" : std::string(1, "rgba"[c]), outputs.planes.data(), c,
                         format.channels});
  }
  return grid_csv(size, columns, [&](const Column& column, int x, int y) {
    const double value = sample_at(column.output->view(), x * column.channels + column.channel, y);
    return column.output->shape().format.is_float() ? fmt::format("{}", static_cast<float>(value))
                                                    : fmt::format("{:.0f}", value);
  });
}

}  // namespace crosspass
