# shellcheck shell=bash
# What the cross-platform checks share. It leaves them at the root, with a `work` folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=scripts/toolchains.sh
source scripts/toolchains.sh
export CARGO_TARGET_DIR=$PWD/target

work=$(mktemp -d)
clean_up() {
    jobs -p | xargs -r kill 2>/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT

fail() { echo "FAILED: $*" >&2 && exit 1; }

# same WHAT EXPECTED FOUND: two files of results, which must not be empty.
same() {
    [[ -s $2 ]] || fail "$1: there are no results"
    diff "$2" "$3" >"$work/differences" || fail "$1"$'\n'"$(head "$work/differences")"
    echo "ok: $1, $(wc -l <"$2") lines"
}

# wait_for PATTERN FILE: prints the first match, once a background job has written it.
wait_for() {
    for _ in {1..300}; do
        if grep -som1 -E "$1" "$2"; then return; fi
        sleep 0.1
    done
    fail "nothing like '$1' appeared in: $(cat "$2")"
}

lecture() { tail -n +2 samples/lecture.csv | cut -d, -f3- | sed -E 's/^"(.*)"$/\1/; s/""/"/g'; }

# A lecture's chat, every word of the lexicon in lines of four, an empty line and a long one.
messages() {
    lecture
    tail -qn +2 models/lexicon/*.tsv | cut -f1 | paste -d '\0 ,' - - - -
    echo
    lecture | sed -n 1,50p | paste -sd ' '
}

# native_scores MODEL < MESSAGES
native_scores() {
    cargo build -q --release -p classpulse-engine --example score_lines
    target/release/examples/score_lines "$1" 2>/dev/null
}
