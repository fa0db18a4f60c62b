// The lines of `botseal database export`. docs/backups.md describes them.
import * as z from "zod";
import { hostName } from "../protocol/http/host.ts";
import { normalizeTarget } from "../protocol/http/target.ts";
import { CALLER_NAME } from "./callers.ts";

export const EXPORT_FORMAT = 1;

const time = z.iso.datetime({ offset: true });
const scope = z.enum(["host", "domain"]);
const text = z.string().regex(/^[^\0]*$/, "It holds a null character");
const count = z.int().min(0);
const refusals = { host: text.nullable(), callerId: text.max(200).nullable(), code: text.max(100), count };

export const exportLineSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("start"),
    format: count,
    time: time.optional(),
    record: z.boolean().optional(),
  }),
  z.strictObject({ type: z.literal("gap"), from: time.nullable(), to: time }),
  z
    .strictObject({
      type: z.literal("exclusion"),
      host: hostName,
      scope,
      path: text.startsWith("/"),
      source: z.enum(["operator", "owner"]),
      note: text.nullable(),
      time,
    })
    .refine(
      ({ scope, path }) => scope === "host" || normalizeTarget(path) === "/",
      'An exclusion of one path needs the scope "host"',
    ),
  z.strictObject({ type: z.literal("delay"), host: hostName, scope, seconds: z.number().positive(), time }),
  z.strictObject({ type: z.literal("proof"), proof: text, scope, time }),
  z.strictObject({
    type: z.literal("caller"),
    name: z.string().regex(CALLER_NAME, "It is not a caller's name"),
    passwordHash: z
      .string()
      .regex(/^[\da-f]{64}$/, "It is not a SHA-256 hash in hex")
      .nullable(),
    allowOverride: z.boolean(),
    time,
  }),
  z.strictObject({
    type: z.literal("pace"),
    key: text,
    last: time.nullable(),
    pausedUntil: time.nullable(),
    keepUntil: time,
  }),
  z.strictObject({
    type: z.literal("request"),
    time,
    host: text,
    kind: z.enum(["sent", "signed"]),
    method: text,
    url: text,
    status: count.max(999).nullable(),
    bytes: count.nullable(),
    ended: time.nullable().default(null),
    complete: z.boolean().default(false),
    failure: text.nullable(),
    callerId: text.nullable(),
    override: z.boolean(),
    address: text.nullable().default(null),
    keyId: text.nullable().default(null),
    worker: text.nullable().default(null),
  }),
  z.strictObject({
    type: z.literal("total"),
    host: text,
    date: z.iso.date(),
    callerId: text.nullable(),
    kind: z.enum(["sent", "signed"]),
    status: count.max(999).nullable(),
    failure: text.nullable().default(null),
    requests: count,
    bytes: count,
  }),
  z.strictObject({ type: z.literal("refusals"), ...refusals, date: z.iso.date() }),
  z.strictObject({ type: z.literal("refused-url"), ...refusals, url: text.max(1000), time }),
  z.strictObject({
    type: z.literal("lift"),
    host: hostName,
    scope,
    rule: z.enum(["exclusion", "delay"]),
    time,
  }),
  // Without an end marker, a file that is truncated at a line break would look complete.
  z.strictObject({ type: z.literal("end") }),
]);

export type ExportLine = z.output<typeof exportLineSchema>;
export type ExportLineOf<Type extends ExportLine["type"]> = Extract<ExportLine, { type: Type }>;
