# shellcheck shell=bash
# Completion for perfregion, with or without the bash-completion package. The command knows its own options:
# `perfregion __complete` gives a kind, a detail and suggestions.

# Completes the command line that begins at COMP_WORDS[$1]. $2 is the text being completed.
_perfregion_program() {
  if declare -F _comp_command_offset > /dev/null; then
    _comp_command_offset "$1"
  elif declare -F _command_offset > /dev/null; then
    _command_offset "$1"
  elif (($1 == COMP_CWORD)); then
    compopt -o filenames
    mapfile -t COMPREPLY < <(compgen -c -- "$2")
  else
    compopt -o default
  fi
}

_perfregion() {
  # Bash also splits at = and :, so join the pieces that have no space between them.
  local words=() first_pieces=() rest=${COMP_LINE:0:COMP_POINT} piece at
  for ((at = 0; at <= COMP_CWORD; ++at)); do
    if ((at == 0)) || [[ $rest == [[:space:]]* ]]; then
      words+=("") first_pieces+=("$at")
      rest=${rest#"${rest%%[![:space:]]*}"}
    fi
    piece=${COMP_WORDS[at]:0:${#rest}}
    words[-1]+=$piece
    rest=${rest:${#piece}}
  done
  # Bash replaces only the end of the word. $2 would tell, but is wrong behind sudo and the like.
  local replaced=${words[-1]} breaks=${COMP_WORDBREAKS//[^=:]/}
  if [[ $replaced == *[\"\']* ]]; then
    replaced=${replaced##*[\"\']}
  elif [[ $breaks ]]; then
    replaced=${replaced##*["$breaks"]}
  fi
  words[-1]=${words[-1]//[\"\']/}

  local command=${1/#\~\//$HOME/} answer
  type -P -- "$command" > /dev/null || command=perfregion
  mapfile -t answer < <("$command" __complete "${words[@]:1}" 2> /dev/null)

  COMPREPLY=()
  case ${answer[0]-} in
    program) _perfregion_program "${first_pieces[answer[1]]}" "$replaced" ;;
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words | items)
      [[ ${answer[0]} == words ]] || compopt -o nospace
      local line fixed=$((${#words[-1]} - ${#replaced}))
      for line in "${answer[@]:2}"; do
        line=${answer[1]}${line%%$'\t'*}
        COMPREPLY+=("${line:fixed}")
      done ;;
  esac
}

complete -F _perfregion perfregion
