#compdef vsmsim

local -a subcommands settings specs
subcommands=(
    # generated: zsh commands
)
settings=(
    # generated: setting words
)

_vsmsim_setting() {
    compadd -S = -M 'm:{a-z}={A-Z}' -a settings
}

if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command subcommands
    return
fi

case $words[2] in
# generated: zsh cases
esac
shift words
((CURRENT--))
_arguments -S $specs '*:file:_files'
