#!/bin/sh
# CMake's git. It clones and fetches through a mirror in this directory, which it first brings up to
# date if it can. The clone keeps its real origin, and git still resolves what the project pins.

verb='' url='' depth='' previous=''
for word; do
    case $previous in --depth) depth=$word ;; esac
    case $verb:$word in
    :clone | :fetch) verb=$word ;;
    ?*:--depth=*) depth=${word#*=} ;;
    ?*:-*) ;;
    ?*:*://* | ?*:*@*:*) url=$word ;;
    esac
    previous=$word
done

if [ "$verb" = fetch ] && [ -z "$url" ]; then
    url=$(git config remote.origin.url)
fi
if [ -z "$url" ] || ! command -v flock >/dev/null; then
    exec git "$@"
fi

# A project asks for little history where the whole is large, so that has a mirror of its own.
mirror=${0%/*}/$(printf '%s %s' "$url" "$depth" | sha256sum | cut -c-32).git

update_mirror() {
    flock 9
    if [ -d "$mirror" ]; then
        git --git-dir="$mirror" -c gc.auto=0 fetch --quiet --prune ${depth:+"--depth=$depth"} \
            -- "$url" '+refs/heads/*:refs/heads/*' '+refs/tags/*:refs/tags/*' ||
            echo "cirepro: using what was fetched before" >&2
    else
        rm -rf "$mirror.part"
        git clone --quiet --bare --no-single-branch ${depth:+"--depth=$depth"} \
            -- "$url" "$mirror.part" && mv "$mirror.part" "$mirror"
    fi
}

# Only a clone starts a mirror: a bare fetch may want one commit of a huge repository.
if [ "$verb" = clone ] || [ -d "$mirror" ]; then
    (update_mirror) 9>"$mirror.lock" && git -c "url.file://$mirror.insteadOf=$url" "$@" && exit
fi
exec git "$@"
