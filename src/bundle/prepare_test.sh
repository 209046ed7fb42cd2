# shellcheck shell=bash disable=SC2154

# The steps work on a copy, so that they leave the bundle as it is.
prepare() {
    export LD_LIBRARY_PATH=$toolchain/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    PATH=$toolchain/bin:$PATH
    require "${tools[@]}"
    src=$work/src
    cp -R -- "$bundle/src" "$src" || inconclusive "the bundle's src is missing"
    set_variables
    choose_device
    [ -n "$device" ] || return 0
    ONEAPI_DEVICE_SELECTOR=$device sycl-ls 2>/dev/null | grep '^\[' >&2 ||
        inconclusive "sycl-ls lists no $device device"
}

