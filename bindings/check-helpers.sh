# shellcheck shell=bash
# What the checks of the bindings share. It expects `root`, the repository's folder.

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-${root:?}/target}

need() {
    "$root/tools/need" "$@"
}

fail() {
    echo "check: $*" >&2
    exit 1
}

# Puts the .NET 8 SDK on the PATH, and sets `dotnet_runtime` to this machine's name in a package.
need_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=0
    # shellcheck disable=SC2034 # The checks read it.
    dotnet_runtime=linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
    # Debian has no .NET. Version 8 of its SDK holds .NET Standard 2.1, for which later ones need NuGet's registry.
    export PATH=$CARGO_TARGET_DIR/dotnet/lib/dotnet:$PATH
    (
        # Another check may be in the middle of installing it.
        flock 9
        if [[ $(dotnet --version 2>/dev/null) != 8.* ]]; then
            command -v micromamba >/dev/null || fail "install the .NET 8 SDK, or micromamba to fetch it"
            micromamba create --yes --quiet --prefix "$CARGO_TARGET_DIR/dotnet" --channel conda-forge dotnet-sdk=8 9<&-
        fi
    ) 9<"$root/bindings/check-helpers.sh"
}

# Puts Mono 6.12 on the PATH. Debian's 6.8 lacks the signature that .NET Standard gives to the indexer of a ReadOnlySpan.
need_mono() {
    export PATH=$CARGO_TARGET_DIR/mono/bin:$PATH
    if [[ $(mono --version=number 2>/dev/null) != 6.1[2-9]* ]]; then
        command -v micromamba >/dev/null || fail "install Mono 6.12, or micromamba to fetch it"
        micromamba create --yes --quiet --prefix "$CARGO_TARGET_DIR/mono" --channel conda-forge mono=6.12
        hash -r
    fi
}

# Sets `work` to a new folder outside the checkout. On exit, it is removed and the background jobs are ended.
make_work_folder() {
    work=$(mktemp -d)
    trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -rf "$work"' EXIT
}

# Installs the C package into a folder, and sets `phalanx` to the command, which $PHALANX can supply.
# By default the two are built with one profile and one set of features, so that they share their crates.
build_package() {
    local profile=${PROFILE:-dev} features=()
    [[ $profile != dev ]] || features=(--features phalanx/cli)
    phalanx=${PHALANX:-$CARGO_TARGET_DIR/debug/phalanx}
    [[ -n ${PHALANX:-} ]] || cargo build --quiet --manifest-path "$root/Cargo.toml" -p phalanx
    PROFILE=$profile "$root/bindings/c/install" "$1" "" "${features[@]}"
}

# Prints a file's first line, once it has one.
first_line() {
    local line
    for _ in {1..600}; do
        [[ -f $1 ]] && read -r line <"$1" && echo "$line" && return
        sleep 0.1
    done
    fail "nothing was written to $1"
}

# Fails unless all these files name one final hash.
same_hash() {
    local file hashes=()
    for file in "$@"; do
        hashes+=("$(grep -om1 'hash [0-9a-f]\{16\}' "$file")") || fail "$file has no hash: $(<"$file")"
        [[ ${hashes[-1]} == "${hashes[0]}" ]] || fail "$file has ${hashes[-1]}, and $1 has ${hashes[0]}"
    done
    echo "${hashes[0]}: $*"
}

# Runs a program of a guide as the host and as its guest, and compares their hashes. The first argument names their folders.
play_both_sides() {
    local name=$1
    shift
    timeout 120 "$@" host "$name-host" >"$name-host.txt" &
    timeout 120 "$@" join "$name-guest" "$(first_line "$name-host.txt")" >"$name-guest.txt"
    wait $!
    same_hash "$name-host.txt" "$name-guest.txt"
}

# Runs a program that joins by a ticket against a bot of the command, and has the command verify the replay.
play_against_command() {
    local name=$1
    shift
    timeout 120 "$phalanx" serve --listen 127.0.0.1:0 --bot rush --units 100 --rate 120 --turns 240 --threads 1 \
        --ticket-file "$name.ticket" --out "$name-served" >"$name-served.txt" 2>&1 &
    timeout 120 "$@" "$(first_line "$name.ticket")" >"$name.txt"
    wait $!
    "$phalanx" replay verify "$name-served/match.replay" >"$name-verified.txt"
    "$phalanx" replay dump "$name-served/match.replay" >"$name-orders.txt"
    grep -q '"player":1,"order":"move"' "$name-orders.txt" || fail "the replay has no order of $name"
    same_hash "$name.txt" "$name-served.txt" "$name-verified.txt"
}

# Fails unless each block of code in a guide, in a language that matches a pattern, is part of one of these files.
guide_quotes() {
    local guide=$1 languages=$2 sources line block is_inside=0 count=0
    sources=$(cat "${@:3}")
    while IFS= read -r line; do
        if [[ $line =~ ^\`\`\`($languages)$ ]]; then
            is_inside=1 block=
        elif ((is_inside)) && [[ $line == '```' ]]; then
            [[ $sources$'\n' == *"$block"* ]] || fail "$guide has code that no example has:"$'\n'"$block"
            is_inside=0 count=$((count + 1))
        elif ((is_inside)); then
            block+=$line$'\n'
        fi
    done <"$guide"
    ((count > 0)) || fail "$guide has no code"
}
