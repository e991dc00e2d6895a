pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support.c)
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

foreach(name cases errors executors magma ordering)
  add_test_program(${name})
  add_labelled_test(${name}.host host test_${name} host)
  add_labelled_test(${name}.cuda gpu test_${name} cuda)
endforeach()
target_link_libraries(test_executors PRIVATE PkgConfig::STARPU)

if(TILEPIPE_CUDA)
  add_test_program(cuda)
  add_labelled_test(interplay.cuda gpu test_cuda cuda)
endif()
