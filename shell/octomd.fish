# Completion for fish. Where octomd offers nothing, a file name follows.
function __octomd_offers
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l partial (commandline --current-token --cut-at-cursor)
    $words[1] __complete $words[2..-1] "$partial" 2>/dev/null | string match --entire ''
end
complete --command octomd --condition '__octomd_offers >/dev/null' --no-files --arguments '(__octomd_offers)'
