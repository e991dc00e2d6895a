# The libraries, their headers, and the files by which pkg-config and CMake find them.
include(CMakePackageConfigHelpers)

install(TARGETS tilepipe tilepipe_magma tilepipe_preload EXPORT tilepipe-targets)
install(DIRECTORY include/tilepipe ${PROJECT_BINARY_DIR}/include/tilepipe TYPE INCLUDE
        FILES_MATCHING PATTERN *.h)
install(DIRECTORY docs/ TYPE DOC)
set(pc_files tilepipe tilepipe-magma)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tilepipe)
install(EXPORT tilepipe-targets NAMESPACE tilepipe:: DESTINATION ${package_dir})
configure_file(tools/cmake/tilepipe-config.cmake.in tilepipe-config.cmake @ONLY)
write_basic_package_version_file(tilepipe-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilepipe-config.cmake
              ${PROJECT_BINARY_DIR}/tilepipe-config-version.cmake
        DESTINATION ${package_dir})

# Paths are relative to the .pc file, so that `cmake --install --prefix` and moved trees work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(TILEPIPE_CUDA)
  list(JOIN CUDAToolkit_INCLUDE_DIRS " -I" pc_cuda_cflags)
  set(pc_cuda_cflags "-I${pc_cuda_cflags}")
  set(pc_cuda_libs "-L${CUDAToolkit_LIBRARY_DIR} -lcublas -lcusparse -lcudart")
  list(APPEND pc_files tilepipe-magma1)
  install(TARGETS tilepipe_magma1 EXPORT tilepipe-targets)
endif()
foreach(name ${pc_files})
  configure_file(tools/cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
