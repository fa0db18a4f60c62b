import { BotsealError, hasCode } from "../../base/errors.ts";
import type { Clock, SetBackgroundTimeout } from "../../base/time.ts";
import { ROBOTS_PATH } from "../../protocol/constants.ts";
import { toFetchFailure, readDocument, type Transport } from "../../protocol/http/document.ts";
import { isLoopback } from "../../protocol/http/host.ts";
import { decideRobots, type Robots } from "../../protocol/robots/decide.ts";
import type { BotIdentity } from "../file/types.ts";
import type { RecordHandle } from "../fleet/store.ts";
import type { SignRequest } from "../signer/sign.ts";
import type { AuthorizeRequest, RequestPermit, OutboundRequest } from "./permit.ts";
import { type ExclusionSources, refuseIfExcluded } from "./exclusion-check.ts";
import type { Lease } from "./pacer/lease-manager.ts";
import type { Pacer } from "./pacer/pacer.ts";
import type { WaitTerms } from "./pacer/wait.ts";
import { createBrowserNotice, createPartAllowances, isPart, isServed } from "./parts.ts";
import { privateAddressRefusal, RefusalError, robotsRefusal } from "./refusal.ts";
import { createRobotsCache, type FetchRobotsDocument } from "./robots-cache.ts";
import { withContentSignal } from "./content-signal.ts";
import { createRefusalCounter, withRefusalsCounted } from "./count-refusals.ts";
import { createSharedWaits } from "./shared-wait.ts";
import { startTimeLimits, type Timeouts } from "./time-limits.ts";
import { trackRequest } from "./track-request.ts";

export interface AuthorizerDependencies extends ExclusionSources {
  identity: BotIdentity;
  sign: SignRequest;
  /** Used to fetch robots.txt. */
  transport: Transport;
  /**
   * Returns a permit if `botseal proxy` will authorize the request instead. It calls `checkDestination` before it uses
   * the network.
   */
  delegateToProxy: (
    outgoing: OutboundRequest,
    checkDestination: (url: URL) => Promise<void>,
  ) => Promise<RequestPermit | undefined>;
  pacer: Pacer;
  timeouts: Timeouts;
  clock: Clock;
  setBackgroundTimeout: SetBackgroundTimeout;
}

export function createAuthorizeRequest(dependencies: AuthorizerDependencies): AuthorizeRequest {
  const { identity, sign, transport, delegateToProxy, store, pacer, timeouts, clock } = dependencies;
  const hasLoopbackOrigin = isLoopback(new URL(identity.origin));
  const allowances = createPartAllowances(store);
  const noticeBrowser = createBrowserNotice();
  const robotsWaits = createSharedWaits();

  async function checkDestination(url: URL): Promise<void> {
    await refuseIfExcluded(url, dependencies);
    // A public site could not reach this bot's key directory or its page.
    if (hasLoopbackOrigin && !isLoopback(url)) {
      throw new RefusalError(
        "address-refused",
        url,
        "a bot whose origin is loopback fetches only loopback sites, by names such as localhost and shop.localhost",
      );
    }
  }

  async function issuePermit(
    outgoing: OutboundRequest,
    waitForLease: () => Promise<Lease>,
    robots?: Robots,
    ownTimeouts: Timeouts = timeouts,
  ): Promise<RequestPermit> {
    const { url, method, readBody, callerId, signal, waitSignal = signal, override } = outgoing;
    const lease = await waitForLease();
    let record: RecordHandle | undefined;
    try {
      const body = readBody ? await readBody(waitSignal) : outgoing.body;
      // An exclusion may have been added during the wait for the lease.
      await checkDestination(url);
      await override?.();
      let keyId: string | undefined;
      const headers = await sign({ url, method, body }, async (_method, _url, id) => void (keyId = id));
      record = await store.record({
        kind: "sent",
        method,
        url,
        callerId,
        override: override !== undefined,
        keyId,
      });
      // Check again, since writing the record or the override can be slow.
      await refuseIfExcluded(url, dependencies);
      signal?.throwIfAborted();
      if (!lease.isPaused()) {
        const limits = startTimeLimits(ownTimeouts, signal, dependencies.setBackgroundTimeout);
        const request = { headers, ...trackRequest(lease, record, limits, clock) };
        return withContentSignal(request, { url, method, override }, robots);
      }
    } catch (error) {
      record?.delete();
      lease.release();
      throw error;
    }
    // Another request got a 429 or a 503 in the meantime, so this one waits again.
    record.delete();
    lease.release();
    return issuePermit(outgoing, waitForLease, robots, ownTimeouts);
  }

  const fetchRobotsDocument: FetchRobotsDocument = async (url, limits, redirectedFrom) => {
    await checkDestination(url);
    const { origin } = redirectedFrom[0] ?? url;
    const waitForLease = (): Promise<Lease> =>
      robotsWaits.waitForTurn(origin, (terms) => pacer(url, { redirectedFrom }, terms));
    const maxRequestSeconds = Math.min(limits.timeoutMs / 1000, timeouts.maxRequestSeconds);
    // Several callers share this fetch, so it does not take any caller's abort signal.
    const permit = await issuePermit({ url, method: "GET" }, waitForLease, undefined, {
      ...timeouts,
      maxRequestSeconds,
    });
    const { signal } = permit;
    try {
      const response = await transport(url, { headers: permit.headers, signal }, permit);
      permit.onResponse(response.status, Object.fromEntries(response.headers));
      const document = await readDocument(url, response, limits);
      permit.finish();
      return document;
    } catch (error) {
      permit.finish(error);
      if (error instanceof BotsealError) throw error;
      return toFetchFailure(error, signal);
    }
  };
  const getRobots = createRobotsCache(identity, fetchRobotsDocument, store, clock);

  async function authorizeHere(outgoing: OutboundRequest): Promise<RequestPermit> {
    const { url, signal, waitSignal = signal, onGiveUp, override } = outgoing;
    const terms: WaitTerms = { since: performance.now(), signal: waitSignal, onGiveUp };
    await checkDestination(url);
    if (!identity.renders) noticeBrowser(outgoing);
    else if (isPart(outgoing)) terms.partUntil = await allowances.take(outgoing);
    const { robots, cause } = await robotsWaits
      .join(url.origin, terms, () => getRobots(url.origin))
      .catch((error: unknown) => {
        // The URL for the caller to retry is the page's, and not that of its robots.txt.
        if (error instanceof RefusalError && error.retryAt) {
          const why = "the site's robots.txt comes first, and a pause or a delay holds that back";
          throw new RefusalError(error.code, url, why, { retryAt: error.retryAt });
        }
        throw hasCode(error, "address-refused") ? privateAddressRefusal(url) : error;
      });
    const decision = decideRobots(robots, url);
    if (!decision.allowed && !override) throw robotsRefusal(url, decision, cause);
    // Scrapy and others read robots.txt themselves before each run. Paced as a page, it would use up every delay.
    const isRobotsTxt = url.pathname + url.search === ROBOTS_PATH;
    const permit = await issuePermit(
      outgoing,
      () => pacer(url, isRobotsTxt ? {} : { robots }, terms),
      robots,
    );
    // A part that was paced as a page allows nothing, or a client could chain parts without ever asking for a page.
    if (identity.renders && !isRobotsTxt && !isPart(outgoing)) {
      const { onResponse } = permit;
      permit.onResponse = (status, headers) => {
        onResponse(status, headers);
        if (isServed(status)) allowances.grant(url);
      };
    }
    return permit;
  }

  const countRefusal = createRefusalCounter(store);
  const authorizeAndCount = withRefusalsCounted(authorizeHere, countRefusal);
  return async (outgoing) => {
    // The proxy counts its own refusals.
    const delegated = await delegateToProxy(outgoing, checkDestination).catch((error: unknown) => {
      countRefusal(outgoing, error);
      throw error;
    });
    return delegated ?? authorizeAndCount(outgoing);
  };
}
