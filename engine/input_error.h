#pragma once

#include <stdexcept>

namespace regretta {

// Bad input, found before anything was computed or written. The program exits with 2 on it.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace regretta
