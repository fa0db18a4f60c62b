// Filters the header fields that pass through the proxy. Lists alternate names and values, in their original case.
import type { ResponseHeaders } from "../bot/client/permit.ts";

const HOP_BY_HOP = /^(connection|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*|botseal-.*)$/;
// The proxy sets these itself. It has read the whole body, so it has already handled any Expect.
const SET_BY_PROXY =
  /^(host|content-length|expect|user-agent|signature|signature-input|signature-agent|content-digest)$/;

export function headersForSite(fields: string[]): string[] {
  return endToEndHeaders(fields, SET_BY_PROXY);
}

/** Alt-Svc would send a browser to the site over QUIC, which no proxy sees. A 204 may not have a length. */
export function headersForClient(status: number, fields: string[]): string[] {
  const passed = endToEndHeaders(fields, status === 204 ? /^(alt-svc|content-length)$/ : /^alt-svc$/);
  // Node garbles a file name in a Content-Disposition that comes after Content-Length.
  const lengthIndex = passed.findIndex((text, index) => index % 2 === 0 && /^content-length$/i.test(text));
  return lengthIndex === -1
    ? passed
    : [...passed.toSpliced(lengthIndex, 2), ...passed.slice(lengthIndex, lengthIndex + 2)];
}

export function groupHeadersByName(fields: string[]): ResponseHeaders {
  const grouped: ResponseHeaders = Object.create(null);
  for (let index = 0; index < fields.length; index += 2) {
    const [name, value] = [fields[index]!.toLowerCase(), fields[index + 1]!];
    const previous = grouped[name];
    grouped[name] = previous === undefined ? value : [previous, value].flat();
  }
  return grouped;
}

function endToEndHeaders(fields: string[], alsoDropped: RegExp): string[] {
  const connectionOptions = parseConnectionOptions(fields);
  const kept: string[] = [];
  for (let index = 0; index < fields.length; index += 2) {
    const name = fields[index]!.toLowerCase();
    if (HOP_BY_HOP.test(name) || alsoDropped.test(name) || connectionOptions.has(name)) continue;
    kept.push(fields[index]!, fields[index + 1]!);
  }
  return kept;
}

function parseConnectionOptions(fields: string[]): Set<string> {
  const names = new Set<string>();
  for (let index = 0; index < fields.length; index += 2) {
    if (fields[index]!.toLowerCase() !== "connection") continue;
    for (const name of fields[index + 1]!.split(",")) names.add(name.trim().toLowerCase());
  }
  return names;
}
