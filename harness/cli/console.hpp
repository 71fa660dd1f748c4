#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "harness/cli/supervisor.hpp"

namespace crosspass {

/// The terminal. It shows progress, and passes the rest of a monitor's duties on to the worker.
class Console final : public Monitor {
 public:
  /// If standard output is kept for data, everything else goes to standard error.
  Console(Worker& worker, bool output_is_data);
  ~Console() override;

  /// Text for a person, with a newline added.
  void print(std::string_view text = {});
  void heading(std::string_view text);
  /// Wraps the text. The lines after the first are indented as far as `lead` reaches.
  void paragraph(std::string_view text, std::string_view lead = {});
  /// A remark on standard error.
  void note(std::string_view text);
  /// Writes a file whole, or standard output for "-".
  void write_data(const std::string& destination, std::string_view text);

  [[nodiscard]] Seconds elapsed() const { return worker_.elapsed(); }

  void progress(const std::string& activity) override;
  [[nodiscard]] bool interrupted() const override { return worker_.interrupted(); }
  void guard(const std::string& name, const std::function<void()>& work) override {
    worker_.guard(name, work);
  }
  Results remember(const std::function<Results()>& work) override { return worker_.remember(work); }

 private:
  void clear_progress();
  void write(std::FILE* stream, std::string_view text);

  Worker& worker_;
  std::FILE* data_ = stdout;
  bool shows_progress_;
  bool progress_shown_ = false;
  Clock::time_point last_progress_;
};

/// Keeps text from files and drivers from acting on the terminal. Newlines stay.
std::string printable(std::string_view text);

}  // namespace crosspass
