#!/usr/bin/env bash
# Builds and runs a project that takes tilepipe from a git repository, through FetchContent. That
# also covers add_subdirectory(), which FetchContent ends in.
# Usage: fetch.sh SOURCE_DIR [STARPU_PREFIX]
set -euo pipefail
source=$1 starpu=${2:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# A repository of its own, so that the test sees the files as they are now, committed or not.
git init -q -b main origin
cp -R "$source"/{CMakeLists.txt,codelets,docs,graphs,include,src,tests,tools} origin
git -C origin add .
git -C origin -c user.name=test -c user.email=test@localhost commit -qm tilepipe

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 4.4)
project(consumer C)
include(FetchContent)
FetchContent_Declare(tilepipe GIT_REPOSITORY "file://$scratch/origin" GIT_TAG main)
FetchContent_MakeAvailable(tilepipe)
add_executable(upload "$source/docs/examples/upload.c")
target_link_libraries(upload tilepipe::tilepipe)
add_executable(magma "$source/docs/examples/magma_program.c")
target_link_libraries(magma tilepipe::magma)
END
cmake -B consumer -DTILEPIPE_STARPU="$starpu" -DCMAKE_CUDA_ARCHITECTURES=80 >/dev/null
cmake --build consumer --parallel "$(nproc)" >/dev/null
TILEPIPE_DEVICES=host:1 consumer/upload
TILEPIPE_DEVICES=host:1 consumer/magma
