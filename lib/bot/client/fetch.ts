import { BotsealError, hasCode } from "../../base/errors.ts";
import { createOptionsCheck, option, passThroughOptions } from "../../base/options.ts";
import type { Clock } from "../../base/time.ts";
import type { Transport } from "../../protocol/http/document.ts";
import { requireHttpUrl } from "../../protocol/http/host.ts";
import { mayRepeat } from "../../protocol/http/network-failure.ts";
import { followRedirects, type Hop, type HopResult, redirectOf } from "../../protocol/http/redirects.ts";
import type { BotIdentity } from "../file/types.ts";
import type { AuthorizeRequest, RequestPermit } from "./permit.ts";
import { firstHop, withUploadProgress } from "./hop.ts";
import { type BotFetchOptions, type OverrideSink, recordOverride } from "./override.ts";
import { privateAddressRefusal } from "./refusal.ts";
import { type BotResponse, discardBody, toBotResponse } from "./response.ts";

const MAX_REDIRECTS = 20;

/** `fetch`, as the bot. Rejects with a `RefusalError` when the request may not be sent. */
export type BotFetch = (input: string | URL | Request, init?: BotFetchOptions) => Promise<BotResponse>;

export interface FetchDependencies {
  identity: BotIdentity;
  authorizeRequest: AuthorizeRequest;
  transport: Transport;
  overrideSink: OverrideSink;
  clock: Clock;
}

const checkFetchOptions = createOptionsCheck("bot.fetch", {
  ...passThroughOptions(`method headers body signal redirect duplex keepalive priority credentials cache mode referrer
    referrerPolicy integrity window`),
  respectRobots: option.flag,
  tool: option.text,
  callerId: option.text,
});

export function createFetch({
  identity,
  authorizeRequest,
  transport,
  overrideSink,
  clock,
}: FetchDependencies): BotFetch {
  async function sendWithPermit(
    { url, method, headers, body }: Hop,
    permit: RequestPermit,
  ): Promise<Response> {
    let response: Response | undefined;
    try {
      const allHeaders = [...headers, ...Object.entries(permit.headers)];
      const request = { method, headers: allHeaders, body, signal: permit.signal };
      response = await transport(url, withUploadProgress(request, permit), permit);
      permit.onResponse(response.status, Object.fromEntries(response.headers));
      return response;
    } catch (error) {
      permit.finish(error);
      await response?.body?.cancel().catch(() => {});
      throw hasCode(error, "address-refused") ? privateAddressRefusal(url) : error;
    }
  }

  return async (input, init = {}) => {
    checkFetchOptions(init);
    const initialUrl = requireHttpUrl(input instanceof Request ? input.url : input);
    if (initialUrl.username || initialUrl.password) {
      throw new BotsealError("bad-argument", "The URL holds a user name or a password.", {
        hint: "Send an Authorization header instead.",
      });
    }
    const request = new Request(input, init);
    if (request.integrity) throw new BotsealError("bad-argument", "bot.fetch cannot check integrity.");
    // A Request's own signal stops following the caller's once the Request is garbage-collected.
    const signal = init.signal ?? request.signal;
    const overriding = init.respectRobots === false;
    if (overriding && !identity.robots.allowOverride) {
      throw new BotsealError(
        "override-not-allowed",
        "This bot promises that robots.txt cannot be overridden.",
        {
          hint: "To change that, set robots.allowOverride in the bot file. The page will say so.",
        },
      );
    }

    async function sendHop(hop: Hop, redirects: number): Promise<HopResult<BotResponse | undefined>> {
      const { url, method, body } = hop;
      const overridden = overriding && url.origin === initialUrl.origin;
      const override = overridden ? () => recordOverride(overrideSink, url, init, clock) : undefined;
      const header = (name: string): string | null => hop.headers.get(name);
      const outgoing = { url, method, header, body, callerId: init.callerId, signal, override };
      let permit = await authorizeRequest(outgoing);
      const response = await sendWithPermit(hop, permit).catch(async (error: unknown) => {
        if (!mayRepeat(method, error)) throw error;
        permit = await authorizeRequest(outgoing);
        return sendWithPermit(hop, permit);
      });

      const redirect = redirectOf(response.status, response.headers.get("location"));
      if (redirect && request.redirect !== "manual") {
        await discardBody(response);
        permit.finish();
        return { redirect, result: undefined };
      }
      const warnings: BotResponse["warnings"] = overriding ? ["robots-overridden"] : [];
      const overrides = { url: url.href.split("#")[0]!, redirected: redirects > 0, warnings };
      return { result: toBotResponse(response, permit, overrides) };
    }

    const maxRedirects = request.redirect === "follow" ? MAX_REDIRECTS : 0;
    const response = await followRedirects(await firstHop(request, initialUrl), maxRedirects, sendHop);
    if (response) return response;
    throw new TypeError("fetch failed", { cause: new Error("a redirect that cannot be followed") });
  };
}
