add_library(tilepipe_codelets STATIC cpu.c)
tilepipe_configure(tilepipe_codelets)

function(add_cpu_variant name)
  add_library(tilepipe_cpu_${name} OBJECT cpu_move.c)
  tilepipe_configure(tilepipe_cpu_${name})
  target_compile_definitions(tilepipe_cpu_${name} PRIVATE TP_CPU_MOVE=tp_cpu_move_${name})
  target_compile_options(tilepipe_cpu_${name} PRIVATE -Wno-psabi ${ARGN})
  target_sources(tilepipe_codelets PRIVATE $<TARGET_OBJECTS:tilepipe_cpu_${name}>)
endfunction()

add_cpu_variant(baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_cpu_variant(avx2 -mavx2 -mprfchw)
  add_cpu_variant(cldemote -mavx2 -mprfchw -mcldemote)
endif()

if(TILEPIPE_CUDA)
  target_sources(tilepipe_codelets PRIVATE kernels.cu)
  # Without these it needs libstdc++, and a preloaded library would force the system's on a program.
  target_compile_options(tilepipe_codelets PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>)
  target_link_libraries(tilepipe_codelets PUBLIC CUDA::cudart_static)
endif()
