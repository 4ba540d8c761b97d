#pragma once

#include <vector>

namespace regretta {

// Processes that run one study together, such as the ranks of an MPI job. Each calls Run with the
// same study and options. Member 0 is the coordinator: it alone touches the results file, and gets
// the results.
class Team {
 public:
  using Message = std::vector<double>;

  virtual ~Team() = default;

  [[nodiscard]] virtual int member() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  // Messages between two members arrive in order. Receive waits for one.
  virtual void Send(int to, const Message& message) = 0;
  virtual Message Receive(int from) = 0;
};

}  // namespace regretta
