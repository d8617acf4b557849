// Device memory from a stream-ordered pool, and pinned and managed memory.
#include <map>
#include <mutex>

#include "../fallback/pool.hpp"
#include "cuda.hpp"

namespace weft::inline WEFT_ABI::detail::driver {
namespace {

// A pool of weft's own, which keeps what is freed instead of returning it at each wait.
cudaMemPool_t make_pool(int device) {
  cudaMemPoolProps wanted{};
  wanted.allocType = cudaMemAllocationTypePinned;
  wanted.location.type = cudaMemLocationTypeDevice;
  wanted.location.id = device;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &wanted), "create a memory pool");
  std::uint64_t keep = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), "configure the memory pool");
  return pool;
}

cudaMemPool_t pool_of(int device) {
  static constinit std::mutex mutex;
  static auto& pools = *new std::map<int, cudaMemPool_t>;
  const std::lock_guard lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool == nullptr) pool = make_pool(device);
  return pool;
}

}  // namespace

void* allocate(std::size_t bytes, int device, stream_handle stream) {
  void* data = nullptr;
  return found_room(cudaMallocFromPoolAsync(&data, bytes, pool_of(device), native(stream))) ? data : nullptr;
}

// A failure to free is either CUDA shutting down or an earlier fault, which the next wait reports.
void release(void* data, stream_handle stream) noexcept { cudaFreeAsync(data, native(stream)); }

void trim(int device) { check(cudaMemPoolTrimTo(pool_of(device), 0), "allocate"); }

void* allocate_unpooled(std::size_t bytes, int device) {
  const device_scope scope(device);
  void* data = nullptr;
  return found_room(cudaMalloc(&data, bytes)) ? data : nullptr;
}

void release_unpooled(void* data, int /*device*/) noexcept { cudaFree(data); }

void* allocate_shared(memory_kind kind, std::size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = kind == memory_kind::pinned
                                 ? cudaHostAlloc(&data, bytes, cudaHostAllocMapped | cudaHostAllocPortable)
                                 : cudaMallocManaged(&data, bytes);
  return found_room(status) ? data : nullptr;
}

void release_shared(memory_kind kind, void* data) noexcept {
  (kind == memory_kind::pinned ? cudaFreeHost : cudaFree)(data);
}

location locate(const void* address) {
  cudaPointerAttributes found{};
  if (cudaPointerGetAttributes(&found, address) != cudaSuccess) (void)cudaGetLastError();
  if (found.type == cudaMemoryTypeDevice) return {memory_kind::device, found.device};
  if (found.type == cudaMemoryTypeManaged) return {memory_kind::managed, found.device};
  return {found.type == cudaMemoryTypeHost ? memory_kind::pinned : memory_kind::host};
}

bool reaches_host_memory(int device) {
  int reaches = 0;
  check(cudaDeviceGetAttribute(&reaches, cudaDevAttrPageableMemoryAccess, device), "describe the device");
  return reaches != 0;
}

// CUDA stages the source only if the device cannot read it directly.
bool reads_at_once(const void* source, int device) {
  return !reaches_host_memory(device) && locate(source).kind == memory_kind::host;
}

}  // namespace weft::inline WEFT_ABI::detail::driver
