#!/bin/bash
# Runs CI's steps as GitHub's runner does. Its arguments are their numbers. Beside it, N.step gives
# a step's variables, directory and command. The variables in CIREPRO_KEPT stay as they are.
own=${0%/*}

write_program() {
    printf '#!/bin/bash\n%s\n' "$2" >"$own/bin/$1"
    chmod +x "$own/bin/$1"
}

# shellcheck disable=SC2016
write_stand_ins() {
    mkdir -p "$own/bin" "$HOME" "$RUNNER_TEMP" "$GITHUB_WORKSPACE"
    touch "$GITHUB_ENV" "$GITHUB_PATH"
    local name
    for name in sudo apt apt-get apt-key add-apt-repository dnf yum zypper snap brew pip pip3 \
        docker podman gh scp codecov; do
        write_program "$name" '[[ ! -p /dev/stdin ]] || cat >/dev/null
echo "${0##*/}$(for word; do printf " %q" "$word"; done)" >>"${0%/*}/../skipped"'
    done
    for name in $CIREPRO_COMPILERS; do
        type -P "$name" >/dev/null || write_program "$name" "exec ${name%-*} \"\$@\""
    done
    for name in ccache sccache; do
        type -P "$name" >/dev/null || write_program "$name" '[[ $1 == -* ]] || exec "$@"'
    done
    # A second choice of tests would replace CI's, and not narrow it.
    write_program ctest '[[ " $*" == *" -R"* || " $*" == *" --tests-regex"* ]] && CIREPRO_CTEST=
exec '"$(printf %q "$(type -P ctest)")"' "$@" ${CIREPRO_CTEST:+-R "$CIREPRO_CTEST"}'
}

# Whether a path is of a program in CI's image that this machine has elsewhere.
is_moved_program() {
    [[ $1 =~ ^/[^:\ ]*bin/[^/:\ ]+$ && $1 != "${own%/*}"/* && ! -e $1 ]] &&
        PATH=$own/bin:$PATH type -P "${1##*/}" >/dev/null
}

set_variable() {
    if is_moved_program "$2"; then
        grep -sqxF "$2" "$own/replaced" || echo "$2" >>"$own/replaced"
        set -- "$1" "${2##*/}"
    fi
    if [[ $1 == PATH || $1 == LD_LIBRARY_PATH ]]; then
        export "$1=$2${!1:+:${!1}}"
    elif [[ " $CIREPRO_KEPT " != *" $1 "* ]]; then
        export "$1=$2"
    fi
}

# What earlier steps have handed on here replaces what they handed on in CI.
take_exported() {
    local line name end value
    while IFS= read -r line; do
        if [[ $line =~ ^([A-Za-z_][A-Za-z_0-9]*)\<\<(.+)$ ]]; then
            name=${BASH_REMATCH[1]} end=${BASH_REMATCH[2]} value=
            while IFS= read -r line && [[ $line != "$end" ]]; do value+=$line$'\n'; done
            set_variable "$name" "${value%$'\n'}"
        elif [[ $line =~ ^([A-Za-z_][A-Za-z_0-9]*)=(.*)$ ]]; then
            set_variable "${BASH_REMATCH[@]:1}"
        fi
    done <"$GITHUB_ENV"
    PATH=$own/bin:$PATH
    while IFS= read -r line; do PATH=$line:$PATH; done <"$GITHUB_PATH"
}

enter_step() {
    # shellcheck source=/dev/null
    . "$own/$1.step"
    take_exported
    export LIT_OPTS="$LIT_OPTS -v --show-pass ${LIT_FILTER:+-a}"
    # A star stands for a value that the log does not show, and often only one directory fits.
    if [[ ${directory:?} == *\** && ! -d $directory ]]; then
        directory=$(compgen -G "$directory/")
        [[ -d $directory ]] || directory=$GITHUB_WORKSPACE
    fi
    cd "$directory" || return
}

run_step() (
    enter_step "$1" && exec "${command[@]:?}"
)

# The script may have started the program in the step's directory, or in the program's own.
catch2_case_passes() {
    local program passed=false
    while IFS= read -r program; do
        { "$program" "$2" || (cd "${program%/*}" && "$program" "$2"); } 2>&1 </dev/null |
            grep '^All tests passed .* in 1 test case' >/dev/null || return
        passed=true
    done < <(find "${own%/*}/work" -type f -executable -name "$1")
    $passed
}

# Catch2 names no case that passes. Each line of CIREPRO_CATCH2 has a step, a program and a case.
confirm_catch2_cases() (
    local step program name
    enter_step "$1" && while IFS=$'\t' read -r step program name; do
        if [[ $step == "$1" ]] && catch2_case_passes "$program" "$name"; then
            printf '\ncirepro: passed: %s\t%s\t%s\n' "$step" "$program" "$name"
        fi
    done <<<"$CIREPRO_CATCH2"
)

list_workspace() {
    find "${own%/*}/work" -name .git -prune -o -print0 | LC_ALL=C sort -z
}

# A script expects nothing of its own earlier run: `mkdir build && cd build` would stay outside.
remove_what_last_run_made() {
    [[ -f $own/found ]] || list_workspace >"$own/found"
    list_workspace | LC_ALL=C comm -z -23 - "$own/found" | xargs -0r rm -rf --
}

[[ -d $own/bin ]] || write_stand_ins
[[ ! $CIREPRO_REPEATED ]] || remove_what_last_run_made
# Each replay builds in an empty workspace, and ccache spares it what has not changed.
if type -P ccache >/dev/null; then
    export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
fi
for number; do
    run_step "$number"
    status=$?
    [[ $status != 0 || ! $CIREPRO_CATCH2 ]] || confirm_catch2_cases "$number"
    printf '\ncirepro: step %s ended with %s\n' "$number" "$status"
done
exit "$status"
