#pragma once

#include <optional>
#include <string>
#include <vector>

namespace crosspass {

/// The command line, as typed. An empty text was not given.
struct Options {
  std::string command_line;
  std::string command;  ///< Empty for the tour.
  std::vector<std::string> operands;

  // What to run.
  std::string backend;
  std::string variant;
  std::vector<std::string> settings;  ///< NAME=V[,V...], with the short forms among them.
  std::string input;
  std::string output;
  std::string size;
  std::string pattern;
  std::string pixel_format;
  std::optional<double> max_error;

  // Where.
  std::string input_on;
  std::string output_on;
  std::string route;
  std::string sync_mode;
  std::string device;
  std::string cl_device;
  std::string gl_device;
  std::string context = "auto";
  bool require_gpu = false;
  std::string tuning;

  // How to measure.
  std::optional<double> budget;
  std::optional<double> timeout;
  bool cold = false;
  bool per_pass = false;
  bool explain = false;
  bool exhaustive = false;
  double threshold = 5;
  std::string tolerance;

  // What to write.
  std::string json;
  std::string csv;
  std::string trace;
  std::string diff_image;
};

/// Returns nothing if it has answered by itself, as for --help. Throws `bad_input`.
std::optional<Options> parse_arguments(int count, const char* const* arguments);

}  // namespace crosspass
