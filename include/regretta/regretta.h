// Regretta's C++ interface. docs/library.md is its manual.
#pragma once

#include "engine/api/run.h"
#include "engine/api/trace.h"
#include "engine/describe/analysis.h"
#include "engine/model/lqr.h"
#include "engine/model/regime.h"
#include "engine/report/report.h"
#include "engine/store/version.h"
#include "engine/study/read.h"
