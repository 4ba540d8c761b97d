// regretta-mpi: the same command line, for the ranks of an MPI job. MPI's default error handler
// ends the job, so no call here can return a failure.
#include <mpi.h>
#include <sched.h>

#include <algorithm>

#include "engine/cli/command_line.h"
#include "engine/schedule/threads.h"

namespace {

// For each core of the machine, 1 if this process may run on it.
std::vector<int> AllowedCores() {
#ifdef __linux__
  cpu_set_t set;
  std::vector<int> allowed(CPU_SETSIZE, 1);
  if (sched_getaffinity(0, sizeof set, &set) != 0) return allowed;
  for (int core = 0; core < CPU_SETSIZE; ++core) allowed[core] = CPU_ISSET(core, &set) ? 1 : 0;
  return allowed;
#else
  return std::vector<int>(regretta::DefaultThreads(), 1);
#endif
}

// Each core is divided among the ranks that may run on it, however the launcher has bound them.
int ThreadsOfThisRank() {
  const std::vector<int> allowed = AllowedCores();
  std::vector<int> users(allowed.size());
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Allreduce(allowed.data(), users.data(), static_cast<int>(users.size()), MPI_INT, MPI_SUM,
                machine);
  MPI_Comm_free(&machine);
  double share = 1e-9;  // so that three thirds are a whole core
  for (std::size_t core = 0; core < allowed.size(); ++core) {
    if (allowed[core] != 0) share += 1.0 / users[core];
  }
  return std::clamp(static_cast<int>(share), 1, regretta::DefaultThreads());
}

class MpiJob final : public regretta::cli::Job, public regretta::Team {
 public:
  void FormTeams(const std::string& run) override {
    const std::uint64_t ours = std::hash<std::string>()(run);
    int processes = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
    std::vector<std::uint64_t> runs(processes);
    MPI_Allgather(&ours, 1, MPI_UINT64_T, runs.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    const auto first_rank = std::find(runs.begin(), runs.end(), ours) - runs.begin();
    MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(first_rank), 0, &ranks_);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
  }

  [[nodiscard]] regretta::Team* team() override { return size_ > 1 ? this : nullptr; }
  [[nodiscard]] int threads() const override { return threads_; }
  [[nodiscard]] int member() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void Send(int to, const Message& message) override {
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_DOUBLE, to, 0, ranks_);
  }

  Message Receive(int from) override {
    MPI_Status status;
    MPI_Probe(from, 0, ranks_, &status);
    int count = 0;
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    Message message(count);
    MPI_Recv(message.data(), count, MPI_DOUBLE, from, 0, ranks_, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  MPI_Comm ranks_ = MPI_COMM_SELF;  // of its team
  int rank_ = 0;
  int size_ = 1;
  int threads_ = ThreadsOfThisRank();
};

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MpiJob job;
  const regretta::cli::ExitStatus status = regretta::cli::Main(argc, argv, job);
  // The rest of its team may be waiting for this rank.
  if (status == regretta::cli::kFailed && job.team() != nullptr) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
  return status;
}
