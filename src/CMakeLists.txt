tilepipe_add_shared_library(tilepipe tilepipe
  arena.c batch.c config.c context.c event.c info.c item.c job.c memory.c pool.c print_plan.c
  progress.c queue.c recorder.c recording.c stock.c thread.c tiles.c transfer.c
  device/host.c device/host_graph.c device/host_memory.c device/host_stream.c
  starpu/cache.c starpu/executor.c starpu/plan_tasks.c starpu/run.c starpu/runtime.c
  starpu/solver.c starpu/tile_tasks.c
  stream/barrier.c stream/beacon.c stream/executor.c stream/graph_cache.c stream/issue.c
  stream/lanes.c stream/plain_copy.c stream/relay.c stream/replay.c stream/schedule.c)
tilepipe_optimize_across_files(tilepipe)
if(TILEPIPE_STARPU)
  set_property(TARGET tilepipe APPEND PROPERTY INSTALL_RPATH ${STARPU_LIBRARY_DIRS})
endif()
target_include_directories(tilepipe PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(tilepipe PRIVATE
  TP_VERSION="${PROJECT_VERSION}" TP_STARPU_VERSION="${STARPU_VERSION}"
  TP_STARPU_TOOLS="${STARPU_PREFIX}/bin")
target_link_libraries(tilepipe PRIVATE
  tilepipe_graphs tilepipe_codelets PkgConfig::STARPU Threads::Threads ${CMAKE_DL_LIBS})

tilepipe_add_shared_library(tilepipe_magma magma
  magma/blocked.c magma/copy.c magma/device_side.c magma/memory.c magma/precisions.c magma/queue.c
  magma/report.c magma/runtime.c)
set(MAGMA_HAVE_CUDA ${TILEPIPE_CUDA})
configure_file(${PROJECT_SOURCE_DIR}/include/tilepipe/magma/magma_config.h.in
               ${PROJECT_BINARY_DIR}/include/tilepipe/magma/magma_config.h)
target_include_directories(tilepipe_magma PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/tilepipe/magma>
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/tilepipe/magma>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tilepipe/magma>)
target_link_libraries(tilepipe_magma PUBLIC tilepipe m PRIVATE Threads::Threads)

if(TILEPIPE_CUDA)
  target_sources(tilepipe PRIVATE device/cuda.c device/cuda_graph.c range_nvtx.c)
  target_compile_definitions(tilepipe PRIVATE
    TP_CUDA_VERSION="${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")
  target_sources(tilepipe_magma PRIVATE magma/libraries_cuda.c)
  target_link_libraries(tilepipe_magma PUBLIC CUDA::cublas CUDA::cusparse CUDA::cudart)
else()
  target_sources(tilepipe PRIVATE device/no_cuda.c range_none.c)
  target_sources(tilepipe_magma PRIVATE magma/libraries_none.c)
endif()
