// Stand-ins for Docker Compose and systemd. Each reads the files that it is given, and starts their commands as plain
// processes with only the variables that those files set. Neither imitates networks or sandboxes.
import { existsSync, readFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import { parseEnv } from "node:util";
import { expect } from "vitest";
import { scratchFolder } from "./cleanup.ts";
import { eventually, launch, run } from "./processes.ts";
import { findProgram, findPython } from "./programs.mjs";
import { startPostgres } from "./postgres.ts";

const START_MS = 120_000;
const YAML_TO_JSON = "import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin)))";

/** Variables that take the place of this process's own, but for what finds programs and trusts the test's sites. */
function only(variables) {
  const { PATH, NODE_EXTRA_CA_CERTS, ...others } = process.env;
  const removed = Object.fromEntries(Object.keys(others).map((name) => [name, undefined]));
  return { ...removed, PATH, NODE_EXTRA_CA_CERTS, ...variables };
}

export async function succeeds(program, args, options) {
  const result = await run(program, args, options);
  expect(result.status, `${args.join(" ")}\n${result.stdout}${result.stderr}`).toBe(0);
  return result;
}

/** `adapt` may change a service's words and variables, so that it crawls loopback. */
function createServices(adapt) {
  const [running, all] = [new Map(), []];
  return {
    running,
    log: () => all.map(({ stdout, stderr }) => stdout + stderr).join(""),
    stop: ([names]) => Promise.all(names.split(" ").map((name) => running.get(name).stop())),
    async restart(name, words, { cwd, env }) {
      await running.get(name)?.stop();
      const [program, ...args] = adapt(words, env);
      all.push(launch(findProgram(program) ?? program, args, { cwd, env: only(env) }));
      running.set(name, Object.assign(all.at(-1), { env }));
    },
  };
}

const psql = (postgres, input) =>
  succeeds(postgres.program("psql"), ["--no-psqlrc", postgres.urlOf("postgres")], { input });

/** Its `commands` are patterns for the lines that it understands, each with what to do. */
export function standInForCompose(folder, adapt) {
  const [services, image] = [createServices(adapt), join(scratchFolder(), "site")];
  const manager = { services, readConfig };

  /** Compose checks the file. What it prints differs between its versions, so the file itself is read. */
  async function readConfig(env) {
    const args = ["--profile", "example", "config", "--quiet"];
    expect((await succeeds(findProgram("docker-compose"), args, { cwd: folder, env })).stderr).toBe("");
    const read = (name) => readFileSync(join(folder, name), "utf8");
    const variables = { ...parseEnv(read(".env")), ...env };
    const { stdout } = await succeeds(findPython("yaml"), ["-c", YAML_TO_JSON], {
      input: read("compose.yaml"),
    });
    return JSON.parse(stdout.replace(/\$\{(\w+)(?::-)?\}/g, (_, name) => variables[name] ?? ""));
  }

  /** What a container's paths and host names are here. A name resolves only on a network that the two share. */
  function translator(config, { volumes = [], networks }) {
    const mounts = new Map([["/site", image]]);
    for (const [source, target] of volumes.map((volume) => volume.split(":"))) {
      mounts.set(target, join(folder, source));
      if (target.startsWith("/bot/")) mounts.set("/bot", folder);
    }
    const paths = new RegExp(`^(${[...mounts.keys()].sort().reverse().join("|")})(?=/|$)`);
    const peers = Object.entries(config.services).flatMap(([name, other]) =>
      other.networks.some((network) => networks.includes(network)) ? name : [],
    );
    const hosts = new RegExp(`(?<=^|@)(${["0.0.0.0", ...peers].join("|")})(?=:\\d|$)(?<!^proxy$)`, "g");
    return (text) => text.replace(paths, (path) => mounts.get(path)).replace(hosts, "127.0.0.1");
  }

  /** The last stage of the Dockerfile. */
  function imageDefaults() {
    const file = readFileSync(join(folder, "Dockerfile"), "utf8");
    const value = (name) => new RegExp(`^${name} (.*)`, "m").exec(file)[1];
    return {
      command: JSON.parse(value("CMD")).join(" "),
      working_dir: value("WORKDIR"),
      environment: parseEnv(value("ENV").replaceAll(" ", "\n")),
      healthcheck: { test: ["CMD", ...JSON.parse(value("HEALTHCHECK CMD"))] },
    };
  }

  async function build() {
    await succeeds("npm", ["run", "build", "--", "--standalone"], { cwd: folder });
    await cp(join(folder, ".next/standalone"), image, { recursive: true, dereference: true });
  }

  function settingsOf(config, name) {
    const defaults = config.services[name].build ? imageDefaults() : {};
    const service = { working_dir: "/", ...defaults, ...config.services[name] };
    const translate = translator(config, service);
    const variables = Object.entries({ ...defaults.environment, ...service.environment });
    const env = Object.fromEntries(variables.map(([key, value]) => [key, translate(value)]));
    const words = (service.entrypoint ?? service.command).split(" ").map(translate);
    return { service, words, cwd: translate(service.working_dir), env };
  }

  async function up(config, name) {
    if (name === "postgres") {
      const port = Number(/:(\d+):/.exec(JSON.stringify(config.services.postgres.ports))[1]);
      manager.postgres ??= await startPostgres({ port, checksPasswords: true });
      return;
    }
    if (!existsSync(image)) await build();
    const { service, words, cwd, env } = settingsOf(config, name);
    await services.restart(name, words, { cwd, env });
    const [, program, ...args] = service.healthcheck?.test ?? [];
    const { child } = services.running.get(name);
    if (program)
      await eventually(() => child.exitCode ?? succeeds(program, args, { env: only(env) }), START_MS);
    expect(child.exitCode, services.log()).toBe(null);
  }

  manager.commands = [
    [/^docker compose build$/, build],
    [/^docker compose stop (.*)/, services.stop],
    [/^docker compose exec -T postgres psql -U postgres$/, (_, input) => psql(manager.postgres, input)],
    [
      /^docker compose up -d --wait(?: --force-recreate)?(?: (\S+))?$/,
      async ([name]) => {
        const config = await readConfig();
        const all = Object.keys(config.services).filter((each) => !config.services[each].profiles);
        for (const each of name ? [name] : all) await up(config, each);
      },
    ],
    [
      /^CALLER=(\S+) docker compose run --rm (\S+) (\S+)$/,
      async ([CALLER, name, url]) => {
        const { words, env } = settingsOf(await readConfig({ CALLER }), name);
        return succeeds(words[0], [...words.slice(1), url], { env: only(env) });
      },
    ],
  ];
  return manager;
}

export function standInForSystemd(folder, adapt, postgres) {
  const [services, units] = [createServices(adapt), scratchFolder()];

  async function restart(name) {
    const [, template, instance = ""] = /^([^@]+@?)(.+)?$/.exec(name);
    const text = readFileSync(join(units, `${template}.service`), "utf8").replaceAll("%i", instance);
    const value = (key) => new RegExp(`^${key}=(.*)`, "m").exec(text)?.[1];
    const wordsOf = (key) => value(key)?.replace("/usr/bin/env ", "").split(" ");
    const env = {
      ...parseEnv(wordsOf("Environment")?.join("\n") ?? ""),
      ...parseEnv(value("EnvironmentFile") ? readFileSync(value("EnvironmentFile"), "utf8") : ""),
    };
    const [program, ...args] = wordsOf("ExecStart");
    await services.restart(name, [basename(program), ...args], {
      cwd: value("WorkingDirectory") ?? "/",
      env,
    });
    const [check, ...checkArgs] = wordsOf("ExecStartPost") ?? [];
    if (check) await succeeds(check, checkArgs, { env: only(env) });
  }

  const commands = [
    [/^sudo systemctl stop (.*)/, services.stop],
    [/^sudo -u postgres psql$/, (_, input) => psql(postgres, input)],
    [
      /^sudo cp (\S+) \/etc\/systemd\/system\/$/,
      ([files]) => succeeds("sh", ["-c", `cp ${files} ${units}`], { cwd: folder }),
    ],
    [
      /^sudo systemctl (?:enable --now|restart) (.*)/,
      ([names]) => Promise.all(names.split(" ").map(restart)),
    ],
  ];
  return { services, postgres, commands };
}
