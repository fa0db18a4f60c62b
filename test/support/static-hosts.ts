import { Miniflare } from "miniflare";
import { addCleanup } from "./cleanup.ts";
import { startNginx, startWebServer } from "./web-servers.ts";

/** Serves an export on `port`, with everything compressed that the host can compress. */
export async function serveExport(host, { out, port, configuration }) {
  if (host === "nginx") {
    return startNginx(
      (own) => `include /etc/nginx/mime.types; gzip on; gzip_types *; gzip_min_length 1; expires 30d;
        server {
          listen 127.0.0.1:${own.port}; listen 127.0.0.1:${port}; root ${out};
          location / { return 418; }
          location ~ \\.svg$ { expires max; }
          ${configuration}
        }`,
    );
  }
  if (host === "caddy") {
    return startWebServer(
      "caddy",
      (own) => `{\nadmin off\n}\nhttp://:${own.port}, http://:${port} {
        bind 127.0.0.1
        root * ${out}
        encode gzip {
          minimum_length 1
          match {
            header Content-Type *
          }
        }
        respond 418
        ${configuration}
      }\n`,
    );
  }
  const miniflare = new Miniflare({
    host: "127.0.0.1",
    port,
    cf: false,
    modules: true,
    script: "export default {};",
    assets: { directory: out },
  });
  let stopped;
  const stop = () => (stopped ??= miniflare.dispose());
  addCleanup(stop);
  await miniflare.ready;
  return { stop };
}

/** Follows every link, picture and anchor from `start` that stays at `origin`. `seen` holds the paths. */
export async function deadLinks(start, origin, fetchUrl = fetch) {
  const pages = new Map();
  const dead = [];
  const queue = new Set([start]);
  for (const link of queue) {
    const [address, anchor] = link.split("#");
    if (!pages.has(address)) {
      const response = await fetchUrl(address);
      const text = await response.text();
      pages.set(address, response.ok ? text : undefined);
      const prose = text.replace(/<(script|pre)[^]*?<\/\1>|```[^]*?```/g, "");
      for (const [, ...found] of prose.matchAll(
        /(?:href|src)="(.*?)"|\]\((.*?)\)|"(?:\w+_uri|client_id)": "(.*?)"/g,
      )) {
        const url = new URL(found.find(Boolean), response.url);
        if (url.origin === origin) queue.add(url.href);
      }
    }
    const text = pages.get(address);
    if (text === undefined || (anchor && !text.includes(`id="${decodeURIComponent(anchor)}"`)))
      dead.push(link);
  }
  return { dead, seen: [...pages.keys()].map((address) => new URL(address).pathname) };
}
