#compdef octomd
# Completion for zsh. Where octomd offers nothing, a file name follows.
local -a offers
offers=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (($#offers)); then compadd -a offers; else _files; fi
