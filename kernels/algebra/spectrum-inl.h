// Eigenvalues and eigenvectors of a symmetric matrix in lanes, by cyclic Jacobi rotations. They
// need no branch that differs between lanes, and stay accurate when the states have unlike units.
#if defined(REGRETTA_ALGEBRA_SPECTRUM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_SPECTRUM_INL_H
#undef REGRETTA_ALGEBRA_SPECTRUM_INL_H
#else
#define REGRETTA_ALGEBRA_SPECTRUM_INL_H
#endif

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// A = vectors · diag(values) · vectors'.
struct Spectrum {
  Matrix values;  // one column
  Matrix vectors;
};

namespace spectrum {

HWY_INLINE void Rotate(const Lanes& cosine, const Lanes& sine, Lanes& x, Lanes& y) {
  const Lanes old_x = x;
  x = NegMulAdd(sine, y, cosine * x);
  y = MulAdd(sine, old_x, cosine * y);
}

// Zeroes a(p, q), and says whether any lane needed it. The others turn by exactly nothing.
inline bool Annihilate(Matrix& a, Matrix& vectors, int p, int q) {
  const Mask needed = 1e-16 * Sqrt(Abs(a(p, p))) * Sqrt(Abs(a(q, q))) < Abs(a(p, q));
  if (!Any(needed)) return false;
  const Lanes cot = (a(q, q) - a(p, p)) / (2 * a(p, q));  // of twice the angle
  const Lanes slope = 1 / (Abs(cot) + Sqrt(MulAdd(cot, cot, 1)));
  const Lanes tangent = Select(needed, Select(cot < 0, -slope, slope), 0);
  const Lanes cosine = 1 / Sqrt(MulAdd(tangent, tangent, 1));
  const Lanes sine = tangent * cosine;
  for (int k = 0; k < a.rows; ++k) Rotate(cosine, sine, a(k, p), a(k, q));
  for (int k = 0; k < a.rows; ++k) Rotate(cosine, sine, a(p, k), a(q, k));
  for (int k = 0; k < a.rows; ++k) Rotate(cosine, sine, vectors(k, p), vectors(k, q));
  a(p, q) = Select(needed, 0, a(p, q));
  a(q, p) = Select(needed, 0, a(q, p));
  return true;
}

}  // namespace spectrum

inline Spectrum SpectrumOf(Matrix a) {
  constexpr int kMaxSweeps = 40;
  const int n = a.rows;
  Spectrum result{Matrix(n, 1), Matrix::Identity(n)};
  bool rotated = true;
  for (int sweep = 0; rotated && sweep < kMaxSweeps; ++sweep) {
    rotated = false;
    for (int p = 0; p < n; ++p) {
      for (int q = p + 1; q < n; ++q) rotated |= spectrum::Annihilate(a, result.vectors, p, q);
    }
  }
  for (int i = 0; i < n; ++i) result.values(i, 0) = a(i, i);
  return result;
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
