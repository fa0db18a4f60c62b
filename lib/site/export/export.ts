import { BotsealError } from "../../base/errors.ts";
import type { DirectoryDocument } from "../../bot/directory/document.ts";
import { DIRECTORY_PATH } from "../../protocol/constants.ts";
import { type ExportFiles, writeExportFolder } from "./folder.ts";
import { type HeaderSet, hostConfiguration, type StaticHost } from "./hosts.ts";
import type { CollectedPages } from "./pages.ts";

export interface WrittenExport {
  /** Paths in the folder. */
  files: string[];
  /** What to put in a web server's configuration. The other hosts read theirs from the folder. */
  configuration?: string;
}

export async function writeExport(
  folder: string,
  host: StaticHost,
  directory: DirectoryDocument,
  pages?: CollectedPages,
): Promise<WrittenExport> {
  const files: ExportFiles = new Map(pages?.files).set(DIRECTORY_PATH.slice(1), directory.body);
  const rules = { directory: directoryHeaders(directory), ...(pages && { site: pages.rules }) };
  const { file, text } = hostConfiguration(host, rules);
  if (file && files.has(file)) {
    throw new BotsealError("file-unwritable", `public/${file} would take the place of the export's own.`, {
      hint: "Remove it. Without the export's headers, verifiers refuse the key directory.",
    });
  }
  if (file) files.set(file, text);
  await writeExportFolder(folder, files);
  return { files: [...files.keys()].sort(), ...(!file && { configuration: text }) };
}

/** The host sets the length and the ETag. Netlify is reported to send a lower-case content-type beside its own. */
function directoryHeaders({ headers }: DirectoryDocument): HeaderSet {
  const entries = Object.entries(headers)
    .filter(([name]) => name !== "content-length" && name !== "etag")
    .map(([name, value]) => [name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()), value]);
  return Object.fromEntries(entries);
}
