#!/usr/bin/env bash
# Packs the build, and makes and runs the examples against the unpacked tree alone.
# Usage: install.sh BUILD_DIR EXAMPLES_DIR STARPU_CFLAGS
set -euo pipefail
build=$1 examples=$2 starpu_flags="$3 -D_POSIX_C_SOURCE=200809L"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
dpkg-deb -x packages/*.deb deb
mkdir prefix
tar -xf packages/*.tar.gz -C prefix --strip-components=1
diff <(cd prefix && find . | sort) <(cd deb/usr && find . | sort)
[[ $(dpkg-deb -f packages/*.deb Depends) == *libc6* ]]

PKG_CONFIG_PATH=$(dirname "$(find prefix -name tilepipe.pc)")
export PKG_CONFIG_PATH TILEPIPE_DEVICES=host:1
libdir=$scratch/$(dirname "$PKG_CONFIG_PATH")

read -ra native <<<"$(pkg-config --cflags --libs tilepipe)"
read -ra magma <<<"$(pkg-config --cflags --libs tilepipe-magma)"
strict=(-Wall -Wextra -Werror "-Wl,-rpath,$libdir")
cc -std=c23 -pedantic "${strict[@]}" "$examples/upload.c" "${native[@]}" -o upload
cc -std=c11 "${strict[@]}" "$examples/magma_program.c" "${magma[@]}" -o magma_c
c++ -std=c++11 "${strict[@]}" -x c++ "$examples/magma_program.c" -x none "${magma[@]}" -o magma_cxx

# Usage: compile_alone PACKAGE HEADER...
compile_alone() {
    local header flags
    read -ra flags <<<"$(pkg-config --cflags "$1" | sed -E 's|-I([^ ]*(cuda\|starpu))|-isystem \1|g') $starpu_flags"
    for header in "${@:2}"; do
        echo "#include \"$header\"" >alone.c
        cc -std=c11 -Wall -Wextra -Werror -fsyntax-only "${flags[@]}" alone.c
        c++ -std=c++17 -Wall -Wextra -Werror -fsyntax-only "${flags[@]}" -x c++ alone.c
    done
}
compile_alone tilepipe prefix/include/tilepipe/*.h
compile_alone tilepipe-magma prefix/include/tilepipe/magma/*.h
if pkg-config --exists tilepipe-magma1; then
    compile_alone tilepipe-magma1 prefix/include/tilepipe/magma1/*.h
    read -ra magma1 <<<"$(pkg-config --cflags --libs tilepipe-magma1)"
    cc -std=c11 "${strict[@]}" "$examples/magma1_program.c" "${magma1[@]}" -o magma1
    c++ -std=c++23 "${strict[@]}" "$examples/batched_gemm.cpp" "${magma[@]}" -o members
fi

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 4.4)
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
diff <(nm -D --defined-only "$libdir/libtilepipe.so" | grep -oP ' T \K.*(?=@@TILEPIPE_)' | sort) \
    <(grep -ohP '^TP_API .*?\K\btp_\w+(?=\()' prefix/include/tilepipe/*.h | sort)
[[ $(readelf -d "$libdir"/libtilepipe{,_magma,_preload}.so | grep -cE 'soname: .*\.so\.[0-9]+]') == 3 ]]
transfers=' magma(blas)?_[sdcz]?(set|get|copy)(matrix|vector).*(internal|transpose|mgpu|bcyclic)$'
[[ $(nm -D --defined-only "$libdir/libtilepipe_magma.so" | grep -cE "$transfers") == 44 ]]
