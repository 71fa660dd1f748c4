#include <nppi_filtering_functions.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <memory>
#include <stdexcept>

#include "bench/peers.hpp"

namespace crosspass {
namespace {

void check(int status) {
  if (status != 0) throw std::runtime_error("a CUDA or NPP call failed with " + std::to_string(status));
}

using Buffer = std::shared_ptr<void>;

Buffer allocate(std::size_t bytes, const void* contents = nullptr) {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes));
  check(contents != nullptr ? cudaMemcpy(data, contents, bytes, cudaMemcpyHostToDevice)
                            : cudaMemset(data, 0xCD, bytes));
  return {data, cudaFree};
}

template <class T>
T* as(const Buffer& buffer) {
  return static_cast<T*>(buffer.get());
}

Image download(const Buffer& buffer, const Shape& shape) {
  Image image(shape);
  check(cudaMemcpy(image.view().data, buffer.get(), shape.bytes(), cudaMemcpyDeviceToHost));
  return image;
}

void finish() { check(cudaDeviceSynchronize()); }

NppStreamContext npp_context() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  return {nullptr,
          0,
          device.multiProcessorCount,
          device.maxThreadsPerMultiProcessor,
          device.maxThreadsPerBlock,
          device.sharedMemPerBlock,
          device.major,
          device.minor};
}

/// The arguments are NPP's functions for one pixel format.
template <class Sample, class Gauss, class Fixed, class Pass>
std::vector<Peer> npp_blurs(const PeerWork& work, const Buffer& input, Gauss gauss, Fixed fixed, Pass rows,
                            Pass columns) {
  const Shape shape = work.input.shape;
  const NppiSize size{shape.size.width, shape.size.height};
  const int step = static_cast<int>(shape.row_bytes());
  const int taps = work.taps;
  const Buffer weights = allocate(sizeof(float) * taps, work.weights.data());
  const Buffer between = allocate(shape.bytes());
  const NppStreamContext context = npp_context();

  std::vector<Peer> peers;
  const auto add = [&](const std::string& name, auto call) {
    const Buffer output = allocate(shape.bytes());
    peers.push_back({name, [=] { call(as<Sample>(input), as<Sample>(output)); }, finish,
                     [=] { return download(output, shape); }});
  };
  add("NPP Gauss", [=](Sample* from, Sample* to) {
    check(gauss(from, step, size, {0, 0}, to, step, size, taps, as<float>(weights), NPP_BORDER_REPLICATE,
                context));
  });
  add("NPP rows, columns", [=](Sample* from, Sample* to) {
    check(rows(from, step, size, {0, 0}, as<Sample>(between), step, size, as<float>(weights), taps, taps / 2,
               NPP_BORDER_REPLICATE, context));
    check(columns(as<Sample>(between), step, size, {0, 0}, to, step, size, as<float>(weights), taps, taps / 2,
                  NPP_BORDER_REPLICATE, context));
  });
  if (taps == 5) {
    add("NPP Gauss 5x5", [=](Sample* from, Sample* to) {
      check(fixed(from, step, size, {0, 0}, to, step, size, NPP_MASK_SIZE_5_X_5, NPP_BORDER_REPLICATE,
                  context));
    });
  }
  return peers;
}

/// `call(scratch, bytes)` follows CUB's rule: with no scratch, it says how much it needs.
template <class Call>
std::function<void()> with_scratch(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  return [call, bytes, scratch = allocate(bytes)]() mutable { check(call(scratch.get(), bytes)); };
}

Peer cub_sum(const PeerWork& work, const Buffer& input, const std::string& name) {
  const Buffer sum = allocate(sizeof(float));
  const auto count = static_cast<int>(work.input.shape.bytes() / sizeof(float));
  const auto call = [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, as<float>(input), as<float>(sum), count);
  };
  return {name, with_scratch(call), finish, [=] { return download(sum, {{1, 1}, formats::r32f}); }};
}

template <int Channels>
Peer cub_histogram(const PeerWork& work, const Buffer& input) {
  const Buffer counts = allocate(sizeof(unsigned) * 256 * Channels);
  const auto pixels = static_cast<int>(work.input.shape.size.area());
  const auto call = [=](void* scratch, std::size_t& bytes) {
    cuda::std::array<unsigned*, Channels> tables;
    cuda::std::array<int, Channels> levels, low, high;
    for (int c = 0; c < Channels; ++c)
      tables[c] = as<unsigned>(counts) + 256 * c, levels[c] = 257, low[c] = 0, high[c] = 256;
    return cub::DeviceHistogram::MultiHistogramEven<Channels, Channels>(
        scratch, bytes, as<unsigned char>(input), tables, levels, low, high, pixels);
  };
  const auto result = [=] {
    const Image planar = download(counts, {{256 * Channels, 1}, formats::r32ui});
    Image interleaved(planar.shape());
    for (int i = 0; i < 256 * Channels; ++i)
      interleaved.as<unsigned>()[i] = planar.as<unsigned>()[i % Channels * 256 + i / Channels];
    return interleaved;
  };
  return {"CUB", with_scratch(call), finish, result};
}

}  // namespace

std::vector<Peer> cuda_peers(const PeerWork& work) {
  const Shape shape = work.input.shape;
  const Buffer input = allocate(shape.bytes(), work.input.data);
  if (work.kind == PeerWork::Kind::sum) return {cub_sum(work, input, "CUB")};
  if (work.kind == PeerWork::Kind::histogram) {
    Peer read = cub_sum(work, input, "one read (CUB sum)");
    read.result = nullptr;
    return {shape.format.channels == 1 ? cub_histogram<1>(work, input) : cub_histogram<4>(work, input), read};
  }

  std::vector<Peer> peers =
      shape.format.is_float()
          ? npp_blurs<Npp32f>(work, input, nppiFilterGaussAdvancedBorder_32f_C4R_Ctx,
                              nppiFilterGaussBorder_32f_C4R_Ctx, nppiFilterRowBorder_32f_C4R_Ctx,
                              nppiFilterColumnBorder_32f_C4R_Ctx)
      : shape.format.channels == 1
          ? npp_blurs<Npp8u>(work, input, nppiFilterGaussAdvancedBorder_8u_C1R_Ctx,
                             nppiFilterGaussBorder_8u_C1R_Ctx, nppiFilterRowBorder32f_8u_C1R_Ctx,
                             nppiFilterColumnBorder32f_8u_C1R_Ctx)
          : npp_blurs<Npp8u>(work, input, nppiFilterGaussAdvancedBorder_8u_C4R_Ctx,
                             nppiFilterGaussBorder_8u_C4R_Ctx, nppiFilterRowBorder32f_8u_C4R_Ctx,
                             nppiFilterColumnBorder32f_8u_C4R_Ctx);
  const Buffer copy = allocate(shape.bytes());
  peers.push_back(
      {"one copy",
       [=] { check(cudaMemcpyAsync(copy.get(), input.get(), shape.bytes(), cudaMemcpyDeviceToDevice)); },
       finish});
  return peers;
}

}  // namespace crosspass
