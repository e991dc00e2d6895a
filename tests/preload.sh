#!/usr/bin/env bash
# libtilepipe_preload in front of a mock MAGMA.
# Usage: preload.sh BUILD_DIR host|cuda BITS, where BITS is the width of its integers
set -euo pipefail
bin=$1/bin lib=$1/lib backend=$2 bits=$3 other_bits=$((96 - $3))
preload=$lib/libtilepipe_preload.so
export TILEPIPE_DEVICES=$backend TILEPIPE_EXECUTOR=stream TILEPIPE_REPORT=1
[[ $backend == cuda ]] || TILEPIPE_DEVICES=host:1

# Usage: run SCENARIO...
run() {
    local status=0
    output=$(LD_PRELOAD=$preload "$bin/mock_loader" "$lib/libmock_$backend$bits.so" "$@" 2>&1) ||
        status=$?
    ((status == 0)) || { echo "$*: $output" && exit $status; }
}

# Usage: expect COUNT PATTERN
expect() {
    [[ $(grep -cE "$2" <<<"$output") == "$1" ]] ||
        { printf 'wanted %s lines with "%s" in:\n%s\n' "$1" "$2" "$output" && exit 1; }
}

handled='^magma[a-zA-Z_1]+ +[1-9][0-9]* .* 0$'
for executor in stream graph starpu; do
    TILEPIPE_EXECUTOR=$executor run copies blocked
    expect 44 "$handled"
done
LD_DEBUG=files run download
expect 0 'libstarpu|libtilepipe\.so'
LD_DEBUG=files TILEPIPE_EXECUTOR=starpu run download
expect 1 'calling init: .*libstarpu'
expect 1 '^magma_getmatrix_internal +1 +0\.466 '

TILEPIPE_REPORT='' run download
expect 0 .
run streams
expect 1 '^magmablas_dsetmatrix_transpose +203 .* 0$'
run bad
expect 1 'mock: argument 6 of magma_dsetmatrix_1D_row_bcyclic'
expect 1 'leaving magma_getmatrix_internal to MAGMA: .* overlap'
expect 1 'mock: own copy of 3 x 1'
expect 0 '^magma_dsetmatrix_1D'
MOCK_IS_OLD=1 run copies
expect 12 "$handled"
TILEPIPE_EXECUTOR=fast run download
expect 1 'leaving every transfer to MAGMA: TILEPIPE_EXECUTOR'

if [[ $backend == cuda ]]; then
    run reset
    expect 1 'device 0 was reset'
    expect 2 'mock: own copy'
else
    run fork
    expect 1 'mock: own copy'
    expect 1 '^magma_getmatrix_internal +2 .* 0$'
    expect 1 '^magma_getmatrix_internal +0 .* 1$'
fi

# The other width is passed on whole, and handled by the other build.
bits=$other_bits run download
expect 1 "its integers have $other_bits bits"
expect 1 'mock: own copy of 301 x 203, from download_is_exact_on at mock:7'
bits=$other_bits preload=$lib/libtilepipe_preload_other_width.so run copies blocked
expect 44 "$handled"

run download "$lib/libmock_$backend$other_bits.so" download
expect 1 "its integers have $other_bits bits"
expect 1 '^magma_getmatrix_internal +1 .* 1$'

# Linked ahead of MAGMA, and in front of tilepipe's own MAGMA layer.
output=$("$bin/mock_loader_linked" "$lib/libmock_$backend$bits.so" download 2>&1)
expect 1 "$handled"
output=$(LD_PRELOAD=$preload "$bin/example_magma_program" 2>&1)
expect 0 "$handled|leaving"
