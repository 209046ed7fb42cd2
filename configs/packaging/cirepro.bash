# shellcheck shell=bash
# Commands, options and choices are read from --help, so this file never falls behind.
_cirepro() {
    local program=${COMP_WORDS[0]} typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=
    if ((COMP_CWORD == 1)); then
        words=$("$program" --help | sed -n '/^Commands:/,/^LOG is/s/^  \([a-z]*\).*/\1/p')
    elif [[ $typed == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  ... \(--[a-z-]*\).*/\1/p')
    elif [[ $before =~ ^--[a-z-]+$ ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n "s/^  ... $before \([a-z]*|[a-z|]*\).*/\1/p")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words//|/ }" -- "$typed")
}
complete -o default -F _cirepro cirepro
