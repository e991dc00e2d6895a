#!/usr/bin/env bash
# Under the stream executor, a tool sees a range for each task.
# Usage: nvtx.sh TILEPIPE TOOL
set -euo pipefail
export TILEPIPE_DEVICES=host:1 TILEPIPE_EXECUTOR=stream TILEPIPE_FUSE=0 NVTX_INJECTION64_PATH=$2
ranges=$("$1" run --repeat 1 --routine transpose -m 64 -n 32 --nb 32)

diff <(grep ' opens ' <<<"$ranges" | sort) <(printf 'tilepipe opens %s\n' {h2d,pack,transpose}\ {0,100000000})
[[ $(grep -c '^tilepipe closes' <<<"$ranges") == 6 ]]
