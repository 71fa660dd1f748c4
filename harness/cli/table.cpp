#include "harness/cli/table.hpp"

#include <algorithm>
#include <ranges>

#include "core/text.hpp"

namespace crosspass {

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; });
}

void Table::add(std::vector<std::string> cells, std::string remark) {
  rows_.push_back({std::move(cells), std::move(remark)});
}

std::string Table::text() const {
  std::vector<std::size_t> widths(headers_.size());
  for (const Row& row : rows_) {
    for (const auto& [width, cell, header] : std::views::zip(widths, row.cells, headers_)) {
      if (!cell.empty()) width = std::max({width, display_width(cell), display_width(header)});
    }
  }

  std::vector<std::string> lines;
  const auto add_line = [&](const Row& row) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - display_width(row.cells[i]), ' ');
      line += "  " + (i < text_columns_ ? row.cells[i] + padding : padding + row.cells[i]);
    }
    line += "  " + row.remark;
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) lines.push_back(line);
  };
  add_line({headers_});
  std::ranges::for_each(rows_, add_line);
  return join(lines, "\n");
}

}  // namespace crosspass
