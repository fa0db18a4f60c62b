// The Next.js project. A clone of Botseal is itself the project. For a site that depends on the package, it is
// assembled in .site from the package's pages and the operator's files, because Next.js builds nothing under
// node_modules.
import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { cp, mkdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { findFiles, manifest, PACKAGE_FOLDER } from "./own-package.ts";

const GENERATED_FOLDER = ".site";

const PAGE_FILES = [
  "app/**/*.{ts,tsx,css}",
  "content/{en,zh-Hans,zh-Hant,snippets}/*",
  "{instrumentation.ts,mdx-components.tsx,next.config.mjs,tsconfig.json}",
];
const OPERATOR_CONTENT_FILES = ["content/own/*/*.mdx", "content/translations/*/{*.mdx,*.json}", "!**/.*"];

export function isClone(): boolean {
  return realpathSync(PACKAGE_FOLDER) === realpathSync(".");
}

export function projectFolder(): string {
  return resolve(isClone() ? "." : GENERATED_FOLDER);
}

/** The paths in a project's public folder, without an editor's or a system's hidden files. */
export async function publicFiles(project: string): Promise<string[]> {
  return (await findFiles(join(project, "public"), ["**"])).filter(
    (path) => !/(^|\/)\.(?!well-known\/)/.test(path),
  );
}

/** Hashes every input of a build. The bot file is read at startup, so only the parts in `settings` are included. */
export async function sourcesHash(settings: unknown): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify(settings));
  const sources = [
    [PACKAGE_FOLDER, [...PAGE_FILES, "dist/**/*.{js,json}"]],
    [".", [...OPERATOR_CONTENT_FILES, "package-lock.json"]],
  ] as const;
  for (const [folder, patterns] of sources) {
    for (const file of await findFiles(folder, patterns))
      hash.update(file).update(await readFile(join(folder, file)));
  }
  return hash.digest("hex");
}

/** Recreates the project folder, which removes any earlier build. */
export async function assembleProject(): Promise<void> {
  if (isClone()) return;
  await rm(GENERATED_FOLDER, { recursive: true, force: true });
  await mkdir(GENERATED_FOLDER);
  await writeFile(
    join(GENERATED_FOLDER, ".gitignore"),
    "# Botseal writes this folder again at each build.\n*\n",
  );
  await writeFile(
    join(GENERATED_FOLDER, "package.json"),
    JSON.stringify({ type: "module", imports: manifest.imports }),
  );
  // A symlink, so that the library still resolves its own dependencies.
  await symlink(join(PACKAGE_FOLDER, "dist"), join(GENERATED_FOLDER, "dist"), "junction");
  await copyIntoProject(PACKAGE_FOLDER, PAGE_FILES);
  await copyIntoProject(".", OPERATOR_CONTENT_FILES);
  await refreshProject();
}

/** Copies the files that can change without a build: the images, the bot file and the signed directory. */
export async function refreshProject(): Promise<void> {
  if (isClone()) return;
  await rm(join(GENERATED_FOLDER, "public"), { recursive: true, force: true });
  await copyIntoProject(PACKAGE_FOLDER, ["public/icon.svg"]);
  if (existsSync("public"))
    await cp("public", join(GENERATED_FOLDER, "public"), { recursive: true, dereference: true });
  await copyIntoProject(".", ["content/{bot,directory}.json"]);
}

async function copyIntoProject(folder: string, patterns: string[]): Promise<void> {
  for (const file of await findFiles(folder, patterns))
    await cp(join(folder, file), join(GENERATED_FOLDER, file), { dereference: true });
}
