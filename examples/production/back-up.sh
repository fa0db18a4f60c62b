#!/bin/sh
# Exports the database to botseal-exports/, in the site's folder. It prints nothing unless it fails.
set -eu
cd "$(dirname "$0")/.."
# cron leaves this folder out, and Node may be in it.
PATH=$PATH:/usr/local/bin
umask 077
mkdir -p botseal-exports
name=$(date -u +%Y-%m-%dT%H%M%S).jsonl
draft=botseal-exports/$name.draft
trap 'rm -f "$draft" "$draft.gz"' EXIT

npx botseal database export --record > "$draft"
gzip "$draft"
mv "$draft.gz" "botseal-exports/$name.gz"
ln -sf "$name.gz" botseal-exports/latest.jsonl.gz
# An export holds the record, which must not be kept for ever. This runs only once a new one is whole.
find botseal-exports -type f -name '????-??-??T*.jsonl.gz' -mtime +7 -delete
