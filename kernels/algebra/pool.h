// Memory for the kernel's temporaries. A thread keeps the blocks that it frees and hands them out
// again, last first. So a matrix can be a plain value, its memory is already in the cache, and no
// loop reaches the system's allocator after its first pass.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <utility>

namespace regretta::kernels {

// A block of memory, aligned for any SIMD register and not initialized.
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(std::size_t bytes)
      : size_class_(static_cast<int>(std::bit_width((bytes | 1) - 1))) {
    FreeBlock*& head = free_[size_class_];
    block_ = head == nullptr ? Allocate(size_class_) : std::exchange(head, head->next);
  }
  Scratch(Scratch&& other) noexcept
      : block_(std::exchange(other.block_, nullptr)), size_class_(other.size_class_) {}
  Scratch& operator=(Scratch&& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(size_class_, other.size_class_);
    return *this;
  }
  ~Scratch() {
    if (block_ != nullptr) block_->next = std::exchange(free_[size_class_], block_);
  }

  template <class T>
  [[nodiscard]] T* As() const {
    return static_cast<T*>(static_cast<void*>(block_));
  }

 private:
  struct [[gnu::may_alias]] FreeBlock {
    FreeBlock* next;
  };

  // A new block of 2^size_class bytes, which lives as long as the thread.
  static FreeBlock* Allocate(int size_class);

  static inline constinit thread_local std::array<FreeBlock*, 64> free_{};

  FreeBlock* block_ = nullptr;
  int size_class_ = 0;
};

}  // namespace regretta::kernels
