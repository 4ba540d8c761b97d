// Limits Highway to AVX-512, AVX2, NEON and scalar code. Include it before any header of Highway's.
#pragma once

#define HWY_DISABLED_TARGETS ~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR)
#define HWY_COMPILE_ALL_ATTAINABLE
