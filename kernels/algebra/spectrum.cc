#include "kernels/algebra/spectrum-inl.h"

#include <utility>

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace spectrum {

// A rotation in the plane of the axes p < q that zeroes a(q, p). It moves `shift` from a(p, p) to
// a(q, q). Lanes that do not need it turn by exactly nothing.
struct Rotation {
  int p;
  int q;
  Lanes cosine;
  Lanes sine;
  Lanes shift;
  Lanes rest;  // what is left of a(q, p)

  HWY_INLINE void Turn(Lanes& x, Lanes& y) const {
    const Lanes old_x = x;
    x = NegMulAdd(sine, y, cosine * x);
    y = MulAdd(sine, old_x, cosine * y);
  }
};

// Returns false if no lane needs the rotation.
HWY_INLINE bool FindRotation(const Matrix& a, int p, int q, Rotation& rotation) {
  const Lanes& off = a(q, p);
  const Mask needed = MulAdd(1e-32 * Abs(a(p, p)), Abs(a(q, q)), 1e-300) < off * off;
  if (!Any(needed)) return false;
  const Lanes gap = a(q, q) - a(p, p);
  const Lanes opposite = Select(gap < 0, -2, 2) * off;
  const Lanes hypotenuse = Sqrt(MulAdd(gap, gap, opposite * opposite));
  const Lanes adjacent = Abs(gap) + hypotenuse;
  const Lanes scale = 1 / Sqrt(2 * hypotenuse * adjacent);
  rotation.p = p;
  rotation.q = q;
  rotation.cosine = Select(needed, adjacent * scale, 1);
  rotation.sine = Select(needed, opposite * scale, 0);
  rotation.shift = Select(needed, rotation.sine * off * (2 * hypotenuse * scale), 0);
  rotation.rest = Select(needed, 0, off);
  return true;
}

// Keeps the lower triangle of A, and has an eigenvector in each row.
HWY_INLINE void Rotate(const Rotation& HWY_RESTRICT rotation, Matrix& matrix, Matrix& vectors) {
  const int n = matrix.rows;
  const int p = rotation.p;
  const int q = rotation.q;
  Lanes* const a = matrix.begin();
  Lanes* const v = vectors.begin();
  a[p * n + p] = a[p * n + p] - rotation.shift;
  a[q * n + q] = a[q * n + q] + rotation.shift;
  a[q * n + p] = rotation.rest;
  for (int k = 0; k < p; ++k) rotation.Turn(a[p * n + k], a[q * n + k]);
  for (int k = p + 1; k < q; ++k) rotation.Turn(a[k * n + p], a[q * n + k]);
  for (int k = q + 1; k < n; ++k) rotation.Turn(a[k * n + p], a[k * n + q]);
  for (int k = 0; k < n; ++k) rotation.Turn(v[p * n + k], v[q * n + k]);
}

// Visits every pair of axes once, and says whether any was turned. The pairs of a round share no
// axis, so the processor can find their angles side by side.
bool Sweep(Matrix& a, Matrix& vectors) {
  const int n = a.rows;
  const Scratch memory(sizeof(Rotation) * n);
  auto* const rotations = memory.As<Rotation>();
  bool turned = false;
  for (int round = 0; round < n; ++round) {
    int count = 0;
    for (int p = 0; p < n; ++p) {
      const int q = round - p + (round < p ? n : 0);
      if (p < q && FindRotation(a, p, q, rotations[count])) ++count;
    }
    for (int k = 0; k < count; ++k) Rotate(rotations[k], a, vectors);
    turned |= count > 0;
  }
  return turned;
}

}  // namespace spectrum

Lanes ScaleOf(const View<Lanes>& a) {
  Lanes sum = 1e-300;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j <= i; ++j) sum = sum + Abs(a(i, j));
  }
  return sum;
}

Spectrum SpectrumOf(const View<Lanes>& symmetric) {
  constexpr int kMaxSweeps = 40;
  const int n = symmetric.rows;
  const Lanes scale = ScaleOf(symmetric);
  Matrix a = 1 / scale * symmetric;
  Matrix vectors = Matrix::Identity(n);
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    if (!spectrum::Sweep(a, vectors)) break;
  }
  Matrix values(n, 1);
  for (int i = 0; i < n; ++i) values(i, 0) = scale * a(i, i);
  return {std::move(values), Matrix(vectors.T())};
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
