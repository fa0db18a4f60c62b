import { spawnSync } from "node:child_process";
import { cp, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { BotsealError } from "../../base/errors.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import { installedVersion, requireInSite, SITE_DEPENDENCIES } from "./dependencies.ts";
import { addCommand } from "./standalone-command.ts";
import { findFiles } from "./own-package.ts";
import {
  assembleProject,
  isClone,
  projectFolder,
  publicFiles,
  refreshProject,
  sourcesHash,
} from "./project.ts";

// A script that puts the site in the background with "&" means it to outlive the shell.
const NPM_START_SCRIPT = /\bsite start\b[^&]*$/;
const FIRST_PARENT = process.ppid;
const PARENT_CHECK_MS = 100;

export const nextCliPath = (): string => requireInSite().resolve("next/dist/bin/next");

/** Builds the site, unless the sources are unchanged since the last build. Returns whether it built. */
export async function buildSite({ site }: BotIdentity): Promise<boolean> {
  const hashFile = join(projectFolder(), ".next", "sources.sha256");
  const versions = Object.keys(SITE_DEPENDENCIES).map(installedVersion);
  const hash = await sourcesHash([site.basePath, versions, await publicFiles(".")]);
  // Always build with an adapter, because it writes its output elsewhere and the hash does not cover that.
  const isCurrent =
    !process.env.NEXT_ADAPTER_PATH && hash === (await readFile(hashFile, "utf8").catch(() => ""));
  if (isCurrent) {
    await refreshProject();
    return false;
  }
  await runNextBuild();
  await writeFile(hashFile, hash);
  return true;
}

/** Creates a self-contained folder that runs the site with `node server.js` and the command with `node botseal.js`, and returns its path. */
export async function buildStandalone(): Promise<string> {
  await runNextBuild({ BOTSEAL_STANDALONE: "1" });
  const [project, folder] = [projectFolder(), resolve(".next", "standalone")];
  const projectPath = relative(".", project);
  if (!isClone()) {
    await rm(folder, { recursive: true, force: true });
    await mkdir(".next", { recursive: true });
    await rename(join(project, ".next", "standalone"), folder);
    await writeFile(join(folder, "server.js"), `import("./${projectPath}/server.js");\n`);
  }
  await cp(join(project, "public"), join(folder, projectPath, "public"), { recursive: true });
  await addCommand(folder);
  // Next.js copies these in, and they may hold BOTSEAL_KEYS.
  for (const file of await findFiles(folder, [".env*"])) await rm(join(folder, file));
  return folder;
}

async function runNextBuild(variables: Record<string, string> = {}): Promise<void> {
  await assembleProject();
  const env = { NEXT_TELEMETRY_DISABLED: "1", ...process.env, BOTSEAL_KEYS: "", ...variables };
  // Its progress goes to standard error, like every message of the command.
  const { status } = spawnSync(process.execPath, [nextCliPath(), "build", projectFolder()], {
    stdio: ["ignore", 2, 2],
    env,
  });
  if (status !== 0)
    throw new BotsealError("file-unreadable", "The site could not be built. The cause is above.");
}

/** Runs `next start` in this process, so that a signal sent to it stops the server. */
export async function serveSite(nextArguments: readonly string[]): Promise<void> {
  if (NPM_START_SCRIPT.test(process.env.npm_lifecycle_script ?? "")) stopWithParent();
  process.argv = [process.execPath, nextCliPath(), "start", projectFolder(), ...nextArguments];
  await import(pathToFileURL(nextCliPath()).href);
}

/** npm passes SIGTERM to its shell, and Debian's shell dies without passing it on. `exec` would fail on Windows. */
function stopWithParent(): void {
  const timer = setInterval(() => {
    if (process.ppid === FIRST_PARENT) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
  }, PARENT_CHECK_MS).unref();
}
