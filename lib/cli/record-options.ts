// What `history` and `report` share: their options, and lists that may not fit in memory.
import { pipeline } from "node:stream/promises";
import { InvalidArgumentError, Option } from "commander";
import { BotsealError } from "../base/errors.ts";
import { callerKey } from "../database/callers.ts";
import type { Database } from "../database/database.ts";
import { recordedCallers } from "../database/history.ts";
import { storedCaller } from "../database/schema.ts";
import { parseAddress } from "../protocol/http/address.ts";
import { hostOf, parseOriginInput } from "../protocol/http/host.ts";
import { safeCsv } from "../tools/csv.ts";
import { printMessage, sanitizeForTerminal } from "./output.ts";

const MAX_CALLERS_SHOWN = 20;

export function callerOption(): Option {
  return new Option("--caller <id>", "only what was done for this caller").argParser((text) => {
    if (text === "") throw new InvalidArgumentError("Give a caller's id.");
    return storedCaller(text);
  });
}

/** Returns the caller's id as the record spells it, and says so if the record has none or several. */
export async function findCaller(database: Database, input: string | undefined): Promise<string | undefined> {
  if (input === undefined) return undefined;
  const recorded = await recordedCallers(database);
  const spellings = recorded.filter((id) => callerKey(id) === callerKey(input));
  const caller = spellings.includes(input) ? input : (spellings[0] ?? input);
  if (spellings.length > 1)
    printMessage(
      `The record spells this caller in several ways: ${spellings.join(", ")}. This covers only ${caller}.`,
    );
  if (spellings.length === 0) {
    const more = recorded.length > MAX_CALLERS_SHOWN ? ", and more" : "";
    const known = recorded.slice(0, MAX_CALLERS_SHOWN).join(", ") || "none";
    printMessage(`Nothing is on record for the caller ${input}. Callers on record: ${known}${more}.`);
  }
  return caller;
}

/** Takes a name, an IP address or a URL, and says so if it drops a port. */
export function requireHost(input: string): string {
  const address = parseAddress(input.trim());
  const origin = parseOriginInput(
    address?.kind() === "ipv6" ? `[${address}]` : (address?.toString() ?? input),
  );
  if (origin) {
    const host = hostOf(new URL(origin));
    if (!address && /:\d+(\/|$)/.test(input.trim()))
      printMessage(`The port is ignored: this covers ${host} on every port.`);
    return host;
  }
  throw new BotsealError(
    "bad-argument",
    `${JSON.stringify(input)} is not a host name, such as shop.example.`,
  );
}

export interface ListLayout<Item> {
  /** The list's name in JSON. */
  name: string;
  columns: string[];
  heading: string;
  line(item: Item): string;
}

/** Prints a page at a time, and returns how many items there were. */
export async function printList<Item extends object>(
  pages: AsyncIterable<Item[]>,
  format: "table" | "json" | "csv",
  { name, columns, heading, line }: ListLayout<Item>,
): Promise<number> {
  let count = 0;

  function pageText(items: Item[]): string {
    if (format === "csv") return safeCsv(items, { columns, header: false });
    if (format === "json")
      return (count > 0 ? "," : "") + items.map((item) => `\n    ${JSON.stringify(item)}`).join(",");
    return sanitizeForTerminal(`${[...(count > 0 ? [] : [heading]), ...items.map(line)].join("\n")}\n`);
  }

  async function* text(): AsyncGenerator<string> {
    yield { table: "", json: `{\n  "${name}": [`, csv: `${columns.join(",")}\n` }[format];
    for await (const items of pages) {
      yield pageText(items);
      count += items.length;
    }
    if (format === "json") yield "\n  ]\n}\n";
  }

  await pipeline(text, process.stdout, { end: false });
  return count;
}
