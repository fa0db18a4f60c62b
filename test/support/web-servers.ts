import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./cleanup.ts";
import { need } from "./needs.ts";
import { launchServer } from "./processes.ts";
import { findProgram, NGINX_LUA_MODULES } from "./programs.mjs";
import { freePort } from "./servers.ts";

const ARGUMENTS = {
  nginx: (file, folder) => ["-p", folder, "-e", "stderr", "-c", file],
  apache2: (file, folder) => ["-X", "-d", folder, "-f", file],
  caddy: (file) => ["run", "--adapter", "caddyfile", "--config", file],
};

/** `configure` gives the whole configuration file. */
export async function startWebServer(program, configure) {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const port = await freePort();
  const file = join(folder, "server.conf");
  const text = configure({ folder, port });
  writeFileSync(file, text.includes("_by_lua_block") ? loadLua() + text : text);
  const env = { HOME: folder, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder };
  const running = await launchServer(port, findProgram(program), ARGUMENTS[program](file, folder), { env });
  return { folder, port, host: `127.0.0.1:${port}`, origin: `http://127.0.0.1:${port}`, stop: running.stop };
}

/** The lines that Debian's package adds to nginx's configuration. */
export function loadLua() {
  need("nginx-lua");
  return NGINX_LUA_MODULES.map((path) => `load_module ${path};\n`).join("");
}

export const nginxTempPaths = (folder) =>
  ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${folder};`)
    .join(" ");

/** `httpBlock` gives the inside of nginx's http block. */
export function startNginx(httpBlock) {
  const configure = (where) => `
    daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http {
      access_log access.log;
      ${nginxTempPaths(where.folder)}
      ${httpBlock(where)}
    }`;
  return startWebServer("nginx", configure);
}

export function startCaddy(siteBlock, top = "") {
  const configure = (where) =>
    `{\nadmin off\n}\n${top}\nhttp://:${where.port} {\nbind 127.0.0.1\n${siteBlock(where)}\n}\n`;
  return startWebServer("caddy", configure);
}
