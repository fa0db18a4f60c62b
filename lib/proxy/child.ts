// Runs the child process of `botseal run`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { isatty } from "node:tty";
import type { LoadedAuthority } from "./authority-files.ts";
import { childEnvironment } from "./child-environment.ts";

const FORWARDED_SIGNALS = ["SIGTERM", "SIGINT", "SIGQUIT", "SIGHUP", "SIGUSR1", "SIGUSR2"] as const;
const KEYBOARD_SIGNALS: readonly string[] = ["SIGINT", "SIGQUIT"];

/**
 * Runs a command behind the proxy at `proxyUrl`, and returns its exit status as a shell would. Rejects with the
 * system's error if it cannot be started.
 */
export async function runBehindProxy(
  command: string[],
  proxyUrl: string,
  { certificate, certificateFile }: Omit<LoadedAuthority, "key">,
): Promise<number> {
  const folder = await mkdtemp(join(tmpdir(), "botseal-run-"));
  try {
    const path = certificateFile ?? join(folder, "proxy-ca.pem");
    if (!certificateFile) await writeFile(path, certificate);
    return await spawnAndWait(command, await childEnvironment(proxyUrl, path, folder));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function spawnAndWait([program, ...args]: string[], env: NodeJS.ProcessEnv): Promise<number> {
  // A terminal sends Ctrl-C to the child too, and a second one makes Scrapy quit without finishing its work.
  const hasTerminal = [0, 1, 2].some(isatty);
  for (const signal of FORWARDED_SIGNALS) {
    process.on(signal, () => {
      if (!hasTerminal || !KEYBOARD_SIGNALS.includes(signal)) child.kill(signal);
    });
  }
  // Spawn after installing the handlers, so that an early signal cannot kill the proxy and leave the child running.
  const child = spawn(program!, args, { env, stdio: "inherit" });
  const [status, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  return status ?? 128 + constants.signals[signal];
}
