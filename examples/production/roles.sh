#!/bin/sh
# Prints the SQL that makes the two roles and an empty database, for psql. Whatever exists already is kept.
set -eu
bot=$(sed -n 's/^BOT_DATABASE_PASSWORD=//p' .env)
site=$(sed -n 's/^SITE_DATABASE_PASSWORD=//p' .env)
cat <<END
\set ON_ERROR_STOP on
select 'create role ' || name from unnest(array['botseal', 'botseal_site']) as name
  where to_regrole(name) is null \gexec
alter role botseal login password '${bot:?is not in .env}';
-- The limit keeps connections free for the proxies, whatever happens to the site.
alter role botseal_site login connection limit 20 password '${site:?is not in .env}';
select 'create database botseal owner botseal encoding utf8 template template0'
  where not exists (select from pg_database where datname = 'botseal') \gexec
revoke all on database botseal from public;
grant connect on database botseal to botseal_site;
END
