# shellcheck shell=bash disable=SC2154

# What follows runs those steps and judges the outcome. It is the same in every bundle.

conclude() {
    echo "$2"
    exit "$1"
}

inconclusive() {
    conclude 4 "INCONCLUSIVE  $1"
}

find_tools() {
    toolchain=$(cd -- "$1" 2>/dev/null && pwd) || inconclusive "'$1' is not a directory"
    compiler=
    for name in icpx dpclang++ clang++; do
        [ -x "$toolchain/bin/$name" ] && compiler=$toolchain/bin/$name
    done
    [ -n "$compiler" ] || inconclusive "'$1' has no bin/clang++, bin/dpclang++ or bin/icpx"
    export LD_LIBRARY_PATH=$toolchain/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    # Debian and Ubuntu keep FileCheck off PATH.
    PATH=$toolchain/bin:$PATH$(printf ':%s' /usr/lib/llvm-??/bin)
    for tool in "${tools[@]}"; do
        command -v "$tool" >/dev/null || inconclusive "$tool is not in the toolchain or on PATH"
    done
}

# The steps work on a copy, so that they leave the bundle as it is.
make_work_directory() {
    if [ -n "${WORK:-}" ]; then
        mkdir -- "$WORK" && work=$(cd -- "$WORK" && pwd)
    else
        work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
    fi || inconclusive "there is no directory to work in"
    src=$work/src
    cp -R -- "$(dirname -- "$0")/src" "$src" || inconclusive "the bundle's src is missing"
    mkdir "$work/Output" "$work/cache"
    export NEO_CACHE_DIR=$work/cache SYCL_CACHE_DIR=$work/cache POCL_CACHE_DIR=$work/cache
}

find_device() {
    if [ -n "${DEVICE:-}" ]; then
        device=$DEVICE
        simulation=()
    fi
    for variable in "${simulation[@]}"; do
        export "${variable?}"
    done
    [ -n "$device" ] || return 0
    ONEAPI_DEVICE_SELECTOR=$device sycl-ls 2>/dev/null | grep '^\[' >&2 ||
        inconclusive "sycl-ls lists no $device device"
}

compiles() {
    [[ " ${compile_steps[*]} " == *" $1 "* ]]
}

# A step's output replaces that of the one before, so the last is that of the step that failed.
# run_once calls this in a shell of its own, under the time limit.
# shellcheck disable=SC2317
run_steps() {
    set -o pipefail
    cd "$work" || exit
    for ((step = 1; step <= last_step; step++)); do
        if ((run > 1 && step < last_step)) && compiles "$step"; then
            continue
        fi
        echo "$step" >"$work/step"
        "step_$step" >"$work/output" 2>&1 || exit
    done
}

# Sets $ending to "exit 0", "exit 1", "SIGSEGV", "timeout" or the like.
run_once() {
    local script
    script="$(declare -f; declare -p toolchain compiler src work device run last_step compile_steps)"
    timeout --kill-after=5 "$seconds" bash -c "$script; run_steps" 2>/dev/null &
    trap 'kill $!; exit 130' INT TERM
    wait $! 2>/dev/null
    local status=$?
    if ((status == 124)); then
        ending=timeout
    elif ((status > 128 && status < 160)); then
        ending=SIG$(kill -l "$status")
    else
        ending="exit $status"
    fi
}

is_the_failure() {
    [ "$step" = "$last_step" ] || return 1
    [ -z "$expected_ending" ] || [ "$ending" = "$expected_ending" ] || return 1
    for mark in "${marks[@]}"; do
        grep -aEq -e "$mark" "$work/output" || return 1
    done
}

judge_failure() {
    step=$(cat "$work/step")
    cat "$work/output"
    local what="step $step ended with $ending"
    is_the_failure && conclude 1 "REPRODUCED  $what, in run $run"
    case $ending in
    "exit 126" | "exit 127" | SIGKILL) inconclusive "this machine could not run it: $what" ;;
    esac
    if ((step < last_step)) && compiles "$step"; then
        inconclusive "the build broke first: $what"
    fi
    ((${#simulation[@]})) && inconclusive "it failed in another way, but the GPU is simulated: $what"
    conclude 3 "DIFFERENT FAILURE  $what"
}

if [ $# != 1 ]; then
    echo "usage: $0 TOOLCHAIN" >&2
    exit 2
fi
[[ $runs =~ ^[1-9][0-9]*$ ]] || conclude 2 "RUNS must be a number from 1 up" >&2
find_tools "$1"
make_work_directory
set_variables
find_device
for ((run = 1; run <= runs; run++)); do
    run_once
    [ "$ending" = "exit 0" ] || judge_failure
done
: >"$work/passed"
((${#simulation[@]})) && inconclusive "the failure no longer shows, but a simulated GPU runs no kernel"
conclude 0 "NOT REPRODUCED  every step passed"
