#include <weft/distributed/job.hpp>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <cstdlib>
#include <string_view>

#include <weft/core/error.hpp>

#include "../../backend/fallback/pool.hpp"
#include "../../backend/streams.hpp"
#include "../message_buffer.hpp"

namespace weft::inline WEFT_ABI::distributed {
namespace {

std::string_view setting(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

bool mpi_reaches_device_memory() {
#if WEFT_BACKEND_CPU
  return true;
#elif WEFT_BACKEND_CUDA && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#elif WEFT_BACKEND_HIP && defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
  return MPIX_Query_rocm_support() == 1;
#elif defined(CRAY_MPICH_VERSION) && !WEFT_BACKEND_SYCL
  return setting("MPICH_GPU_SUPPORT_ENABLED") == "1";
#else
  return false;
#endif
}

}  // namespace

bool is_gpu_aware() {
  const std::string_view chosen = setting("WEFT_GPU_AWARE_MPI");
  if (chosen.empty()) return mpi_reaches_device_memory();
  if (chosen != "0" && chosen != "1") {
    throw weft::error("WEFT_GPU_AWARE_MPI: '" + std::string(chosen) + "' is neither 0 nor 1");
  }
  return chosen == "1";
}

}  // namespace weft::inline WEFT_ABI::distributed

namespace weft::inline WEFT_ABI::detail {

storage device_memory_for_mpi(std::size_t bytes) {
#if WEFT_BACKEND_CUDA
  // Open MPI and UCX pass memory on through cuIpcGetMemHandle, which refuses that of a stream-ordered pool.
  if (bytes == 0) return {};
  void* const data = driver::allocate_unpooled(bytes, current_stream().device);
  if (data == nullptr)
    throw out_of_memory("allocate: no room for " + std::to_string(bytes) +
                        " bytes of messages on the device");
  const auto give_back = [](void* memory) { driver::release_unpooled(memory, 0); };
  return storage::adopt(memory_kind::device, data, bytes, give_back, data);
#else
  return {memory_kind::device, bytes};
#endif
}

}  // namespace weft::inline WEFT_ABI::detail
