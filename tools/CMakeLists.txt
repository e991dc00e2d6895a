# The rig makes and checks transfers, for the command and for the tests.
add_library(tilepipe_rig STATIC
  rig/magma_api.c rig/matrix.c rig/pair.c rig/pairing.c rig/random.c rig/raw.c rig/shape.c
  rig/soak.c rig/trial.c rig/usage.c)
tilepipe_configure(tilepipe_rig)
target_link_libraries(tilepipe_rig PUBLIC tilepipe::magma Threads::Threads ${CMAKE_DL_LIBS})

if(TILEPIPE_TOOLS)
  pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
  add_executable(tilepipe_command
    cli/bench.c cli/info.c cli/main.c cli/pairing.c cli/parse.c cli/soak.c cli/transfer.c
    bench/cases.c bench/condition.c bench/contest.c bench/cpu_transpose.c bench/layouts.c
    bench/report.c bench/retime.c bench/seconds.c bench/transfer.c trace/record.c trace/summary.c)
  if(TILEPIPE_CUDA)
    target_sources(tilepipe_command PRIVATE
      bench/graph_cuda.c bench/overlap_cuda.c bench/panel.cu bench/reference_cuda.c
      bench/replay_cuda.c)
  endif()
  tilepipe_configure(tilepipe_command)
  target_compile_definitions(tilepipe_command PRIVATE TP_STARPU_TOOLS="${STARPU_PREFIX}/bin")
  target_link_libraries(tilepipe_command PRIVATE tilepipe_rig PkgConfig::JANSSON)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(tilepipe_command PROPERTIES
    OUTPUT_NAME tilepipe INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tilepipe_command)

  add_executable(scaling scaling.c bench/seconds.c)
  tilepipe_configure(scaling)
  target_link_libraries(scaling PRIVATE tilepipe_rig)

  add_executable(solvers solvers.c bench/seconds.c)
  tilepipe_configure(solvers)
  target_link_libraries(solvers PRIVATE m ${CMAKE_DL_LIBS})
endif()
