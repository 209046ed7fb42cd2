#compdef cirepro
# Commands, options and choices are read from --help, so this file never falls behind.
local program=$words[1] before=$words[CURRENT-1]
local -a offered
if (( CURRENT == 2 )); then
    offered=($($program --help | sed -n '/^Commands:/,/^LOG is/s/^  \([a-z]*\).*/\1/p'))
elif [[ $PREFIX == -* ]]; then
    offered=($($program $words[2] --help 2>/dev/null | sed -n 's/^  ... \(--[a-z-]*\).*/\1/p'))
elif [[ $before =~ '^--[a-z-]+$' ]]; then
    offered=($($program $words[2] --help 2>/dev/null | sed -n "s/^  ... $before \([a-z]*|[a-z|]*\).*/\1/p" | tr '|' ' '))
fi
if (( $#offered )); then compadd -- $offered; else _files; fi
