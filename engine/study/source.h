#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/input_error.h"

namespace regretta {

// The text that a study came from, and where each key stands in it.
struct Source {
  struct Position {
    int line = 0;
    int column = 0;
  };

  std::string name;
  std::string text;
  std::map<std::string, Position> positions;  // by paths such as "policy[1].warmup.steps"
};

// Something wrong with the value at the path `key`. The message is whole sentences, and names the
// key.
struct Mistake {
  std::string key;
  std::string message;
};

// Its message has one line for each mistake, in the order of the file: "study.toml:14:5: message".
// A key that the file leaves out takes the position of the nearest table around it.
class StudyError : public InputError {
 public:
  StudyError(const Source& source, const std::vector<Mistake>& mistakes);
};

}  // namespace regretta
