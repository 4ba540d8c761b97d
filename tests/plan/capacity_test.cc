// The memory limits of control groups, read from a folder that is laid out as Linux does it.
#include "engine/plan/capacity.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace regretta {
namespace {

namespace fs = std::filesystem;

class ControlGroups : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  void Write(const fs::path& name, const char* text) const {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text;
  }
  [[nodiscard]] double Limit() const { return ControlGroupLimit(root_ / "groups", root_); }

 private:
  fs::path root_ = fs::path(testing::TempDir()) / ("groups-" + std::to_string(getpid()));
};

TEST_F(ControlGroups, OfVersion2GiveTheTightestLimitAboveTheProcess) {
  Write("groups", "0::/job/step\n");
  Write("job/step/memory.max", "max\n");
  EXPECT_TRUE(std::isinf(Limit()));
  Write("job/memory.max", "5000\n");
  EXPECT_EQ(Limit(), 5000);
}

TEST_F(ControlGroups, OfVersion1GiveThatOfTheMemoryController) {
  Write("groups", "5:cpu,cpuacct:/other\n4:memory:/job/step\n0::/\n");
  Write("memory/other/memory.limit_in_bytes", "10\n");
  Write("memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
  Write("memory/job/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(Limit(), 7000);
}

TEST_F(ControlGroups, InAContainerGiveTheLimitAtTheRoot) {
  Write("groups", "4:memory:/docker/0123\n");
  Write("memory/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(Limit(), 3000);
}

}  // namespace
}  // namespace regretta
