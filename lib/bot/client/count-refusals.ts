import { BotsealError, hasCode } from "../../base/errors.ts";
import type { FleetStore } from "../fleet/store.ts";
import type { AuthorizeRequest, OutboundRequest } from "./permit.ts";

/** Counts a request that the bot did not deliver. Anything but a `BotsealError` is its client's reason to abort. */
export type CountRefusal = (request: Pick<OutboundRequest, "url" | "callerId">, error: unknown) => void;

export function createRefusalCounter(store: FleetStore): CountRefusal {
  return ({ url, callerId }, error) =>
    store.countRefusal({ url, callerId, code: error instanceof BotsealError ? error.code : "gave-up" });
}

/** Two refusals come after the permit: of an address that proves private, and of an answer that allows no use. */
export function withRefusalsCounted(authorize: AuthorizeRequest, count: CountRefusal): AuthorizeRequest {
  return async (outgoing) => {
    try {
      const permit = await authorize(outgoing);
      const { onResponse, finish } = permit;
      permit.onResponse = (status, headers) => {
        try {
          onResponse(status, headers);
        } catch (error) {
          count(outgoing, error);
          throw error;
        }
      };
      permit.finish = (failure) => {
        if (hasCode(failure, "address-refused")) count(outgoing, failure);
        finish(failure);
      };
      return permit;
    } catch (error) {
      count(outgoing, error);
      throw error;
    }
  };
}
