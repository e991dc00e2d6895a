pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC program.c support.c)
tilepipe_configure(test_support)
target_link_libraries(test_support PUBLIC tilepipe_rig PkgConfig::CMOCKA Threads::Threads)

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

add_test_program(plan tilepipe_graphs)
add_labelled_test(plan host test_plan)
add_test_program(cpu tilepipe_graphs tilepipe_codelets)
add_labelled_test(cpu host test_cpu)

foreach(name cases errors executors magma ordering replay tiles)
  add_test_program(${name})
  add_labelled_test(${name}.host host test_${name} host)
  add_labelled_test(${name}.cuda gpu test_${name} cuda)
endforeach()
target_link_libraries(test_executors PRIVATE PkgConfig::STARPU)

if(TILEPIPE_CUDA)
  add_test_program(cuda)
  add_labelled_test(interplay.cuda gpu test_cuda cuda)
endif()

set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
foreach(name magma_program upload)
  add_executable(example_${name} ${examples}/${name}.c)
  tilepipe_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE tilepipe::magma)
  add_labelled_test(example.${name} host example_${name})
  set_tests_properties(example.${name} PROPERTIES ENVIRONMENT TILEPIPE_DEVICES=host:1)
endforeach()

if(TILEPIPE_TOOLS)
  add_labelled_test(command host ${CMAKE_CURRENT_SOURCE_DIR}/command.sh
                    $<TARGET_FILE:tilepipe_command>)
  add_labelled_test(install host ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR}
                    ${examples})
endif()
