#!/bin/sh
# The one step of making the test image that needs root.
# Usage: root-filesystem.sh ARCHIVE NODE SUITE [MIRROR]
set -eu
archive=$1 node=$2 suite=$3
shift 3
PATH=$PATH:/usr/sbin:/sbin
umask 022

# Not /tmp, which often forbids devices and programs.
work=$(mktemp -d /var/tmp/factory-image.XXXXXX)
root=$work/root
trap 'rm -rf --one-file-system "$work"' EXIT
trap 'exit 130' INT TERM

# debootstrap does not read apt's proxy setting by itself.
if command -v apt-config >/dev/null; then
  eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"
  export http_proxy https_proxy
fi
# PostgreSQL's package would make a cluster, and might start it.
mkdir -p "$root/etc/postgresql-common/createcluster.d"
echo 'create_main_cluster = false' >"$root/etc/postgresql-common/createcluster.d/none.conf"
packages=git,curl,ca-certificates,postgresql,redis-server,bubblewrap,tini
if ! debootstrap --variant=minbase --include=$packages "$suite" "$root" "$@" >"$work/log" 2>&1; then
  tail -n 20 "$work/log" >&2
  exit 1
fi
rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/* "$root"/usr/share/doc/*
# The mirror's address may hold a password.
rm -f "$root/etc/apt/sources.list"

install -m 755 "$node" "$root/usr/local/bin/node"
for library in $(ldd "$node" | grep -o '/[^ ]*'); do
  [ -e "$root$library" ] || install -D "$library" "$root$library"
done
npm=$(dirname "$node")/../lib/node_modules/npm
if [ -d "$npm" ]; then
  mkdir -p "$root/usr/local/lib/node_modules"
  cp -RL "$npm" "$root/usr/local/lib/node_modules/npm"
  ln -s ../lib/node_modules/npm/bin/npm-cli.js "$root/usr/local/bin/npm"
  ln -s ../lib/node_modules/npm/bin/npx-cli.js "$root/usr/local/bin/npx"
fi

tar -C "$root" -cf "$archive.part" .
mv "$archive.part" "$archive"
