#include "kernels/noise/normals-inl.h"

#include "kernels/noise/stream-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

Matrix StandardNormals(const StreamName& name, int rows, int cols) {
  Sampler sampler({Law::kGaussian}, name);
  return MatrixOf(Chunk<float>{sampler.Take(rows * cols), rows, cols});
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
