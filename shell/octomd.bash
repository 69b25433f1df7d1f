# Completion for bash. Where octomd offers nothing, a file name follows.
# shellcheck shell=bash
_octomd() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _octomd octomd
