// regretta-mpi: the same command line, with the ranks of an MPI job as the team.
#include <mpi.h>

#include <algorithm>
#include <thread>

#include "engine/cli/command_line.h"
#include "engine/schedule/pipeline.h"

namespace {

// MPI's default error handler ends the job, so no call here can return a failure.
class MpiTeam final : public regretta::Team {
 public:
  MpiTeam() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  [[nodiscard]] int member() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void Send(int to, const Message& message) override {
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
  }

  Message Receive(int from) override {
    MPI_Status status;
    MPI_Probe(from, 0, MPI_COMM_WORLD, &status);
    int count = 0;
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    Message message(count);
    MPI_Recv(message.data(), count, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  int rank_ = 0;
  int size_ = 1;
};

// The ranks on one machine share its cores, whether or not mpirun has bound them.
int ThreadsOfThisRank() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int neighbours = 1;
  MPI_Comm_size(machine, &neighbours);
  MPI_Comm_free(&machine);
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / neighbours;
  return std::clamp(share, 1, regretta::DefaultThreads());
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MpiTeam team;
  const regretta::cli::ExitStatus status =
      regretta::cli::Main(argc, argv, {&team, ThreadsOfThisRank()});
  // The other ranks may be waiting for this one.
  if (status == regretta::cli::kFailed) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
  return status;
}
