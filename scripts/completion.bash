# shellcheck shell=bash
# Bash completion for assay.
_assay() {
    local line=${COMP_LINE:0:COMP_POINT} word
    local -a words
    read -ra words <<<"$line"
    [[ $line != *' ' ]] || words+=('')
    # Bash replaces only what follows the last of these, though for assay they are within a word.
    local kept=${words[-1]%"${words[-1]##*[=:]}"}
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("${word#"$kept"}")
    done < <("$1" __complete "${words[@]:1}" 2>/dev/null)
    if [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt -o nospace 2>/dev/null
    fi
    return 0
}
complete -o default -F _assay assay
