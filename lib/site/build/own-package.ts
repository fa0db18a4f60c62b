import { execSync } from "node:child_process";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

interface PackageManifest {
  version: string;
  engines: object;
  files: string[];
  imports: object;
  scripts?: Record<string, string>;
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
}

export const PACKAGE_FOLDER = fileURLToPath(new URL("../../..", import.meta.url));

export const manifest = createRequire(import.meta.url)("../../../package.json") as PackageManifest;

/** Returns sorted paths, relative to `folder`. */
export async function findFiles(folder: string, patterns: readonly string[]): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  return (await glob(patterns, { cwd: folder, dot: true })).sort();
}

/** Copies this package's files. The default is those in its tarball, which include no keys or exclusions. */
export async function copyPackageFiles(folder: string, patterns: string[] = manifest.files): Promise<void> {
  const files = await findFiles(PACKAGE_FOLDER, patterns);
  await Promise.all(files.map((file) => cp(join(PACKAGE_FOLDER, file), join(folder, file))));
}

/** Packs this copy of Botseal, whether cloned or installed, and returns the tarball's name. */
export async function packInto(folder: string): Promise<string> {
  const staging = await mkdtemp(join(tmpdir(), "botseal-"));
  try {
    await copyPackageFiles(staging);
    // Omit the scripts, because an installed copy cannot build itself and is already built.
    await writeFile(
      join(staging, "package.json"),
      JSON.stringify({ ...manifest, scripts: undefined }, null, 2),
    );
    execSync("npm pack", { cwd: staging, stdio: "pipe" });
    const name = `botseal-${manifest.version}.tgz`;
    await cp(join(staging, name), join(folder, name));
    return name;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
