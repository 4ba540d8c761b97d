// Memory for the kernel's temporaries. A thread keeps the blocks that it frees and hands them out
// again, last first. So a matrix can be a plain value, its memory is already in the cache, and no
// loop reaches the system's allocator after its first pass.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <utility>

#ifdef REGRETTA_SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes)
#endif

namespace regretta::kernels {

// A block of memory, aligned for any SIMD register and not initialized. AddressSanitizer is told
// which bytes are in use, so it sees an overrun or a stale view as it would on the heap.
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(std::size_t bytes) : list_(&free_[std::bit_width((bytes | 1) - 1)]) {
    block_ = *list_ == nullptr ? Allocate(capacity()) : Pop(*list_);
    ASAN_UNPOISON_MEMORY_REGION(block_, bytes);
  }
  Scratch(Scratch&& other) noexcept
      : block_(std::exchange(other.block_, nullptr)), list_(other.list_) {}
  Scratch& operator=(Scratch&& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(list_, other.list_);
    return *this;
  }
  ~Scratch() {
    if (block_ == nullptr) return;
    Push(block_, *list_);
    ASAN_POISON_MEMORY_REGION(block_, capacity());
  }

  // Makes room for that many bytes, in the same block if they fit. The contents are lost.
  void Reserve(std::size_t bytes) {
    if (block_ == nullptr || bytes > capacity()) *this = Scratch(bytes);
    ASAN_UNPOISON_MEMORY_REGION(block_, bytes);
  }

  template <class T>
  [[nodiscard]] T* As() const {
    return reinterpret_cast<T*>(block_);
  }

 private:
  struct [[gnu::may_alias]] FreeBlock {
    FreeBlock* next;
  };

  // The link of a free block lies in its poisoned bytes.
  [[gnu::no_sanitize_address]] static void Push(FreeBlock* block, FreeBlock*& head) {
    block->next = head;
    head = block;
  }
  [[gnu::no_sanitize_address]] static FreeBlock* Pop(FreeBlock*& head) {
    FreeBlock* block = head;
    head = block->next;
    return block;
  }

  [[nodiscard]] std::size_t capacity() const { return std::size_t{1} << (list_ - free_.data()); }

  // A new block, which lives as long as the thread.
  static FreeBlock* Allocate(std::size_t bytes);

  // The free blocks of 2^k bytes are listed from free_[k] on.
  static inline constinit thread_local std::array<FreeBlock*, 64> free_{};

  FreeBlock* block_ = nullptr;
  FreeBlock** list_ = nullptr;  // where the block goes back to
};

}  // namespace regretta::kernels
