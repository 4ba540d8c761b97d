#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string_view>

#include "engine/cli/command_line.h"

namespace {

// Open MPI sets the first, and MPICH and its relatives the second.
bool IsOneOfSeveralRanks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* size = std::getenv(name);
    if (size != nullptr && std::string_view(size) != "1") return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || std::string_view(argv[1]) != "run" || !IsOneOfSeveralRanks()) {
    return regretta::cli::Main(argc, argv);
  }
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  execvp((self.parent_path() / "regretta-mpi").c_str(), argv);
  std::cerr << "This Regretta has no MPI, as regretta-mpi is missing. Build it again with MPI "
               "installed, or split the study with --shard.\n";
  return regretta::cli::kBadInput;
}
