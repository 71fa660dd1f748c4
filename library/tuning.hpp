#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "crosspass/workload.hpp"

namespace crosspass {

/// The fastest verified way that one backend had for one problem, with its input in one place.
struct TunedKernel {
  std::string workload;
  Problem problem;
  Backend backend = Backend::opencl;
  Place input_on = Place::cl_buffer;
  std::string variant;
  Settings config;
  std::string source_hash;
  double time = 0;  ///< Microseconds.
};

/// Time by amount, with straight lines between the points.
using Curve = std::map<std::int64_t, double>;

/// Level below the first point, and in proportion above the last. The curve must have a point.
double interpolate(const Curve& curve, std::int64_t amount);

/// What it costs to bring data to a kernel on this device, or to take it away.
struct TunedMove {
  bool to_kernel = true;
  Place from = Place::host;
  Place to = Place::host;
  PixelFormat format;
  std::string route;  ///< Empty unless it crosses between the APIs.
  Curve times;        ///< By bytes.
};

struct TunedDevice {
  DeviceInfo info;  ///< Its identity and its compute units.
  std::vector<TunedKernel> kernels;
  std::vector<TunedMove> moves;
};

struct Tuning {
  std::vector<TunedDevice> devices;

  /// The entry for this device and driver, which is added if there is none.
  TunedDevice& device(const DeviceInfo& info);
  /// Takes over `newer`'s entries, in place of any with the same keys. A move keeps its least times.
  void merge(const Tuning& newer);
};

/// Identifies the source text of a plan's kernels.
std::string source_hash(const Plan& plan);

/// These throw `bad_input` for a file that is damaged or newer than this program.
Tuning parse_tuning(std::string_view text, const std::string& file);
Tuning load_tuning(const std::filesystem::path& path);
std::string to_text(const Tuning& tuning);

/// Adds to the file atomically and under a lock, so that concurrent tuners lose nothing. A file that
/// cannot be read is left alone.
void add_to_tuning_file(const std::filesystem::path& path, const Tuning& found);

/// Empty if the user has no cache folder.
std::filesystem::path default_tuning_path();

/// The tuning that ships with crosspass.
Tuning built_in_tuning();

}  // namespace crosspass
