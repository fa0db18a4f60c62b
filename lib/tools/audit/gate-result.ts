// What the gate's own record says of a request, which the audit takes in place of checking it again.
import { isJsonObject, type JsonObject } from "../../base/json.ts";
import type { GateRecord } from "../../verify/gate/decide.ts";

export type GateResult = Pick<GateRecord, "claimed" | "conclusion" | "category" | "cause"> &
  Pick<GateRecord["verdict"], "reason">;

const MAX_NAME_LENGTH = 300;
const STATUSES = new Map(Object.entries({ allow: 200, deny: 403, "ask-signature": 403, limit: 429 }));

/** The gate never sees the server's answer, so a request that it let through counts as served. */
export function gateStatusOf({ action }: JsonObject): number | undefined {
  return typeof action === "string" ? STATUSES.get(action) : undefined;
}

/** Returns a `GateResult` as JSON, or undefined if this is not a gate's record. */
export function gateResultOf(record: JsonObject): string | undefined {
  const { event, claimed, conclusion, category, cause, verdict } = record;
  if (event !== "gate" || !isJsonObject(verdict)) return undefined;
  if (conclusion !== "genuine" && conclusion !== "impostor" && conclusion !== "unknown") return undefined;
  if (claimed !== null && typeof claimed !== "string") return undefined;
  return JSON.stringify({
    claimed: claimed?.slice(0, MAX_NAME_LENGTH) ?? null,
    conclusion,
    category,
    cause: typeof cause === "string" ? cause : null,
    reason: verdict.reason,
  });
}
