#define REGRETTA_SINGLE_LAYOUT
#include "kernels/algebra/multiply.h"

#include "kernels/kernel.h"
#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/algebra/multiply.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

void MultiplyInto(Constant A, Constant B, double* C) {
  product::Tiled({product::AsLanes(A), product::AsLanes(B), {reinterpret_cast<Lanes*>(C), B.cols}});
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regretta::kernels {

void Multiply(int rows, int inner, int cols, const double* A, const double* B, double* C) {
  static const auto multiply =
      REGRETTA_COMPILED_FOR(AvailableKernels().front().target, MultiplyInto);
  multiply(Constant::RowMajor(A, rows, inner), Constant::RowMajor(B, inner, cols), C);
}

}  // namespace regretta::kernels
#endif
