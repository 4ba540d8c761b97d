regretta_module(report csv.cc growth.cc latex.cc league.cc rows.cc summary.cc table.cc tex.cc
  PUBLIC regretta_stats
  PRIVATE fmt::fmt)
