# bash completion for vsmsim
# shellcheck shell=bash

_vsmsim_settings=(
    # generated: setting words
)

_vsmsim() {
    local current=$2 previous=$3 command=${COMP_WORDS[1]} kind=file words='' options='' setting
    COMPREPLY=()
    ((COMP_CWORD > 1)) || command=''
    # bash splits --mode=lit and NAME=VALUE at the sign.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    case $command in
    # generated: bash cases
    esac
    [[ $kind == file && $current == -* ]] && kind=value words=$options
    case $kind in
    value) mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current") ;;
    setting)
        for setting in "${_vsmsim_settings[@]}"; do
            [[ ${setting,,} == "${current,,}"* ]] && COMPREPLY+=("$setting=")
        done
        compopt -o nospace
        ;;
    file) compopt -o default ;;
    esac
}

complete -F _vsmsim vsmsim
