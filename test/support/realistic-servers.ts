// Debian's stock nginx, Apache and Caddy, configured like a real shop's. After a configuration is added to
// one, `probeBehaviour(server)` must still equal `BASELINE_BEHAVIOUR`, which shows that the addition broke
// nothing.
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { eventually } from "./processes.ts";
import { rawRequest, serve } from "./servers.ts";
import { nginxTempPaths, startWebServer } from "./web-servers.ts";

const PASSWORD = "open sesame";
export const BCRYPT_OF_PASSWORD = "$2b$04$q8envAVhborYg3foXyhxg.ApaVU8dTLTaYt1ryhMQMoq6eIbGYa4u";
export const WITH_PASSWORD = { authorization: `Basic ${btoa(`owner:${PASSWORD}`)}` };
/** A loopback address on the allow-list. Requests come from 127.0.0.1 otherwise. */
export const OFFICE_ADDRESS = "127.0.0.2";

const MEGABYTE = 1024 * 1024;
const FILES = {
  "www/static/a.txt": "static",
  "www/admin/index.html": "admin",
  "www/errors/down.html": "back soon",
  htpasswd: `owner:{SHA}${createHash("sha1").update(PASSWORD).digest("base64")}\n`,
};

/** `app` is behind `/`, and `api` behind `/v2/`. Any path with "crash" in it loses its connection. */
async function start(program, configure) {
  const backend = (name) =>
    serve((request, response) => (request.url.includes("crash") ? response.destroy() : response.end(name)));
  const [app, api] = [await backend("app"), await backend("api")];
  const server = await startWebServer(program, ({ folder, port }) => {
    for (const [path, content] of Object.entries(FILES)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    return configure({ folder, port, app, api })
      .replaceAll(/\/var\/log\/(nginx|apache2|caddy)/g, folder)
      .replaceAll("127.0.0.1:8080", app.host);
  });
  return { ...server, app, api };
}

// Each option below is text to add at that place. In it, 127.0.0.1:8080 stands for the application, and the
// server's folder under /var/log for `server.folder`. `application` replaces the lines that proxy `/`, and
// `location` goes first in each of the other locations.

export function startRealisticNginx({
  http = "",
  server = "",
  location = "",
  application = "location / { proxy_pass http://127.0.0.1:8080; }",
} = {}) {
  return start("nginx", ({ folder, port, api }) => {
    const own = `
      ${nginxTempPaths(folder)}
      add_header Strict-Transport-Security max-age=31536000 always;
      add_header X-Frame-Options DENY always;
      proxy_set_header Host $host;
      proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
      proxy_set_header X-Forwarded-Proto $scheme;
      proxy_intercept_errors on;
      limit_req_zone $binary_remote_addr zone=site:1m rate=1000r/s;
      limit_req zone=site burst=1000 nodelay;
      ${http}
      server {
        ${application}
        ${server}
        listen 127.0.0.1:${port};
        root ${folder}/www;
        client_max_body_size 50m;
        error_page 502 /errors/down.html;
        location /errors/ { ${location} internal; }
        location /static/ { ${location} }
        location /secret/ { ${location} deny all; }
        location = /health { ${location} return 200 healthy; }
        location /v2/ { ${location} proxy_pass http://${api.host}; proxy_set_header Host $http_host; }
        location /admin/ {
          ${location}
          satisfy any;
          allow ${OFFICE_ADDRESS};
          deny all;
          auth_basic Staff;
          auth_basic_user_file ${folder}/htpasswd;
        }
      }`;
    const stock = readFileSync("/etc/nginx/nginx.conf", "utf8")
      .replace(/^(user|pid|include \/etc\/nginx\/modules-enabled)\b.*/gm, "")
      .replace("include /etc/nginx/conf.d/*.conf;", "")
      .replace("include /etc/nginx/sites-enabled/*;", () => own);
    return `daemon off; master_process off; pid nginx.pid;\n${stock}`;
  });
}

/** With `ownLog: false` the VirtualHost has no CustomLog, and Debian writes other_vhosts_access.log for it. */
export function startRealisticApache({ main = "", virtualHost = "", ownLog = true } = {}) {
  return start("apache2", ({ folder, port, api }) => {
    const variables = { RUN_DIR: folder, LOG_DIR: folder, PID_FILE: `${folder}/pid` };
    const modules = ["headers", "proxy", "proxy_http", "rewrite"];
    const own = `
      ${modules.map((name) => `Include /etc/apache2/mods-available/${name}.load`).join("\n")}
      ServerName localhost
      Header always set Strict-Transport-Security max-age=31536000
      Header always set X-Frame-Options DENY
      ${main}
      <VirtualHost *:${port}>
        ${virtualHost}
        DocumentRoot ${folder}/www
        ${ownLog ? `CustomLog ${folder}/access.log combined` : ""}
        AllowEncodedSlashes NoDecode
        LimitRequestBody ${50 * MEGABYTE}
        ErrorDocument 502 /errors/down.html
        ProxyPassMatch ^/(static|admin|errors)/ !
        ProxyPass /health !
        ProxyPass /v2/ http://${api.host}/v2/
        ProxyPass / http://127.0.0.1:8080/ nocanon
        ProxyPreserveHost On
        Redirect 200 /health
        <Location /health>
          ErrorDocument 200 healthy
        </Location>
        <Directory ${folder}/www>
          Require all granted
        </Directory>
        <Location /secret/>
          Require all denied
        </Location>
        <Location /admin/>
          AuthType Basic
          AuthName Staff
          AuthUserFile ${folder}/htpasswd
          Require ip ${OFFICE_ADDRESS}
          Require valid-user
        </Location>
      </VirtualHost>`;
    const stock = readFileSync("/etc/apache2/apache2.conf", "utf8")
      .replace("Include ports.conf", `Listen 127.0.0.1:${port}`)
      .replace("IncludeOptional sites-enabled/*.conf", () => own)
      .replaceAll("IncludeOptional ", "IncludeOptional /etc/apache2/");
    return [
      ...Object.entries(variables).map(([name, value]) => `Define APACHE_${name} ${value}`),
      "Define APACHE_RUN_USER www-data",
      "Define APACHE_RUN_GROUP www-data",
      stock,
    ].join("\n");
  });
}

export function startRealisticCaddy({
  globalOptions = "",
  top = "",
  site = "",
  application = "reverse_proxy 127.0.0.1:8080",
  log = "log {\noutput file /var/log/caddy/access.log\n}",
} = {}) {
  return start(
    "caddy",
    ({ folder, port, api }) => `{
        admin off
        ${globalOptions}
      }
      ${top}
      http://127.0.0.1:${port} {
        ${application}
        ${site}
        ${log}
        bind 127.0.0.1
        root * ${folder}/www
        encode gzip
        header {
          Strict-Transport-Security max-age=31536000
          X-Frame-Options DENY
          -Server
        }
        request_body {
          max_size 50MiB
        }
        respond /secret/* 403
        respond /health healthy
        reverse_proxy /v2/* ${api.host}
        handle /static/* {
          file_server
        }
        handle /admin/* {
          @outside not remote_ip ${OFFICE_ADDRESS}
          basicauth @outside {
            owner ${BCRYPT_OF_PASSWORD}
          }
          file_server
        }
        handle_errors {
          @down expression {err.status_code} == 502
          handle @down {
            rewrite * /errors/down.html
            file_server
          }
        }
      }`,
  );
}

export const BASELINE_BEHAVIOUR = {
  page: "200 app",
  secondBackend: "200 api",
  file: "200 static",
  health: "200 healthy",
  secret: 403,
  admin: { stranger: 401, withPassword: "200 admin", fromOffice: "200 admin" },
  upload: { answer: "200 app", received: 2 * MEGABYTE },
  errorPage: { answer: "502 back soon", attempts: 1 },
  headers: ["max-age=31536000", "DENY"],
  applicationKnows: { host: "127.0.0.1", address: "127.0.0.1" },
  logged: true,
};

export async function probeBehaviour({ origin, folder, app }, { log = "access.log" } = {}) {
  const status = async (path) => (await rawRequest(origin + path)).status;
  const answer = async (path, options) => {
    const response = await rawRequest(origin + path, options);
    return `${response.status} ${response.body}`;
  };
  const marker = randomUUID();
  const arrivals = (path) => app.requests.filter(({ url }) => url === `/${path}?${marker}`);
  const page = await rawRequest(`${origin}/page?${marker}`, { headers: { "x-forwarded-for": "192.0.2.1" } });
  const forwardedHeaders = arrivals("page")[0]?.headers ?? {};
  const isLogged = () => {
    if (!readFileSync(join(folder, log), "utf8").includes(marker)) throw new Error("not logged");
    return true;
  };
  return {
    page: `${page.status} ${page.body}`,
    secondBackend: await answer("/v2/a"),
    file: await answer("/static/a.txt"),
    health: await answer("/health"),
    secret: await status("/secret/a"),
    admin: {
      stranger: await status("/admin/"),
      withPassword: await answer("/admin/", { headers: WITH_PASSWORD }),
      fromOffice: await answer("/admin/", { localAddress: OFFICE_ADDRESS }),
    },
    upload: {
      answer: await answer(`/upload?${marker}`, { method: "POST", body: Buffer.alloc(2 * MEGABYTE) }),
      received: arrivals("upload")[0]?.body.length,
    },
    errorPage: {
      answer: await answer(`/crash?${marker}`, { method: "POST" }),
      attempts: arrivals("crash").length,
    },
    headers: [page.headers["strict-transport-security"], page.headers["x-frame-options"]],
    applicationKnows: {
      host: forwardedHeaders.host?.split(":")[0],
      address: forwardedHeaders["x-forwarded-for"]?.split(", ").at(-1),
    },
    logged: log && (await eventually(isLogged).catch(() => false)),
  };
}
