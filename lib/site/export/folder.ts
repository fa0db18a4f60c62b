// The folder of an export. A manifest lists the files that Botseal wrote, and no other file is ever replaced.
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { BotsealError, hasCode } from "../../base/errors.ts";
import { isJsonObject } from "../../base/json.ts";
import { toWriteError } from "../../adapters/node/private-files.ts";

const MANIFEST = ".botseal-export.json";

/** Contents by path, relative to the folder. */
export type ExportFiles = Map<string, Uint8Array | string>;

const digest = (content: Uint8Array | string): string => createHash("sha256").update(content).digest("hex");

/** Rejects unless the folder is new, empty or an earlier export. Returns the digests of that export's files. */
export async function checkExportFolder(folder: string): Promise<Map<string, unknown>> {
  if ((resolve(folder) + sep).startsWith(resolve("public") + sep))
    throw refusal(`${folder} is in the public folder, which is part of every export.`);
  const entries = await readdir(folder).catch((error: unknown) => {
    if (hasCode(error, "ENOENT")) return [];
    throw toWriteError(error, `The folder ${folder}`);
  });
  // A repository that was made to hold the export counts as empty.
  if (entries.every((name) => name === ".git")) return new Map();
  const manifest: unknown = await readFile(join(folder, MANIFEST), "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  if (!isJsonObject(manifest) || !isJsonObject(manifest.files))
    throw refusal(`${folder} holds files that Botseal did not export, so nothing was written.`);
  const isInside = (path: string): boolean => resolve(folder, path).startsWith(resolve(folder) + sep);
  return new Map(Object.entries(manifest.files).filter(([path]) => isInside(path)));
}

/** Replaces the earlier export's files with these. Files that the operator or a host's tool added stay. */
export async function writeExportFolder(folder: string, files: ExportFiles): Promise<void> {
  const earlier = await checkExportFolder(folder);
  const digests = new Map([...files].map(([path, content]) => [path, digest(content)]));
  for (const path of new Set([...earlier.keys(), ...files.keys()])) {
    const found = await readFile(join(folder, path)).then(digest, () => undefined);
    if (found !== undefined && found !== earlier.get(path) && found !== digests.get(path)) {
      throw new BotsealError(
        "file-unwritable",
        `${join(folder, path)} is not as Botseal exported it, so nothing was written.`,
        { hint: "Move or delete that file, and export again." },
      );
    }
  }

  const write = async (path: string, content: Uint8Array | string): Promise<void> => {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  };
  const writeManifest = (listed: Map<string, unknown>): Promise<void> =>
    write(MANIFEST, `${JSON.stringify({ files: Object.fromEntries(listed) }, null, 2)}\n`);
  try {
    // First, so that an export that is interrupted can be repeated.
    await writeManifest(earlier);
    for (const [path, content] of files) await write(path, content);
    for (const path of earlier.keys()) if (!files.has(path)) await remove(folder, path);
    await writeManifest(digests);
  } catch (error) {
    throw toWriteError(error, `The export in ${folder}`);
  }
}

/** Also removes the folders that this leaves empty. */
async function remove(folder: string, path: string): Promise<void> {
  await rm(join(folder, path), { force: true });
  for (let parent = dirname(path); parent !== "."; parent = dirname(parent))
    await rmdir(join(folder, parent)).catch(() => {});
}

function refusal(message: string): BotsealError {
  return new BotsealError("file-unwritable", message, { hint: "Name a new or empty folder, such as: out" });
}
