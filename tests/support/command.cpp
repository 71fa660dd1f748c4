#include "tests/support/command.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "core/text.hpp"

namespace crosspass {

std::string Outcome::words() const {
  std::istringstream stream(out + " " + err);
  return join(std::vector<std::string>(std::istream_iterator<std::string>(stream), {}), " ");
}

Outcome CommandTest::shell(const std::string& script) const {
  const Folder streams;
  const std::string program = std::filesystem::exists(CROSSPASS_PROGRAM) ? CROSSPASS_PROGRAM : "crosspass";
  streams.write("script", fmt::format("crosspass='{}'\ncd '{}'\nexport XDG_CACHE_HOME='{}'\n{}\n", program,
                                      folder / "", folder / ".cache", script));
  const int status =
      std::system(fmt::format("bash {0}script >{0}out 2>{0}err </dev/null", streams / "").c_str());
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

void CommandTest::expect_refused(const std::string& arguments, const std::string& cause) const {
  const Outcome outcome = crosspass(arguments);
  EXPECT_EQ(outcome.status, 2) << arguments << "\n" << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(cause)) << arguments;
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << arguments << "\n" << outcome.err;
}

bool CommandTest::has_software_devices() const {
  const Json devices = crosspass("devices --json -").json()["devices"];
  return std::ranges::count_if(devices, [](const Json& device) {
           return device["in_use"] == true && device["kind"] == "software";
         }) == 2;
}

void CommandTest::write_picture(const std::string& name, Size size) const {
  std::string bytes = fmt::format("P6\n{} {}\n255\n", size.width, size.height);
  for (std::int64_t i = 0; i < 3 * size.area(); ++i) bytes += static_cast<char>(i * i / 7 % 251);
  folder.write(name, bytes);
}

}  // namespace crosspass
