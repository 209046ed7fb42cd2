# shellcheck shell=bash disable=SC2154,SC2317

# What follows runs those steps and judges the outcome. It is the same in every bundle.

conclude() {
    echo "$2"
    exit "$1"
}

inconclusive() {
    conclude 4 "INCONCLUSIVE  $1"
}

find_toolchain() {
    toolchain=$(cd -- "$1" 2>/dev/null && pwd) || inconclusive "'$1' is not a directory"
    for name in icpx dpclang++ clang++; do
        [ -x "$toolchain/bin/$name" ] && compiler=$toolchain/bin/$name
    done
    [ -n "$compiler" ] || inconclusive "'$1' has no bin/clang++, bin/dpclang++ or bin/icpx"
}

require() {
    for tool; do
        command -v "$tool" >/dev/null || inconclusive "$tool is not on PATH"
    done
}

make_work_directory() {
    if [ -n "${WORK:-}" ]; then
        mkdir -- "$WORK" && work=$(cd -- "$WORK" && pwd)
    else
        work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
    fi || inconclusive "there is no directory to work in"
    mkdir "$work/Output" "$work/cache"
    export NEO_CACHE_DIR=$work/cache SYCL_CACHE_DIR=$work/cache POCL_CACHE_DIR=$work/cache
}

choose_device() {
    if [ -n "${DEVICE:-}" ]; then
        device=$DEVICE
        simulation=()
    fi
    for variable in "${simulation[@]}"; do
        export "${variable?}"
    done
}

compiles() {
    [[ " ${compile_steps[*]} " == *" $1 "* ]]
}

# A step's output replaces that of the one before, so the last is that of the step that failed.
# run_once calls this in a shell of its own, under the time limit.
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
    script="$(declare -f; declare -p toolchain compiler src build work device run last_step \
        compile_steps)"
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

printed() {
    for mark; do
        grep -aEq -e "$mark" "$work/output" || return 1
    done
}

is_the_failure() {
    [ "$step" = "$last_step" ] || return 1
    [ -z "$expected_ending" ] || [ "$ending" = "$expected_ending" ] || return 1
    printed "${start_marks[@]}" "${marks[@]}"
}

judge_failure() {
    step=$(cat "$work/step")
    cat "$work/output"
    local what="step $step ended with $ending"
    is_the_failure && conclude 1 "REPRODUCED  $what, in run $run"
    case $ending in
    "exit 126" | "exit 127" | SIGKILL) inconclusive "this machine could not run it: $what" ;;
    esac
    printed "${start_marks[@]}" || inconclusive "the case did not run: $what"
    if ((step < last_step)) && compiles "$step"; then
        inconclusive "the build broke first: $what"
    fi
    ((${#simulation[@]})) && inconclusive "it failed in another way, but the GPU is simulated: $what"
    conclude 3 "DIFFERENT FAILURE  $what"
}

judge_pass() {
    printed "${pass_marks[@]}" && return
    cat "$work/output"
    inconclusive "the case was skipped, or this machine has no device for it"
}

if [ $# != "$toolchains" ]; then
    ((toolchains)) && usage=" TOOLCHAIN"
    conclude 2 "usage: $0${usage:-}" >&2
fi
[[ $runs =~ ^[1-9][0-9]*$ ]] || conclude 2 "RUNS must be a number from 1 up" >&2
# shellcheck disable=SC2034
bundle=$(cd -- "$(dirname -- "$0")" && pwd) toolchain='' compiler='' build=''
((toolchains)) && find_toolchain "$1"
# Debian and Ubuntu keep FileCheck off PATH.
PATH=$PATH$(printf ':%s' /usr/lib/llvm-??/bin)
make_work_directory
prepare
for ((run = 1; run <= runs; run++)); do
    run_once
    [ "$ending" = "exit 0" ] || judge_failure
    judge_pass
done
: >"$work/passed"
((${#simulation[@]})) && inconclusive "the failure no longer shows, but a simulated GPU runs no kernel"
conclude 0 "NOT REPRODUCED  every step passed"
