# Helpers that all of the project's targets share.

# Sets CUDAToolkit_FOUND, and the compiler if nvcc is not on the PATH.
macro(tilepipe_find_cuda)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
endmacro()

# Makes PkgConfig::STARPU, looking again whenever TILEPIPE_STARPU changes.
macro(tilepipe_find_starpu)
  if(TILEPIPE_STARPU)
    cmake_path(ABSOLUTE_PATH TILEPIPE_STARPU BASE_DIRECTORY ${PROJECT_SOURCE_DIR} NORMALIZE
               OUTPUT_VARIABLE starpu_root)
    if(NOT EXISTS ${starpu_root}/lib/pkgconfig)
      message(FATAL_ERROR "TILEPIPE_STARPU is ${starpu_root}, where no StarPU is installed")
    endif()
    set(ENV{PKG_CONFIG_PATH} ${starpu_root}/lib/pkgconfig:$ENV{PKG_CONFIG_PATH})
  endif()
  get_cmake_property(cached CACHE_VARIABLES)
  list(FILTER cached INCLUDE REGEX "^(STARPU_|pkgcfg_lib_STARPU_|__pkg_config_.*_STARPU$)")
  foreach(name ${cached})
    unset(${name} CACHE)
  endforeach()
  pkg_search_module(STARPU REQUIRED QUIET IMPORTED_TARGET starpu-1.4 starpu-1.3)
endmacro()

# Strict warnings, and includes that start at the project's root.
function(tilepipe_configure target)
  set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wstrict-prototypes
               -Wmissing-prototypes -Wcast-qual -Wundef -Wvla -Wformat=2 -Wwrite-strings)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${warnings}>")
  target_compile_definitions(${target} PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${target} SYSTEM PRIVATE ${SIMDE_INCLUDE_DIR} ${UTHASH_INCLUDE_DIR})
  # Otherwise nvcc's host compiler links, which may be too old to read our optimised objects.
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()

# A small copy passes through a dozen functions in as many files, and the calls show in its time.
# Exported ones are bound within the library anyway, so they may be inlined too.
function(tilepipe_optimize_across_files target)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
endfunction()

function(tilepipe_add_shared_library target alias exports)
  add_library(${target} SHARED ${ARGN})
  add_library(tilepipe::${alias} ALIAS ${target})
  tilepipe_configure(${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${alias} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  # The library's threads may outlive a dlclose, so its code must stay mapped.
  target_link_options(${target} PRIVATE
    LINKER:-z,nodelete LINKER:--as-needed LINKER:-Bsymbolic-functions LINKER:--enable-new-dtags
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${exports})
endfunction()
