#!/usr/bin/env bash
# Installs the build, and makes and runs the examples against the installed tree alone.
# Usage: install.sh BUILD_DIR EXAMPLES_DIR
set -euo pipefail
build=$1 examples=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$build" --prefix "$scratch/prefix" >/dev/null
PKG_CONFIG_PATH=$(dirname "$(find prefix -name tilepipe.pc)")
export PKG_CONFIG_PATH TILEPIPE_DEVICES=host:1
libdir=$scratch/$(dirname "$PKG_CONFIG_PATH")

read -ra native <<<"$(pkg-config --cflags --libs tilepipe)"
read -ra magma <<<"$(pkg-config --cflags --libs tilepipe-magma)"
strict=(-Wall -Wextra -Werror "-Wl,-rpath,$libdir")
cc -std=c11 -pedantic "${strict[@]}" "$examples/upload.c" "${native[@]}" -o upload
cc -std=c11 "${strict[@]}" "$examples/magma_program.c" "${magma[@]}" -o magma_c
c++ -std=c++11 "${strict[@]}" -x c++ "$examples/magma_program.c" -x none "${magma[@]}" -o magma_cxx

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(consumer C)
find_package(tilepipe REQUIRED)
add_executable(upload "$examples/upload.c")
target_link_libraries(upload tilepipe::tilepipe)
add_executable(magma "$examples/magma_program.c")
target_link_libraries(magma tilepipe::magma)
END
cmake -B consumer -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build consumer >/dev/null

for program in ./upload ./magma_c ./magma_cxx consumer/upload consumer/magma; do
    "$program"
done
prefix/bin/tilepipe run -m 10 -n 10

# MAGMA's headers must not shadow a real MAGMA's, and nothing private may be exported.
[[ $(ls prefix/include) == tilepipe ]]
[[ $(nm -D --defined-only "$libdir/libtilepipe.so" | grep -cv ' T tp_') == 0 ]]
transfers=' magma(blas)?_[sdcz]?(set|get|copy)(matrix|vector).*(internal|transpose|mgpu|bcyclic)$'
[[ $(nm -D --defined-only "$libdir/libtilepipe_magma.so" | grep -cE "$transfers") == 44 ]]
