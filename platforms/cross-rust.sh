# shellcheck shell=bash
# Finds a Rust that builds for other platforms. It expects `root`, the repository's folder.

# Whether rustup has all these targets.
has_targets() {
    local target
    for target in "$@"; do
        rustup target list --installed 2>/dev/null | grep -qx "$target" || return 1
    done
}

# Prints the folder of conda-forge's cargo, which it fetches once into $PHALANX_CROSS or target/. That Rust has standard libraries
# for wasm32 and aarch64, and the source for any other. The arguments are the targets that would have done instead.
cross_rust() {
    local folder="${PHALANX_CROSS:-${root:?}/target/platforms/rust}"
    if [[ ! -x "$folder/bin/cargo" ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "error: run \`rustup target add $*\`, or install micromamba" >&2
            return 2
        fi
        micromamba create -q -y -p "$folder" -c conda-forge rust=1.94.0 rust-src=1.94.0 \
            rust-std-wasm32-unknown-unknown=1.94.0 rust-std-aarch64-unknown-linux-gnu=1.94.0 >&2 || return
    fi
    echo "$folder/bin"
}
