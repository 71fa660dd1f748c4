#include <fmt/core.h>

#include <array>

#include "core/text.hpp"
#include "harness/results/result.hpp"

namespace crosspass {

std::string csv_text_cell(std::string_view text) {
  const bool like_formula = !text.empty() && std::string_view("=+-@\t\r").contains(text[0]);
  std::string cell = like_formula ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string to_csv_text(const Results& results) {
  std::string csv =
      "name,status,workload,parameters,pixel_format,content,backend,variant,config,device,input_on,output_on,"
      "route,sync_mode,reason,"
      "width,height,bytes,max_error,real_time_us,interval_low_us,interval_high_us,cpu_time_us,device_time_us,"
      "latency_us,"
      "end_to_end_us,build_time_us,first_run_us,copy_share\n";
  for (const Result& row : results.rows) {
    std::vector<std::string> cells;
    for (const std::string& text :
         {row.name, to_string(row.status), row.workload, to_string(row.parameters), row.pixel_format,
          row.content, row.backend, row.variant, to_string(row.config), row.device, row.input_on,
          row.output_on, row.route, row.sync_mode, row.reason}) {
      cells.push_back(csv_text_cell(text));
    }
    cells.push_back(
        fmt::format("{},{},{},{:.5g}", row.size.width, row.size.height, row.bytes, row.max_error));

    std::array<std::optional<double>, 10> figures;
    if (row.is_timed()) {
      const Interval interval = median_interval(row.timing.samples);
      figures = {row.time(),  interval.low,   interval.high,  row.timing.cpu_time, row.device_time,
                 row.latency, row.end_to_end, row.build_time, row.first_run,       row.copy_share};
    }
    for (const std::optional<double>& figure : figures)
      cells.push_back(figure ? fmt::format("{:.3f}", *figure) : "");
    csv += join(cells, ",") + "\n";
  }
  return csv;
}

}  // namespace crosspass
