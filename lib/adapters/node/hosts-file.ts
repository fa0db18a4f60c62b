import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import { reloadOnChange } from "./files.ts";

const SYSTEM_HOSTS_FILE =
  process.platform === "win32" ? `${process.env.SystemRoot}\\System32\\drivers\\etc\\hosts` : "/etc/hosts";

/** Returns a lookup of the addresses that a hosts file gives a name in lower case. It follows changes to the file. */
export function watchHostsFile(
  path: string = SYSTEM_HOSTS_FILE,
): (name: string) => Promise<string[] | undefined> {
  const entries = reloadOnChange(path, async () =>
    parseHosts(await readFile(/*turbopackIgnore: true*/ path, "utf8").catch(() => "")),
  );
  return async (name) => (await entries()).get(name.replace(/\.$/, ""));
}

function parseHosts(text: string): Map<string, string[]> {
  const entries = new Map<string, string[]>();
  for (const line of text.toLowerCase().split("\n")) {
    const [address = "", ...names] = line.split("#", 1)[0]!.trim().split(/\s+/);
    if (!isIP(address)) continue;
    for (const name of names) entries.set(name, [...(entries.get(name) ?? []), address]);
  }
  return entries;
}
