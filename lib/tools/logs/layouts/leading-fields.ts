// What a combined line has before its time: a virtual host, addresses, and the identity and user.
import { HOST, IPV4, IPV6 } from "../text.ts";

const ADDRESS = String.raw`(?:${IPV4}|${IPV6}(?:%\w+)?|\[${IPV6}\])`;
const SOCKET = String.raw`(?:${IPV4}|\[${IPV6}\]):\d+`;

/** The kinds of field. No text is of two kinds. */
const KINDS = {
  addresses: `${ADDRESS}(?:, ?${ADDRESS})*`,
  socket: SOCKET,
  host: HOST,
  dash: "-",
  local: "localhost|unix:",
  word: String.raw`(?!localhost(?![\w:-]))\w[\w-]*(?::\d+)?`,
};
type Kind = keyof typeof KINDS | "odd-list" | "odd-name" | "other";

const KIND_TESTS: [Kind, RegExp][] = [
  ...Object.entries(KINDS).map(([kind, source]): [Kind, RegExp] => [
    kind as Kind,
    new RegExp(`^(?:${source})$`),
  ]),
  // The client controls all but the last entry of X-Forwarded-For.
  ["odd-list", new RegExp(`, ?(?:${ADDRESS}|${SOCKET})$`)],
  ["odd-name", /^[\w-]+\.\S+$/],
];
const MAX_FIELDS = 10;

export interface LeadingFields {
  /** Each is an address, or a list of hops. */
  addresses: string[];
  host: string | undefined;
}

/** The fields before the identity. What each one means follows from the kinds alone. */
interface Shape {
  fields: string[];
  kinds: Kind[];
  hasIdentity: boolean;
  addressIndexes: number[];
  hostIndex: number;
}

/** It stops at the identity and user fields, because a user name can look like an address. */
function shapeOf(text: string): Shape | undefined {
  const all = text.split(/(?<!,) /, MAX_FIELDS);
  const identity = all.findIndex((field, index) => index > 0 && unquote(field) === "-");
  const fields = identity < 0 ? all : all.slice(0, identity);
  const kinds = fields.map(
    (field) => KIND_TESTS.find(([, test]) => test.test(unquote(field)))?.[0] ?? "other",
  );
  // If the first of several fields has a port, it is the server's own name or address.
  const first = kinds.length > 1 && (kinds[0] === "host" || kinds[0] === "socket") ? 1 : 0;
  const addressIndexes = kinds.flatMap((kind, index) =>
    index >= first && ["addresses", "socket", "odd-list"].includes(kind) ? index : [],
  );
  const hasAddress = addressIndexes.length > 0;
  const namesClient =
    kinds.length === first + 1 && ["dash", "local", "host", "odd-name"].includes(kinds[first]!);
  if (!hasAddress && !namesClient) return undefined;
  const hostIndex = first === 1 ? 0 : hasAddress ? kinds.indexOf("host") : -1;
  return { fields, kinds, hasIdentity: identity > 0, addressIndexes, hostIndex };
}

function unquote(field: string): string {
  return field.includes('"') ? field.replaceAll('"', "") : field;
}

export function parseLeadingFields(text: string): LeadingFields | undefined {
  const shape = shapeOf(text);
  if (!shape) return undefined;
  const values = shape.fields.map(unquote);
  return { addresses: shape.addressIndexes.map((index) => values[index]!), host: values[shape.hostIndex] };
}

export interface LearnedLeadingFields {
  /** Matches leading fields of the same kinds, with `groupCount` groups. */
  source: string;
  groupCount: number;
  /** Gives what `parseLeadingFields` would. */
  read(match: RegExpExecArray): LeadingFields;
}

/** Returns undefined if a field is of no regular kind. */
export function learnLeadingFields(text: string): LearnedLeadingFields | undefined {
  const shape = shapeOf(text);
  if (!shape?.kinds.every((kind) => kind in KINDS)) return undefined;
  const { fields, kinds, hasIdentity, addressIndexes, hostIndex } = shape;
  const captured = [...fields.keys()].filter(
    (index) => index === hostIndex || addressIndexes.includes(index),
  );
  const sources = fields.map((field, index) => {
    const quote = field.startsWith('"') ? '"' : "";
    return `${quote}(${captured.includes(index) ? "" : "?:"}${KINDS[kinds[index] as keyof typeof KINDS]})${quote}`;
  });
  const addressGroups = addressIndexes.map((index) => captured.indexOf(index) + 1);
  const hostGroup = captured.indexOf(hostIndex) + 1;
  return {
    source: sources.join(" ") + (hasIdentity ? String.raw` (?:-|"-")(?: [^[]*?)?` : ""),
    groupCount: captured.length,
    read: (match) => ({
      addresses: addressGroups.map((group) => match[group]!),
      host: hostGroup > 0 ? match[hostGroup] : undefined,
    }),
  };
}
