// A stand-in for systemctl, which runs the command lines of the units under `root` as the test's own user.
import { mkdirSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { eventually, launch, run } from "./processes.ts";
import { serve } from "./servers.ts";

function readUnit(root, name) {
  const text = readFileSync(`${root}/etc/systemd/system/${name}`, "utf8");
  const values = (key) => [...text.matchAll(new RegExp(`^${key}=(.*)`, "gm"))].map(([, value]) => value);
  const files = values("EnvironmentFile").map((file) => readFileSync(file, "utf8"));
  return { values, env: parseEnv([...values("Environment"), ...files].join("\n")) };
}

/** As in systemd, $NAME alone is split into words, and ${NAME} is replaced where it stands. */
function commandOf(line, env) {
  const [program, ...args] = line.match(/'[^']*'|\S+/g).flatMap((word) => {
    if (/^\$\w+$/.test(word)) return env[word.slice(1)].match(/\S+/g);
    return word.replace(/^'|'$/g, "").replace(/\$\{(\w+)\}/g, (_, name) => env[name]);
  });
  return [program, args, { env, cwd: "/" }];
}

/** `script` is the command, which asks this process to act. `services` holds those that it has started. */
export async function serveSystemctl({ root, reloadNginx, isReady }) {
  const services = {};

  async function enable(name) {
    if (services[name]) return;
    if (name.endsWith(".timer")) return void readUnit(root, name);
    const { values, env } = readUnit(root, `${name}.service`);
    for (const folder of values("LogsDirectory")) mkdirSync(`${root}/var/log/${folder}`, { recursive: true });
    const service = (services[name] = launch(...commandOf(values("ExecStart")[0], env)));
    await eventually(() => {
      if (!isReady(service) && service.child.exitCode === null) throw new Error(`${name} has not started.`);
    });
    if (!isReady(service)) throw new Error(service.stderr);
  }

  async function reload(name) {
    if (name === "nginx") return reloadNginx();
    const { values, env } = readUnit(root, `${name}.service`);
    for (const line of values("ExecReload")) {
      const { status, stderr } = await run(...commandOf(line, { ...env, MAINPID: services[name].child.pid }));
      if (status !== 0) throw new Error(stderr);
    }
  }

  const verbs = { "enable --now": enable, reload, "try-reload-or-restart": reload };
  const server = await serve(async (_, response) => {
    const [, verb, name] = /(.*) (.*)/.exec(server.requests.at(-1).body);
    try {
      await verbs[verb](name);
      response.end();
    } catch (error) {
      response.writeHead(500).end(error.message);
    }
  });
  return { services, script: `#!/bin/sh\nexec curl -s --fail-with-body --data-raw "$*" ${server.origin}\n` };
}
