# shellcheck shell=bash
# Sourced by the classroom steps. Moves to the project's root.
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

# Installs those of the named Debian packages that are missing.
need_packages() {
    if ! dpkg -s "$@" >/dev/null 2>&1; then
        local as_root=()
        [ "$(id -u)" = 0 ] || as_root=(sudo)
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
    fi
}

need_node_modules() {
    if ! [ tests/browser/node_modules/.package-lock.json -nt tests/browser/package-lock.json ]; then
        npm ci --prefix tests/browser --no-audit --no-fund
    fi
}
