#!/usr/bin/env bash
# A real FxT trace holds the plan's tasks and edges.
# Usage: trace.sh TILEPIPE CHOLESKY
set -euo pipefail
tilepipe=$1 cholesky=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export TILEPIPE_DEVICES=host:1 STARPU_SILENT=1 STARPU_NCUDA=0

if [[ $("$tilepipe" info) != *'with FxT'* ]]; then
    advice=$("$tilepipe" trace 2>&1) && exit 1
    [[ $advice == *tools/build-starpu* ]] || exit 1
    echo "skipped: this StarPU has no FxT"
    exit 77
fi

# Both print a line for each task, and one for each edge. A task is its name and its tile.
planned() {
    "$tilepipe" plan "$@" | awk -v nb="$nb" 'NR > 1 {
        for (f = 1; f < NF; f++)
            if ($f == "rows" || $f == "cols") first[$f] = int(($(f + 1) + 0) / nb)
        print task[$1] = $2 " " first["rows"] "," first["cols"]
        for (f = 1; f < NF; f++)
            if ($f == "from" || $f == "after") print task[$(f + 1) + 0] " -> " task[$1]
    }' | sort
}

traced() {
    local -A task=() before=()
    local id name tag depends earlier
    while IFS=, read -r id name tag depends; do
        task[$id]="$name $((0x$tag >> 32)),$((0x$tag & 0xffffffff))"
        before[$id]=$depends
    done < <(recsel -e '#StartTime' "$1" | recfmt $'{{JobId}},{{Name}},{{Tag}},{{DependsOn}}\n')
    for id in "${!task[@]}"; do
        echo "${task[$id]}"
        for earlier in ${before[$id]}; do
            echo "${task[$earlier]} -> ${task[$id]}"
        done
    done | sort
}

compare() {
    "$tilepipe" trace --out "a trace" "$@" --nb "$nb" >summary
    [[ -s "a trace/paje.trace" ]]
    dot -Tplain "a trace/dag.dot" >/dev/null
    diff <(planned "$@" --nb "$nb") <(traced "a trace/tasks.rec")
}

nb=32
TILEPIPE_FUSE=0 compare --routine transpose -m 100 -n 200
[[ $(recsel -c -e '#StartTime' "a trace/tasks.rec") == $((4 * 7 * 3)) ]]
grep -Eq '^pack +28 ' summary
grep -Eq 'pack\s+"246\S* 200\S* 95' "a trace/paje.trace"

compare --routine transpose -m 3000 -n 3000 --direction get
grep -q '^unpack ' summary

"$tilepipe" trace --out solver -- "$cholesky" -n 512 --nb 128 >summary
grep -Eq '^fill +10 ' summary
grep -Eq '^potrf +4 ' summary
grep -Eq '^drain +10 ' summary

message=$("$tilepipe" trace --out nothing -- true 2>&1) && exit 1
[[ $message == *'no trace'* ]]
