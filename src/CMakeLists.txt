# All but StarPU, for the library and for the one that is preloaded.
add_library(tilepipe_core OBJECT
  arena.c batch.c config.c context.c cores.c errand.c event.c failures.c fork.c info.c item.c job.c
  memory.c pool.c print_plan.c progress.c queue.c recorder.c recording.c rehearsal.c shuffle.c
  spares.c stock.c thread.c tiles.c transfer.c
  device/host.c device/host_graph.c device/host_memory.c device/host_stream.c
  stream/barrier.c stream/beacon.c stream/executor.c stream/graph_cache.c stream/host_call.c
  stream/issue.c stream/lanes.c stream/plain_call.c stream/plain_copy.c stream/relay.c
  stream/replay.c stream/schedule.c stream/shortcut.c stream/snapshot.c)
tilepipe_configure(tilepipe_core)
tilepipe_optimize_across_files(tilepipe_core)
target_link_libraries(tilepipe_core PRIVATE tilepipe_codelets)
set(core tilepipe_core tilepipe_graphs tilepipe_codelets Threads::Threads ${CMAKE_DL_LIBS})

tilepipe_add_shared_library(tilepipe tilepipe exports.map
  version.c starpu/cache.c starpu/executor.c starpu/plan_tasks.c starpu/run.c starpu/runtime.c
  starpu/solver.c starpu/tile_tasks.c topology_hwloc.c)
tilepipe_optimize_across_files(tilepipe)
if(TILEPIPE_STARPU)
  set_property(TARGET tilepipe APPEND PROPERTY INSTALL_RPATH ${STARPU_LIBRARY_DIRS})
endif()
target_include_directories(tilepipe PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(tilepipe PRIVATE
  TP_VERSION="${PROJECT_VERSION}" TP_STARPU_VERSION="${STARPU_VERSION}"
  TP_STARPU_TOOLS="${STARPU_PREFIX}/bin")
target_link_libraries(tilepipe PRIVATE ${core} PkgConfig::STARPU PkgConfig::HWLOC)

set(MAGMA_HAVE_CUDA ${TILEPIPE_CUDA})
configure_file(${PROJECT_SOURCE_DIR}/include/tilepipe/magma/magma_config.h.in
               ${PROJECT_BINARY_DIR}/include/tilepipe/magma/magma_config.h)
set(magma_headers ${PROJECT_SOURCE_DIR}/include/tilepipe/magma
                  ${PROJECT_BINARY_DIR}/include/tilepipe/magma)

# MAGMA's transfers, apart from their entry points and from where their queues come from.
add_library(tilepipe_magma_core OBJECT magma/blocked.c magma/copy.c magma/stream_cache.c)
tilepipe_configure(tilepipe_magma_core)
target_include_directories(tilepipe_magma_core PUBLIC ${magma_headers})

tilepipe_add_shared_library(tilepipe_magma magma magma/exports.map
  magma/device_side.c magma/entries.c magma/memory.c magma/queue.c magma/report.c magma/runtime.c
  magma/version1.c)
target_include_directories(tilepipe_magma PUBLIC
  "$<BUILD_INTERFACE:${magma_headers}>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tilepipe/magma>)
target_link_libraries(tilepipe_magma PUBLIC tilepipe m PRIVATE tilepipe_magma_core Threads::Threads)

function(tilepipe_add_preload_library target alias integer_bits)
  tilepipe_add_shared_library(${target} ${alias} preload/exports.map
    preload/entries.c preload/forward.c preload/host_magma.c preload/intercept.c preload/session.c
    preload/tally.c topology_none.c)
  tilepipe_optimize_across_files(${target})
  target_compile_definitions(${target} PRIVATE
    TP_PRELOAD_INTEGER_BITS=${integer_bits} TP_LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:tilepipe>")
  target_link_libraries(${target} PRIVATE ${core} tilepipe_magma_core)
  set_target_properties(${target} PROPERTIES BUILD_RPATH $ORIGIN)
  # A program that calls only solvers names none of its symbols.
  target_link_options(${target} INTERFACE LINKER:--no-as-needed PRIVATE -static-libgcc)
endfunction()

tilepipe_add_preload_library(tilepipe_preload preload $<IF:$<BOOL:${TILEPIPE_PRELOAD_ILP64}>,64,32>)
if(TILEPIPE_TESTS)
  tilepipe_add_preload_library(tilepipe_preload_other_width preload_other_width
                               $<IF:$<BOOL:${TILEPIPE_PRELOAD_ILP64}>,32,64>)
endif()

if(TILEPIPE_CUDA)
  target_sources(tilepipe_core PRIVATE
    device/cuda.c device/cuda_draft.c device/cuda_entries.c device/cuda_graph.c device/cuda_work.c
    range_nvtx.c)
  target_compile_definitions(tilepipe_core PRIVATE
    TP_CUDA_VERSION="${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")
  target_include_directories(tilepipe_magma_core SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  target_sources(tilepipe_magma PRIVATE magma/libraries_cuda.c)
  target_link_libraries(tilepipe_magma PUBLIC CUDA::cublas CUDA::cusparse CUDA::cudart)

  # The same library, with the headers of MAGMA 1.x ahead of its own.
  add_library(tilepipe_magma1 INTERFACE)
  add_library(tilepipe::magma1 ALIAS tilepipe_magma1)
  set_target_properties(tilepipe_magma1 PROPERTIES EXPORT_NAME magma1)
  target_include_directories(tilepipe_magma1 INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/tilepipe/magma1>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tilepipe/magma1>)
  target_link_libraries(tilepipe_magma1 INTERFACE tilepipe_magma)
else()
  target_sources(tilepipe_core PRIVATE device/no_cuda.c range_none.c)
  target_sources(tilepipe_magma PRIVATE magma/libraries_none.c)
endif()
