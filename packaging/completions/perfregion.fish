# The command knows its own options: `perfregion __complete` gives a kind, a detail and suggestions.

function __perfregion_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l command (string replace --regex -- '^~/' "$HOME/" $words[1])
    command --query $command; or set command perfregion
    command --query $command; or return
    set -e words[1]
    set -l unquoted (string unescape -- "$typed")
    set -l answer ($command __complete $words "$unquoted" 2>/dev/null)
    set -l kept "$answer[2]"
    set -l rest (string sub --start (math (string length -- "$kept") + 1) -- "$typed")

    switch "$answer[1]"
        case program
            set -l line (string escape -- $words[$answer[2]..]) "$typed"
            complete --do-complete "$line"
        case files
            # A command that has no completions of its own gets files.
            printf '%s\n' $kept(complete --do-complete "__perfregion_no_command $rest")
        case folders
            printf '%s\n' $kept(__fish_complete_directories "$rest")
        case words items
            printf '%s\n' $kept$answer[3..]
    end
end

complete --command perfregion --no-files --arguments '(__perfregion_complete)'
