# Bash completion for bench. It asks the program for commands and options, so it is never stale.

_bench_workloads() {
  local configs
  configs=$(dirname "$(realpath "$(type -P "$1")")")/../share/bench/configs/workloads
  basename -s .json "$configs"/*.json
}

_bench() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
  if [[ $COMP_CWORD -eq 1 ]]; then
    choices=$("$program" --help | sed -nE '/^(Subc|C)ommands:/,/^$/s/^  ([a-z]+) .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^ {2,9}(-., *)?(--[a-z-]+).*/\2/p')
  elif [[ $previous == --impl || $previous == --against ]]; then
    choices="serial openmp cuda-naive cuda-fused cpu cuda"
  elif [[ $previous == --precision ]]; then
    choices="f16 bf16 f32 f64"
  elif [[ $previous != -* && $previous != = ]]; then
    choices=$(_bench_workloads "$program")
  fi
  # With no match, `-o default` completes file names.
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _bench bench
