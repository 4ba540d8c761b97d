regretta_module(cli
  command_line.cc messages.cc run_command.cc trace_command.cc
  PUBLIC regretta_api
  PRIVATE regretta_describe regretta_report CLI11::CLI11 fmt::fmt)

add_executable(regretta main.cc)
target_link_libraries(regretta PRIVATE regretta_cli)

# MPI is in a second program, to which the first hands over under mpirun or srun, so that a plain
# run never loads it.
if(MPI_C_FOUND)
  add_executable(regretta-mpi mpi_main.cc)
  target_compile_definitions(regretta-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(regretta-mpi PRIVATE regretta_cli MPI::MPI_C)
  add_dependencies(regretta regretta-mpi)
endif()
