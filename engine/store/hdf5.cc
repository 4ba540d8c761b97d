#include "engine/store/hdf5.h"

#include <cerrno>
#include <string>
#include <system_error>

namespace regretta::hdf5 {

void ThrowLastError() {
  const int cause = errno;
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
    throw Error(std::generic_category().message(cause));
  }
  std::string message = "unknown error";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &message);
  throw Error(message);
}

Session::Session() {
  H5dont_atexit();  // HDF5 1.10 crashes at exit on a file that a full disk kept it from closing
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
}

}  // namespace regretta::hdf5
