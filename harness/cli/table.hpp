#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosspass {

/// Characters, not bytes.
std::size_t display_width(std::string_view text);

/// Aligned text. Columns that no row fills are left out.
class Table {
 public:
  /// The first `text_columns` are set to the left, and the figures after them to the right.
  Table(std::vector<std::string> headers, std::size_t text_columns)
      : headers_(std::move(headers)), text_columns_(text_columns) {}

  /// A remark follows the row's last cell, and does not count towards any width.
  void add(std::vector<std::string> cells, std::string remark = {});

  [[nodiscard]] bool empty() const { return rows_.empty(); }
  /// Indented, and with no newline at the end.
  [[nodiscard]] std::string text() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string remark;
  };

  std::vector<std::string> headers_;
  std::size_t text_columns_;
  std::vector<Row> rows_;
};

}  // namespace crosspass
