#include <weft/fft/request.hpp>

#include <algorithm>
#include <cmath>

#include <weft/core/error.hpp>
#include <weft/fft/frequencies.hpp>

namespace weft::inline WEFT_ABI::detail {
namespace {

constexpr const char* operations[] = {"fft", "ifft", "rfft", "irfft"};

}  // namespace

shape_t<max_rank> padded_in_front(index_list entries, index_t fill) {
  shape_t<max_rank> all;
  std::fill(all.begin(), all.end(), fill);
  std::copy_n(entries.entries, entries.size, all.end() - entries.size);
  return all;
}

fft_request request_fft(fft_kind kind, index_list input, index_list axes, std::optional<index_t> length,
                        fft_norm norm) {
  fft_request request{operations[static_cast<int>(kind)], kind, axes.size, {},
                      padded_in_front(input, 1),          {},   {}};
  checked_axis_set(request.operation, axes, input.size);
  const int padding = max_rank - input.size;
  for (int which = 0; which < axes.size; ++which)
    request.axes[which] = padding + checked_axis(request.operation, axes[which], input.size);

  index_t& last = request.points[request.last_axis()];
  last = length.value_or(kind == fft_kind::irfft ? std::max<index_t>(2 * (last - 1), 0) : last);
  double points = 1;
  for (int which = 0; which < axes.size; ++which) {
    const index_t along = request.points[request.axes[which]];
    if (along < 1) {
      throw shape_error(std::string(request.operation) + ": cannot transform " + std::to_string(along) +
                        " points along axis " + std::to_string(request.axes[which] - padding) + " of " +
                        describe(input));
    }
    points *= static_cast<double>(along);
  }
  checked_size(request.operation, {request.points.data() + padding, input.size}, sizeof(complex<double>));

  request.input = request.output = request.points;
  if (kind == fft_kind::rfft) request.output[request.last_axis()] = last / 2 + 1;
  if (kind == fft_kind::irfft) request.input[request.last_axis()] = last / 2 + 1;
  const bool is_inverse = kind == fft_kind::ifft || kind == fft_kind::irfft;
  if (norm == fft_norm::ortho) request.scale = 1 / std::sqrt(points);
  if (norm == (is_inverse ? fft_norm::backward : fft_norm::forward)) request.scale = 1 / points;
  return request;
}

fft_request request_fft_into(fft_kind kind, index_list output, index_list input, index_list axes,
                             fft_norm norm) {
  const char* const operation = operations[static_cast<int>(kind)];
  std::optional<index_t> length;
  if (kind == fft_kind::irfft) length = output[checked_axis(operation, axes[axes.size - 1], output.size)];
  const fft_request request = request_fft(kind, input, axes, length, norm);
  if (request.input == padded_in_front(input, 1) && request.output == padded_in_front(output, 1))
    return request;
  throw shape_error(std::string(operation) + ": the transform of " + describe(input) + " over axes " +
                    describe(axes) + " does not fit " + describe(output));
}

double frequency_step(const char* operation, index_t points, double spacing) {
  const double step = 1 / (static_cast<double>(points) * spacing);
  if (points >= 1 && std::isfinite(step)) return step;
  throw shape_error(std::string(operation) + ": needs at least one point and a spacing that is not 0, not " +
                    std::to_string(points) + " and " + std::to_string(spacing));
}

}  // namespace weft::inline WEFT_ABI::detail
