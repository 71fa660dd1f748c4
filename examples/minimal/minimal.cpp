// Blurs an image in host memory, on whichever backend is best here.
#include <crosspass/crosspass.hpp>
#include <cstdio>
#include <print>
#include <vector>

int main() try {
  const crosspass::Shape shape{{64, 64}, crosspass::formats::r8};
  std::vector<std::byte> pixels(shape.bytes());
  pixels[32 * 64 + 32] = std::byte{255};
  const crosspass::ImageView image{pixels.data(), shape};

  crosspass::Session session;
  crosspass::Job job =
      session.prepare(crosspass::blur_workload(),
                      {.size = shape.size, .format = shape.format, .parameters = {{"taps", "3"}}});
  job.run(image, image);

  std::print("{} ({}) turned a dot of 255 into", to_string(job.choice().backend), job.choice().variant);
  for (int x = 31; x <= 33; ++x) std::print(" {}", std::to_integer<int>(image.row(32)[x]));
  std::println("");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
