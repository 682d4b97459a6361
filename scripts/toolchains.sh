# shellcheck shell=bash
# Cross compilers and emulators, on x86-64 Debian or Ubuntu with rustup. Source this file, then
# call `use_target` for each Rust target: it installs what is missing and points cargo at it.

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

need_packages() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove \
        --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# Unpacked into the cache, not installed: apt would remove a qemu-utils that came from backports.
need_qemu_system() {
    local root=${XDG_CACHE_HOME:-$HOME/.cache}/classpulse/qemu
    if command -v qemu-system-arm >/dev/null; then return; fi
    if [[ ! -x $root/bin/qemu-system-arm ]]; then
        as_root apt-get update -qq
        mkdir -p "$root/bin"
        (
            cd "$root" || exit
            apt-get install -s --no-install-recommends qemu-system-arm |
                awk '/^Inst/ {print $2}' | xargs apt-get download -qq
            for package in *.deb; do dpkg-deb -x "$package" . && rm "$package"; done
        )
        printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
            "$root/usr/lib/x86_64-linux-gnu:$root/lib/x86_64-linux-gnu" \
            "$root/usr/bin/qemu-system-arm" >"$root/bin/qemu-system-arm"
        chmod +x "$root/bin/qemu-system-arm"
    fi
    PATH=$root/bin:$PATH
}

# Sets `compiler` to the target's C compiler, and the array `emulator` to what runs its programs.
use_target() {
    local target=$1 variable=CARGO_TARGET_${1^^}
    variable=${variable//-/_}
    [[ -d $(rustc --print target-libdir --target "$target") ]] || rustup target add "$target"
    case $target in
        aarch64-unknown-linux-gnu)
            need_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
            compiler=aarch64-linux-gnu-gcc emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
            ;;
        armv7-unknown-linux-gnueabihf)
            need_packages qemu-user gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
            compiler=arm-linux-gnueabihf-gcc emulator=(qemu-arm -L /usr/arm-linux-gnueabihf)
            ;;
        # Naming even the usual linker would make cargo rebuild everything.
        x86_64-unknown-linux-gnu) compiler=cc emulator=(env) && return ;;
        thumbv7em-none-eabihf) need_qemu_system && return ;;
        *) echo "no toolchain is known for $target" >&2 && return 1 ;;
    esac
    export "${variable}_LINKER=$compiler" "${variable}_RUNNER=${emulator[*]}"
}
