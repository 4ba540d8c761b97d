#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string_view>

#include "engine/cli/command_line.h"

namespace {

// Open MPI's mpirun sets the first size, and MPICH's and `srun --mpi=pmi2` the second. A launcher
// that speaks only PMIx, such as `srun --mpi=pmix`, gives the rank but not the size.
bool MayBeOneOfSeveralRanks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::string_view(size) != "1";
  }
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return std::getenv("PMIX_RANK") != nullptr &&
         (tasks == nullptr || std::string_view(tasks) != "1");
}

// Beside this program, or on the PATH if that is where this one was found.
std::filesystem::path MpiProgram(const std::filesystem::path& self) {
  std::error_code ignored;
  return (self.has_parent_path() ? canonical(self, ignored).parent_path() : "") / "regretta-mpi";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "run" && MayBeOneOfSeveralRanks()) {
    execvp(MpiProgram(argv[0]).c_str(), argv);
    const auto is_shard = [](std::string_view word) { return word.starts_with("--shard"); };
    if (std::none_of(argv, argv + argc, is_shard)) {
      std::cerr << "This Regretta has no MPI, as regretta-mpi is missing. Build it again with MPI "
                   "installed, or give each task its own --shard.\n";
      return regretta::cli::kBadInput;
    }
  }
  regretta::cli::Job alone;
  return regretta::cli::Main(argc, argv, alone);
}
