import type { FleetStore } from "../fleet/store.ts";
import type { SignHook } from "../signer/sign.ts";
import type { ExclusionMatcher } from "../../exclusions/entries.ts";
import { createRefusalCounter } from "./count-refusals.ts";
import { exclusionRefusal } from "./refusal.ts";

export interface ExclusionSources {
  /** Returns the current exclusions from files. Rejects if they cannot be read. */
  exclusions: () => Promise<ExclusionMatcher>;
  store: FleetStore;
}

export async function refuseIfExcluded(url: URL, { exclusions, store }: ExclusionSources): Promise<void> {
  const exclusion = (await exclusions())(url) ?? (await store.rules()).exclusions(url);
  if (exclusion) throw exclusionRefusal(url, exclusion);
}

/** For `bot.sign`: refuses an excluded URL, and records the signature before it is returned. */
export function createSignHook(exclusionSources: ExclusionSources): SignHook {
  const countRefusal = createRefusalCounter(exclusionSources.store);
  const check = (url: URL): Promise<void> =>
    refuseIfExcluded(url, exclusionSources).catch((error: unknown) => {
      countRefusal({ url }, error);
      throw error;
    });

  return async (method, url, keyId) => {
    await check(url);
    const record = await exclusionSources.store.record({
      kind: "signed",
      method,
      url,
      callerId: undefined,
      override: false,
      keyId,
    });
    // An exclusion may have been added while the record was written.
    await check(url).catch((error: unknown) => {
      record.delete();
      throw error;
    });
  };
}
