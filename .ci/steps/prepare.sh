# shellcheck shell=bash
# Sourced by the classroom steps. Moves to the project's root.
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

# shellcheck source=scripts/toolchains.sh
source scripts/toolchains.sh

need_node_modules() {
    if ! [ tests/browser/node_modules/.package-lock.json -nt tests/browser/package-lock.json ]; then
        npm ci --prefix tests/browser --no-audit --no-fund
    fi
}
