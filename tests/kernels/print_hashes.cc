// Prints the hash of each scene on each target, in the form of the table in simulate_test.cc.
#include <cinttypes>
#include <cstdio>
#include <string>

#include "tests/kernels/scenes.h"

int main() {
  namespace kernels = regretta::kernels;
  for (const kernels::Kernel& kernel : kernels::AvailableKernels()) {
    std::printf("// %s\n", std::string(kernel.target).c_str());
    for (const kernels::Scene& scene : kernels::Scenes()) {
      std::printf("    {\"%s\", 0x%016" PRIx64 "},\n", std::string(scene.name).c_str(),
                  kernels::HashOfBits(kernels::Play(kernel, scene)));
    }
  }
}
