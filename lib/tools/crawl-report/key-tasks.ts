import { DAY, isoTime } from "../../base/time.ts";
import { readyAt } from "../../bot/keys/lifecycle.ts";
import { activeKey, type KeyRecord, stateOf } from "../../bot/keys/state.ts";
import { SIGNATURE_WARNING_SECONDS } from "../../protocol/constants.ts";
import type { KeyTask } from "./types.ts";

const ROTATE_AFTER_DAYS = 90;

/** `expiresAt` is when the signatures in directory.json end, if the bot has that file. Times are in Unix seconds. */
export function keyTasks(keys: readonly KeyRecord[], expiresAt: number | undefined, now: number): KeyTask[] {
  const tasks: KeyTask[] = [];
  if (expiresAt !== undefined && expiresAt - now <= SIGNATURE_WARNING_SECONDS)
    tasks.push({ kind: "directory-ending", time: isoTime(expiresAt), hasEnded: now > expiresAt });

  const active = activeKey(keys, now);
  const pending = keys.find((key) => stateOf(key, keys, now) === "pending");
  const days = active ? Math.floor((now - active.createdAt) / DAY) : 0;
  if (active && !pending && days >= ROTATE_AFTER_DAYS)
    tasks.push({ kind: "key-old", keyId: active.id, days });
  if (pending && pending.activeFrom === undefined && now >= readyAt(pending))
    tasks.push({ kind: "key-ready", keyId: pending.id });
  return tasks;
}
