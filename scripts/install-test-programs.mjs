// The tests run against real programs. On Debian this installs those that are missing.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { findProgram, PROGRAMS } from "../test/support/programs.mjs";

const SERVICES = [
  "nginx",
  "apache2",
  "caddy",
  "redis-server",
  "postgresql",
  "pgbouncer",
  "haproxy",
  "prometheus",
];

const isCi = !["", "0", "false"].includes(process.env.CI ?? "");
const isDebian = existsSync("/etc/debian_version") && findProgram("apt-get");

const missingPrograms = () => PROGRAMS.filter(({ isPresent }) => !isPresent());

function asRoot(...args) {
  const command = ["env", "DEBIAN_FRONTEND=noninteractive", ...args];
  if (process.getuid() !== 0) command.unshift("sudo");
  spawnSync(command[0], command.slice(1), { stdio: "inherit" });
}

// Debian starts a server as it installs it, and at every boot. Three of these would contend for port 80.
function install(packages) {
  const services = packages.filter((name) => SERVICES.includes(name));
  const systemctl = (...args) => {
    if (services.length > 0 && findProgram("systemctl")) asRoot("systemctl", ...args, ...services);
  };
  asRoot("apt-get", "update");
  systemctl("mask", "--runtime");
  asRoot("apt-get", "install", "--yes", "--no-install-recommends", "fontconfig", ...packages);
  systemctl("unmask", "--runtime");
  systemctl("disable");
}

async function confirm(question) {
  process.stderr.write(`${question} [y/N] `);
  for await (const answer of createInterface({ input: process.stdin }))
    return /^y(es)?$/i.test(answer.trim());
  return false;
}

/**
 * Installs the missing programs if it can and is allowed to, and returns those still missing. Exits if any
 * are missing in CI, or after an attempt to install them.
 */
export async function installTestPrograms() {
  let missing = missingPrograms();
  if (missing.length === 0) return [];

  if (isDebian) {
    const packages = missing.map(({ debianPackage }) => debianPackage);
    console.error(`The tests need these Debian packages: ${packages.join(" ")}`);
    if (process.stdin.isTTY && !isCi && !(await confirm("Install them now, as root?"))) return missing;
    install(packages);
    missing = missingPrograms();
  }
  if (missing.length > 0 && (isDebian || isCi)) {
    console.error(
      `Install these, and run the tests again:\n  ${missing.map(({ name }) => name).join("\n  ")}`,
    );
    process.exit(1);
  }
  return missing;
}
