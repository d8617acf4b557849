// Sources: src/io/array_info.cpp src/io/convert.cpp src/io/dtype*.?pp src/io/npy_*.cpp
// Sources: src/core/file.cpp src/core/shape.cpp
#include <vector>

#include "src/io/npy_elements.hpp"
#include "tests/fuzz/entry.hpp"

namespace weft {
namespace {

std::string npy_elements_as(const detail::npy_elements& file, dtype type) {
  const auto count = static_cast<std::size_t>(file.header.info.size());
  std::string elements(count * dtype_bytes(type), '\0');
  file.read(0, count, type, reinterpret_cast<std::byte*>(elements.data()));
  return elements;
}

void fuzz_npy(std::string_view bytes) {
  const detail::npy_elements file(fuzz::file_with(bytes));
  const array_info& info = file.header.info;
  fuzz::require(file.header.data_offset + info.bytes() <= bytes.size(), "the elements lie within the file");
  for (const dtype wide : {dtype::int64, dtype::uint64, dtype::float32, dtype::complex128}) {
    if (converts_losslessly(info.type, wide)) npy_elements_as(file, wide);
  }

  const std::string elements = npy_elements_as(file, info.type);
  const detail::npy_elements copy(fuzz::file_with(detail::format_npy_header(info) + elements));
  const array_info& again = copy.header.info;
  fuzz::require(again.type == info.type && again.rank == info.rank && again.shape == info.shape &&
                    again.strides() == info.strides() && npy_elements_as(copy, info.type) == elements,
                "what is saved loads again");
}

const bool has_npy = fuzz::add_entry("npy", fuzz_npy);

}  // namespace
}  // namespace weft
