#include <memory>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

#include "bench/peers.hpp"
#include "tests/support/opencv.hpp"

namespace crosspass {
namespace {

/// `Matrix` is `cv::Mat` for the native code, and `cv::UMat` for the OpenCL path.
template <class Matrix>
Peer opencv_peer(const PeerWork& work, const std::string& name) {
  constexpr bool through_opencl = std::is_same_v<Matrix, cv::UMat>;
  const int channels = work.input.shape.format.channels;
  // OpenCV's OpenCL histogram takes one channel, so it counts all of the bytes as one.
  const bool merged = through_opencl && work.kind == PeerWork::Kind::histogram;
  const auto input = std::make_shared<Matrix>();
  as_mat(work.input).reshape(merged ? 1 : 0).copyTo(*input);
  const auto outputs = std::make_shared<std::vector<Matrix>>(merged ? 1 : channels);
  const auto sum = std::make_shared<double>();

  Peer peer{name, {}, through_opencl ? cv::ocl::finish : [] {}};
  peer.enqueue = [=] {
    if (work.kind == PeerWork::Kind::blur)
      cv::GaussianBlur(*input, outputs->front(), {work.taps, work.taps}, work.sigma, work.sigma,
                       cv::BORDER_REPLICATE);
    if (work.kind == PeerWork::Kind::sum) *sum = cv::sum(*input)[0];
    for (int c = 0; work.kind == PeerWork::Kind::histogram && c < std::ssize(*outputs); ++c) {
      cv::calcHist(std::vector{*input}, {c}, cv::noArray(), (*outputs)[c], {256}, {0, 256});
    }
  };
  peer.result = [=] {
    cv::Mat result(1, 1, CV_32F, cv::Scalar(*sum));
    if (work.kind == PeerWork::Kind::blur) outputs->front().copyTo(result);
    if (work.kind != PeerWork::Kind::histogram) return Image(as_view(result));
    cv::merge(*outputs, result);
    result.convertTo(result, CV_32S);
    return Image(ConstImageView{reinterpret_cast<const std::byte*>(result.data),
                                {{256 * result.channels(), 1}, formats::r32ui}});
  };
  return peer;
}

}  // namespace

std::vector<Peer> opencv_peers(const PeerWork& work, bool native) {
  std::vector<Peer> peers;
  if (native) peers.push_back(opencv_peer<cv::Mat>(work, "OpenCV native"));
  if (cv::ocl::useOpenCL()) peers.push_back(opencv_peer<cv::UMat>(work, "OpenCV OpenCL"));
  return peers;
}

}  // namespace crosspass
