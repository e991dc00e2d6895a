pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC program.c solver.c support.c)
tilepipe_configure(test_support)
target_link_libraries(test_support PUBLIC
  tilepipe_rig PkgConfig::CMOCKA PkgConfig::STARPU Threads::Threads)

function(add_test_program name)
  add_executable(test_${name} test_${name}.c)
  tilepipe_configure(test_${name})
  # Tables of cases name only the members that matter.
  target_compile_options(test_${name} PRIVATE -Wno-missing-field-initializers)
  target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
endfunction()

function(add_labelled_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

foreach(name plan fusing)
  add_test_program(${name} tilepipe_graphs)
  target_sources(test_${name} PRIVATE problem.c)
  add_labelled_test(${name} host test_${name})
endforeach()
add_test_program(order tilepipe_graphs)
add_labelled_test(order host test_order)
add_test_program(cpu tilepipe_graphs tilepipe_codelets)
add_labelled_test(cpu host test_cpu)
add_test_program(snapshot)
target_sources(test_snapshot PRIVATE ${PROJECT_SOURCE_DIR}/src/stream/snapshot.c)
add_labelled_test(snapshot host test_snapshot)

add_test_program(limits)
add_labelled_test(limits host test_limits host)
# Under its cap on memory, AddressSanitizer could not give each thread a second stack.
set_property(TEST limits PROPERTY ENVIRONMENT_MODIFICATION
             ASAN_OPTIONS=path_list_append:detect_stack_use_after_return=0)

find_library(SCALAPACK NAMES scalapack-openmpi scalapack-mpich scalapack REQUIRED)
add_test_program(scalapack ${SCALAPACK})
add_labelled_test(scalapack host test_scalapack)

foreach(name binding cases conversion errors executors huge layouts lifetime magma ordering
             replay runtime solver threads tiles)
  add_test_program(${name})
  add_labelled_test(${name}.host host test_${name} host)
  add_labelled_test(${name}.cuda gpu test_${name} cuda)
endforeach()
# It watches the GPU's free memory, which other processes change.
set_property(TEST replay.cuda PROPERTY RUN_SERIAL ON)

foreach(name cases replay tiles)
  add_labelled_test(${name}.shuffled host test_${name} host)
  set_property(TEST ${name}.shuffled PROPERTY ENVIRONMENT TILEPIPE_SHUFFLE=2027)
endforeach()

# The library again, without link-time optimisation, so that tests can wrap calls between its files.
add_library(tilepipe_probed OBJECT)
tilepipe_configure(tilepipe_probed)
# A CUDA runtime that was linked statically would be wrapped too.
target_link_libraries(tilepipe_probed PUBLIC
  $<TARGET_NAME_IF_EXISTS:CUDA::cudart> tilepipe_codelets PkgConfig::STARPU PkgConfig::HWLOC)
foreach(part tilepipe_graphs tilepipe_core tilepipe)
  get_target_property(sources ${part} SOURCES)
  get_target_property(folder ${part} SOURCE_DIR)
  list(TRANSFORM sources PREPEND ${folder}/)
  target_sources(tilepipe_probed PRIVATE ${sources})
  target_compile_definitions(tilepipe_probed PRIVATE $<TARGET_PROPERTY:${part},COMPILE_DEFINITIONS>)
endforeach()

# The other arguments are the functions to wrap.
function(add_probing_program name)
  add_test_program(${name} tilepipe_probed)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(test_${name} PRIVATE ${ARGN})
  set_target_properties(test_${name} PROPERTIES ENABLE_EXPORTS ON)
  add_labelled_test(${name}.host host test_${name} host)
endfunction()

add_probing_program(cores)
add_probing_program(edges tp_plan_build)
add_probing_program(faults malloc calloc realloc posix_memalign free pthread_create pthread_join
                    pthread_detach tp_settings_read)
target_sources(test_faults PRIVATE faults.c)
add_labelled_test(faults.cuda gpu test_faults cuda)

# Two make-believe NUMA nodes, so that tiles live away from their worker even with no GPU.
add_labelled_test(solver.nodes host test_solver host any_layout*)
set_property(TEST solver.nodes PROPERTY ENVIRONMENT
  "HWLOC_SYNTHETIC=numa:2 core:1 pu:1" STARPU_USE_NUMA=1 STARPU_WORKERS_NOBIND=1
  STARPU_PERF_MODEL_DIR=${CMAKE_CURRENT_BINARY_DIR}/two-nodes)

if(TILEPIPE_CUDA)
  add_test_program(cuda)
  add_labelled_test(interplay.cuda gpu test_cuda cuda)
  add_test_program(capture)
  add_labelled_test(capture.cuda gpu test_capture cuda)
endif()

add_executable(reloader reloader.c)
tilepipe_configure(reloader)
target_link_libraries(reloader PRIVATE ${CMAKE_DL_LIBS})
foreach(executor stream starpu)
  foreach(devices host cuda)
    string(REPLACE cuda gpu label ${devices})
    add_labelled_test(reload.${executor}.${devices} ${label} reloader $<TARGET_FILE:tilepipe>)
    set_property(TEST reload.${executor}.${devices} PROPERTY ENVIRONMENT
                 TILEPIPE_DEVICES=${devices} TILEPIPE_EXECUTOR=${executor})
  endforeach()
endforeach()

function(add_mock_magmas backend)
  foreach(bits 32 64)
    set(target mock_${backend}${bits})
    add_library(${target} MODULE mock_magma.c)
    tilepipe_configure(${target})
    target_compile_definitions(${target} PRIVATE MOCK_INTEGER=int${bits}_t)
    # Its own calls must be open to a preloaded library, as a real MAGMA's are.
    target_compile_options(${target} PRIVATE -fsemantic-interposition -fno-inline)
    if(backend STREQUAL cuda)
      target_compile_definitions(${target} PRIVATE MOCK_HAS_CUDA)
      target_link_libraries(${target} PRIVATE CUDA::cudart)
    endif()
  endforeach()
  add_labelled_test(preload.${backend} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/preload.sh
                    ${PROJECT_BINARY_DIR} ${backend} $<IF:$<BOOL:${TILEPIPE_PRELOAD_ILP64}>,64,32>)
endfunction()

foreach(name mock_loader mock_loader_linked)
  add_executable(${name} mock_loader.c)
  tilepipe_configure(${name})
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
target_link_libraries(mock_loader_linked PRIVATE tilepipe::preload)
add_mock_magmas(host host)
add_labelled_test(footprint host ${CMAKE_CURRENT_SOURCE_DIR}/footprint.sh
                  $<TARGET_FILE:tilepipe_preload>)

if(TILEPIPE_CUDA)
  add_mock_magmas(cuda gpu)
  add_executable(test_magma1 test_magma1.c)
  tilepipe_configure(test_magma1)
  target_link_libraries(test_magma1 PRIVATE tilepipe::magma1 PkgConfig::CMOCKA)
  add_labelled_test(magma1.cuda gpu test_magma1)
endif()

set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
set(on_host TILEPIPE_DEVICES=host:1 STARPU_NCUDA=0)
set(host_examples cholesky distribute halo_replay magma_program upload)
if(TILEPIPE_CUDA)
  set(gpu_examples ${host_examples} batched_gemm magma1_program pipelined_gemm)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 23)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
endif()
set(all_examples ${host_examples} ${gpu_examples})
list(REMOVE_DUPLICATES all_examples)
foreach(name ${all_examples})
  file(GLOB source ${examples}/${name}.c*)
  add_executable(example_${name} ${source})
  tilepipe_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE
    $<IF:$<STREQUAL:${name},magma1_program>,tilepipe::magma1,tilepipe::magma>)
endforeach()
if(TILEPIPE_CUDA)
  set_target_properties(example_batched_gemm PROPERTIES LINKER_LANGUAGE CXX)
endif()
pkg_check_modules(BLAS REQUIRED IMPORTED_TARGET openblas lapacke)
target_link_libraries(example_cholesky PRIVATE PkgConfig::STARPU PkgConfig::BLAS)
# It uses cuBLAS if StarPU has CUDA, whether or not tilepipe has.
find_package(CUDAToolkit QUIET)
target_link_libraries(example_cholesky PRIVATE $<TARGET_NAME_IF_EXISTS:CUDA::cublas>)
add_labelled_test(example.cholesky.barrier host example_cholesky -n 700 --nb 96 --barrier)
set_tests_properties(example.cholesky.barrier PROPERTIES ENVIRONMENT "${on_host}")
foreach(name ${host_examples})
  add_labelled_test(example.${name}.host host example_${name})
  set_tests_properties(example.${name}.host PROPERTIES ENVIRONMENT "${on_host}")
endforeach()
foreach(name ${gpu_examples})
  add_labelled_test(example.${name}.cuda gpu example_${name})
  set_tests_properties(example.${name}.cuda PROPERTIES
    ENVIRONMENT TILEPIPE_DEVICES=cuda SKIP_REGULAR_EXPRESSION "no usable GPU")
endforeach()

if(TILEPIPE_TOOLS)
  add_labelled_test(command host ${CMAKE_CURRENT_SOURCE_DIR}/command.sh
                    $<TARGET_FILE:tilepipe_command>)
  add_labelled_test(soak host tilepipe_command soak --count 20000 --most-kib 64)
  set_property(TEST soak PROPERTY ENVIRONMENT TILEPIPE_DEVICES=host:3 TILEPIPE_EXECUTOR=stream)
  list(JOIN STARPU_INCLUDE_DIRS " -isystem " starpu_includes)
  add_labelled_test(install host ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR}
                    ${examples} "-isystem ${starpu_includes}")
  add_labelled_test(fetch host ${CMAKE_CURRENT_SOURCE_DIR}/fetch.sh ${PROJECT_SOURCE_DIR}
                    "${starpu_root}")
  add_labelled_test(trace host ${CMAKE_CURRENT_SOURCE_DIR}/trace.sh $<TARGET_FILE:tilepipe_command>
                    $<TARGET_FILE:example_cholesky>)
endif()

if(TILEPIPE_TOOLS AND TILEPIPE_CUDA)
  add_library(nvtx_tool MODULE nvtx_tool.c)
  tilepipe_configure(nvtx_tool)
  target_link_libraries(nvtx_tool PRIVATE CUDA::toolkit)
  add_labelled_test(nvtx host ${CMAKE_CURRENT_SOURCE_DIR}/nvtx.sh $<TARGET_FILE:tilepipe_command>
                    $<TARGET_FILE:nvtx_tool>)
endif()
