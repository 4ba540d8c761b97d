#include "kernels/algebra/pool.h"

#include <memory_resource>

namespace regretta::kernels {

Scratch::FreeBlock* Scratch::Allocate(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  thread_local std::pmr::monotonic_buffer_resource arena;
  // The extra line keeps blocks of one size from competing for the same cache sets.
  bytes += kCacheLine;
  void* block = arena.allocate(bytes, kCacheLine);
  ASAN_POISON_MEMORY_REGION(block, bytes);
  return static_cast<FreeBlock*>(block);
}

}  // namespace regretta::kernels
