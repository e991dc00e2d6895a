#!/usr/bin/env bash
# The tilepipe command, as a user meets it.
# Usage: command.sh TILEPIPE
set -euo pipefail
tilepipe=$1
export TILEPIPE_DEVICES=host:3
unset TILEPIPE_EXECUTOR TILEPIPE_FUSE

# Usage: expect STATUS TEXT ARGUMENT...
expect() {
    local wanted=$1 text=$2 status=0 output
    shift 2
    output=$("$tilepipe" "$@" 2>&1) || status=$?
    if [[ $status != "$wanted" || $output != *"$text"* ]]; then
        printf 'tilepipe %s: wanted status %s and "%s", got %s and:\n%s\n' \
            "$*" "$wanted" "$text" "$status" "$output"
        exit 1
    fi
}

expect 0 'starpu (in use)' info
expect 0 'device 2 ' info
expect 0 '--elem-size' run --help
expect 0 verified run --routine transpose --devices 3 -m 301 -n 200 --nb 17 --direction get
expect 0 verified run --routine vector -n 1000 --lda 3 --memory pinned --interface magma-async
expect 0 verified run -m 0 -n 5
HOME=/proc/none XDG_CACHE_HOME=/proc/none expect 0 verified run -m 9 -n 9
TILEPIPE_FUSE=0 expect 0 'tasks: 18,' plan --routine transpose -m 64 -n 96 --nb 32
expect 0 'x4167 every 24' plan --routine row-cyclic --memory pinned --devices 3 --nb 8 -m 100008 -n 100000

expect 0 verified run -m 90 -n 70 --from 'pinned, row-major,at=3x4' --to device,grid=1x3,first=0x2,tiles=8 \
    --op conj-transpose --triangle upper --type z --to-type c
expect 0 verified run -m 90 -n 70 --from device=2 --to pageable,table=16X8,pad=3 --direction get
expect 0 'tasks: 4,' plan -m 100000 -n 100000 --from pinned --to grid=2x2,block=8
expect 0 'a table of 256 entries' plan -m 1024 -n 1024 --from pinned --to table=64
expect 0 'tasks: 432,' plan -m 131104 -n 512 --to table=32
expect 1 'more than 1048576 tasks' plan -m 100000 -n 100000 --from table=199 --to tiles=101x97
expect 0 'masked, to single' plan --triangle lower --type d --to-type s
expect 0 layout-other bench -m 99 -n 99 --to tiles=16

expect 2 'expected one of' run --to cyclic
expect 2 'needs a value' run --to tiles
expect 2 'block is "0"' run --to block=4x0
expect 2 'do not mix' run --routine transpose --to pinned
expect 1 'gives only 3' run --to grid=2
expect 1 'more than 16 parts' plan --to grid=5
expect 1 'tiles of 7' run --to grid=2x1,block=8,tiles=7
expect 1 'more than 262144 tiles' plan -m 100000 -n 100000 --to table=8
expect 2 'unknown command' fly
expect 2 '-m is "-1"' run -m -1
expect 2 'expected one of' run --routine diagonal
expect 2 'unexpected argument' plan 100
expect 1 'leading dimension' run -m 10 --lda 9
expect 1 overflows run -m 4000000000000 -n 4000000000000
expect 1 'gives only 3' run --routine col-cyclic --devices 4
expect 1 'no case' bench --only nothing
expect 2 retime bench --retime 99
TILEPIPE_EXECUTOR=fast expect 1 TILEPIPE_EXECUTOR info

"$tilepipe" plan --routine transpose -n 8192 --dot | dot -Tplain | grep -c '^edge.*dashed'
run=$(TILEPIPE_EXECUTOR=stream "$tilepipe" bench --quick --only tiny --json)
jq -e '.results | length > 0 and all(.seconds.tilepipe.median > 0 and .seconds.floor.median > 0)' <<<"$run"
"$(dirname "$0")/../tools/bench/summary.py" - <<<"$run" | grep 'tiny-varied. | [0-9].*% | [0-9].*%'

run=$(TILEPIPE_EXECUTOR=stream timeout 3 "$tilepipe" bench --no-grid --draw 99999 --most-mib 1 --json) ||
    (($? == 124))
jq -e '.results | length > 0' <<<"$run"
