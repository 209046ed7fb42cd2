# shellcheck shell=bash disable=SC2154

# The sources appear only when they are whole. A later run keeps what was edited in them.
fetch_sources() (
    [ -d "$repository" ] && repository=$(cd -- "$repository" && pwd)
    rm -rf "$src.part" && git init --quiet "$src.part" && cd "$src.part" || exit
    git config remote.origin.url "$repository"
    git fetch --no-tags --depth=1 origin "$commit" && git checkout --quiet "$commit" || exit
    # The build may not need a submodule that cannot be had.
    git submodule --quiet update --init --recursive --depth=1
    [ ! -f "$bundle/change.patch" ] || git apply --whitespace=nowarn "$bundle/change.patch" || exit
    mv "$src.part" "$src"
)

prepare() {
    if [ -n "${BUILD:-}" ]; then
        build=$(cd -- "$BUILD" 2>/dev/null && pwd) || inconclusive "'$BUILD' is not a directory"
        src=$(realpath -m -- "${SRC:-$build/../src}")
    else
        require git cmake ninja
        src=$PWD/$tree/src build=$PWD/$tree/build
        echo "building in $PWD/$tree" >&2
        [ -d "$src" ] || fetch_sources >&2 || inconclusive "the sources could not be fetched"
        (cd "$tree" && configure_and_build) >&2 || inconclusive "the build broke first"
    fi
    set_variables
    choose_device
    [ -z "${DEVICE:-}" ] || export ONEAPI_DEVICE_SELECTOR=$DEVICE
}

