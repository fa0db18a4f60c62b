// A WordPress-like site on Debian's nginx and PHP-FPM, to which docs/gate-on-a-php-site.md is applied with the page's
// own commands. The machine's /etc, /usr/local and /var are folders under `root`.
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { scratchFolder } from "./cleanup.ts";
import { addressListJson, BROWSER, GOOGLE_LIST, serveDns } from "./dns.ts";
import { need } from "./needs.ts";
import { CLI, eventually, launchServer, ROOT, run } from "./processes.ts";
import { findPhpFpm, findProgram } from "./programs.mjs";
import { freePort, rawRequest, serve } from "./servers.ts";
import { serveSystemctl } from "./systemctl.ts";
import { expectOutput, readTutorial } from "./tutorial.ts";
import { loadLua, nginxTempPaths } from "./web-servers.ts";

/** The address from which "Cloudflare" connects. Any other on loopback is a direct visitor's. */
export const EDGE_ADDRESS = "127.0.1.1";
/** The server's own public address, as the recipe's policy has it. */
export const SERVER_ADDRESS = "192.0.2.10";
export const GOOGLE_ADDRESS = "66.249.66.1";

const SCRIPT = `<?php echo json_encode(["script" => $_SERVER["SCRIPT_NAME"], "address" => $_SERVER["REMOTE_ADDR"],
  "conclusion" => $_SERVER["HTTP_BOTSEAL_CONCLUSION"] ?? null, "bytes" => strlen(file_get_contents("php://input"))]);`;
const SCRIPTS = "index wp-login wp-cron xmlrpc not-found wp-admin/index wp-admin/admin-ajax staff/index";

const siteConfiguration = (port, php) => `server {
  listen 127.0.0.1:${port};
  server_name shop.example;
  include /etc/nginx/snippets/own-rules.conf;
  root /var/www/shop;
  index index.php;
  error_page 404 /not-found.php;
  rewrite ^/sitemap\\.xml$ /index.php?sitemap=1 last;

  location / { try_files $uri $uri/ /index.php?$args; }
  location ~ \\.php$ { ${php} }
  location ~* \\.(css|js|png|jpg)$ { expires 30d; }
  location = /sale { return 301 /shop/; }
  location ^~ /paid/ { internal; }
  location ^~ /staff/ {
    satisfy any;
    allow 198.51.100.20;
    deny all;
    auth_basic Staff;
    auth_basic_user_file /etc/nginx/htpasswd;
    location ~ \\.php$ { ${php} }
  }
}
`;

/**
 * Needs the tags build, curl, nginx, nginx-lua and php-fpm. `gateOptions` are added to the gate's own.
 * With `recipe: false` the site starts without Botseal, and `follow` applies a section of the page.
 */
export async function startPhpSite({ recipe = true, gateOptions = "" } = {}) {
  for (const tag of ["curl", "php-fpm"]) need(tag);
  const root = scratchFolder();
  chmodSync(root, 0o755);
  const [port, gatePort, dns] = [await freePort(), await freePort(), await serveDns()];
  const lists = { "/ips-v4": "173.245.48.0/20\n127.0.1.0/24", "/ips-v6": "2400:cb00::/32\n2606:4700::/32" };
  const cloudflare = await serve(({ url }, response) => response.end(lists[url]));
  const { username } = userInfo();
  const group = (await run("id", ["-gn"])).stdout.trim();
  const offline = `--offline --dns ${dns.address} --pin ${GOOGLE_LIST}=${root}/google.json`;

  const localize = (text) =>
    text
      .replace(/(?<![\w/])\/(etc|usr\/local|var|run)\//g, `${root}$&`)
      .replaceAll("https://www.cloudflare.com", cloudflare.origin)
      .replaceAll("127.0.0.1:8421", `127.0.0.1:${gatePort}`)
      .replace("su botseal botseal", `su ${username} ${group}`)
      .replace('GATE_OPTIONS="', `$&--port ${gatePort} ${offline} ${gateOptions} `)
      .replace("botseal logs", `$& ${offline}`);
  const read = (path) => readFileSync(root + path, "utf8");
  function write(path, text, mode = 0o644) {
    mkdirSync(dirname(root + path), { recursive: true });
    writeFileSync(root + path, text, { mode });
  }

  for (const folder of "etc/logrotate.d etc/systemd/system usr/local/sbin var/log/nginx run".split(" "))
    mkdirSync(join(root, folder), { recursive: true });
  for (const folder of ["gate", "php-site"])
    for (const name of readdirSync(join(ROOT, "examples", folder))) {
      const path = `examples/${folder}/${name}`;
      write(`/usr/local/lib/node_modules/botseal/${path}`, localize(readFileSync(ROOT + path, "utf8")));
    }
  write("/google.json", JSON.stringify(addressListJson("66.249.66.0/27")));
  write("/usr/local/bin/botseal", `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, 0o755);
  const nginxCommand = `${findProgram("nginx")} -e stderr -c ${root}/etc/nginx/nginx.conf`;
  write("/usr/local/bin/nginx", `#!/bin/sh\nexec ${nginxCommand} "$@"\n`, 0o755);

  for (const name of SCRIPTS.split(" ")) write(`/var/www/shop/${name}.php`, SCRIPT);
  for (const name of ["robots.txt", "wp-content/style.css", "wp-content/logo.png", "paid/book.txt"])
    write(`/var/www/shop/${name}`, "# static\n");
  const phpPort = await freePort();
  const pool = `listen = 127.0.0.1:${phpPort}\npm = static\npm.max_children = 2`;
  write("/etc/php-fpm.conf", `[global]\nerror_log = ${root}/var/log/php.log\n[www]\n${pool}\n`);
  await launchServer(phpPort, findPhpFpm(), ["-nFR", "-y", `${root}/etc/php-fpm.conf`]);

  for (const name of ["mime.types", "fastcgi.conf", "snippets/fastcgi-php.conf"])
    cpSync(`/etc/nginx/${name}`, `${root}/etc/nginx/${name}`);
  const stock = readFileSync("/etc/nginx/nginx.conf", "utf8")
    .replace(/^user .*/m, process.getuid() === 0 ? "user root;" : "")
    .replace("sites-enabled", "sites-available");
  write("/etc/nginx/nginx.conf", `${loadLua()}daemon off;\n${localize(stock)}`);
  write("/etc/nginx/conf.d/temp.conf", nginxTempPaths(`${root}/run`));
  write("/etc/nginx/htpasswd", "owner:{PLAIN}open sesame\n");
  write("/etc/nginx/snippets/own-rules.conf", "");
  const php = `include snippets/fastcgi-php.conf; fastcgi_pass 127.0.0.1:${phpPort};`;
  write("/etc/nginx/sites-available/shop", localize(siteConfiguration(port, php)));
  const nginx = await launchServer(port, `${root}/usr/local/bin/nginx`, []);

  /** Returns once the old workers have gone, since until then they may answer. */
  async function reloadNginx() {
    const { pid } = nginx.child;
    const workers = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8");
    nginx.child.kill("SIGHUP");
    await eventually(() => {
      if (workers.match(/\d+/g)?.some((worker) => existsSync(`/proc/${worker}`)))
        throw new Error(read("/var/log/nginx/error.log"));
    });
  }

  const systemd = await serveSystemctl({
    root,
    reloadNginx,
    isReady: ({ stderr }) => stderr.includes("is listening"),
  });
  write("/usr/local/bin/systemctl", systemd.script, 0o755);
  const origin = `http://127.0.0.1:${port}`;
  const cwd = `${root}/usr/local/lib/node_modules/botseal/examples`;
  const shell = (text) =>
    run("bash", ["-ec", `exec 2>&1\n${localize(text)}`], {
      cwd,
      env: { PATH: `${root}/usr/local/bin:${process.env.PATH}` },
    });

  /** Runs the commands under these headings of the page, and checks what they print. */
  async function follow(...headings) {
    const fromElsewhere = `-H 'Host: shop.example' -H 'CF-Connecting-IP: 203.0.113.9' --interface ${EDGE_ADDRESS} ${origin}`;
    for (const block of readTutorial("docs/gate-on-a-php-site.md", {
      "https://shop.example": fromElsewhere,
    })) {
      if (!headings.includes(block.heading) || block.tags.includes("not-tested")) continue;
      const { status, stdout } = await shell(block.text);
      if (status !== 0) throw new Error(`${block.text}failed:\n${stdout}`);
      if (block.output) expectOutput(stdout, block.output);
    }
  }
  if (recipe) await follow("Install", "Real addresses", "Start the gate", "Put it on every route");

  /** One request through "Cloudflare", from the visitor at `from`. */
  const visit = (path, { from = "203.0.113.9", userAgent = BROWSER, headers, ...options } = {}) =>
    rawRequest(origin, {
      path,
      localAddress: EDGE_ADDRESS,
      headers: {
        host: "shop.example",
        "user-agent": userAgent,
        "cf-connecting-ip": from,
        "x-forwarded-for": from,
        ...headers,
      },
      ...options,
    });

  /** Writes the policy and reloads, as the page says. It throws if the gate refuses the policy. */
  async function setPolicy(policy) {
    const gate = systemd.services["botseal-gate"];
    const before = gate.stderr.length;
    write("/etc/botseal/policy.json", typeof policy === "string" ? policy : JSON.stringify(policy));
    const { status, stdout } = await shell("systemctl reload botseal-gate");
    if (status !== 0) throw new Error(stdout);
    await eventually(() => {
      if (!gate.stderr.includes("enforces it", before)) throw new Error(gate.stderr);
    });
  }

  const { services } = systemd;
  return {
    root,
    origin,
    read,
    write,
    shell,
    follow,
    visit,
    setPolicy,
    reloadNginx,
    services,
    cloudflare,
    lists,
  };
}
