#!/bin/sh
# Start nginx with this container's own name server, whose address differs from engine to engine.
set -eu
# Only the first one is taken, because any others are the host's and do not know the replicas.
server=$(awk '$1 == "nameserver" { print ($2 ~ /:/ ? "[" $2 "]" : $2); exit }' /etc/resolv.conf)
sed "s/^resolver [^ ]*/resolver ${server:?/etc/resolv.conf has no name server}/" \
    /gateway/nginx.conf >/etc/nginx/conf.d/default.conf
exec nginx -g 'daemon off;'
