// Device memory, from a stream-ordered pool, and transfers.
#include "cuda.hpp"

namespace weft::detail::driver {
namespace {

// A pool of weft's own, which keeps what is freed instead of returning it at each wait.
cudaMemPool_t make_pool() {
  cudaMemPoolProps wanted{};
  wanted.allocType = cudaMemAllocationTypePinned;
  wanted.location.type = cudaMemLocationTypeDevice;
  wanted.location.id = ordinal();
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &wanted), "create a memory pool");
  std::uint64_t keep = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), "configure the memory pool");
  return pool;
}

}  // namespace

void* allocate(std::size_t bytes) {
  if (bytes > properties().memory_bytes) return nullptr;
  static cudaMemPool_t pool = make_pool();
  void* data = nullptr;
  cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool, stream());
  if (status == cudaErrorMemoryAllocation) {
    // Frees that are still queued may make room.
    cudaGetLastError();
    check(cudaDeviceSynchronize(), "allocate");
    check(cudaMemPoolTrimTo(pool, 0), "allocate");
    status = cudaMallocFromPoolAsync(&data, bytes, pool, stream());
  }
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocate");
  return data;
}

void release(void* data, bool is_scratch) noexcept {
  // A failure here is either CUDA shutting down or an earlier fault, which the next wait reports.
  cudaStream_t after = is_scratch ? stream() : stream_after_all();
  if (after != nullptr) cudaFreeAsync(data, after);
}

void* allocate_mapped(std::size_t bytes) {
  properties();
  void* data = nullptr;
  check(cudaHostAlloc(&data, bytes, cudaHostAllocMapped | cudaHostAllocPortable), "allocate pinned memory");
  return data;
}

void copy_to_device(void* target, const void* source, std::size_t bytes) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream()), "copy to the device");
  // CUDA has staged the source by now only if the device cannot read it directly.
  static const bool reads_any_memory = [] {
    int answer = 0;
    check(cudaDeviceGetAttribute(&answer, cudaDevAttrPageableMemoryAccess, ordinal()), "describe the device");
    return answer != 0;
  }();
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, source), "copy to the device");
  if (reads_any_memory || attributes.type != cudaMemoryTypeUnregistered) wait();
}

void copy_to_host(void* target, const void* source, std::size_t bytes) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream()), "copy to the host");
  wait();
}

}  // namespace weft::detail::driver
