// The service behind the My site page, for the owners of crawled sites.
import { BotsealError, hasCode } from "../../base/errors.ts";
import { createMemoryRateLimit } from "../../base/rate-limit.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import { type CheckAccess, createAccessCheck, type AccessDenial } from "../access.ts";
import { type SiteClaim, claimFromSecret, type DomainProblem, newClaim } from "../claim.ts";
import type { QueryTxt } from "../proof-check.ts";
import type { MySiteReadiness } from "../status.ts";
import { type Database, openDatabase } from "../../database/database.ts";
import type { DatabaseMetadata } from "../../database/metadata.ts";
import { databaseLocation } from "../../database/location.ts";
import { type ChangeableSite, createOwnedSite, type OwnedSite } from "./owned-site.ts";
import { createProofStore } from "./queries.ts";
import { webhookFromEnvironment } from "./webhook.ts";
import { exclusionFiles, watchExclusions } from "../../exclusions/storage/files.ts";
import { createResolver } from "../../adapters/node/resolve.ts";
import { createGuardedFetch } from "../../adapters/node/transport.ts";
import { redisFromEnvironment } from "../../adapters/redis/store.ts";
import { systemClock } from "../../adapters/web/clock.ts";
import { siteNetworkOptions } from "../../site/services/network.ts";

export interface MySiteRefusal extends Omit<AccessDenial, "code"> {
  code: AccessDenial["code"] | Exclude<MySiteReadiness, "ready">;
}

export interface MySite {
  /** Includes the database's id, if the database is usable. */
  readiness(): Promise<{ status: MySiteReadiness; databaseId?: string; isUnused?: boolean }>;
  newClaim(input: string): Promise<SiteClaim | DomainProblem>;
  claimFromSecret(secret: string): Promise<SiteClaim | undefined>;
  /** Whether the claim's proof was found at the last check. */
  wasProved(claim: SiteClaim): Promise<boolean | MySiteRefusal>;
  /** Reading the record stops when `signal` aborts. */
  read<Result>(
    claim: SiteClaim,
    work: (site: OwnedSite) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result | MySiteRefusal>;
  /** Always checks the proof again first. */
  change<Result>(
    claim: SiteClaim,
    work: (site: ChangeableSite) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result | MySiteRefusal>;
}

interface OpenedDatabase {
  database: Database;
  checkAccess: CheckAccess;
}

/** `folder` is the bot file's folder. The database is not opened until it is first needed. */
export function createMySite(identity: BotIdentity, folder: string): MySite {
  const network = siteNetworkOptions(identity.origin);
  const botOrigin = { origin: identity.origin, isTrial: network.allowLoopback === true };
  const loadFileExclusions = watchExclusions(exclusionFiles(identity, folder));
  const withinLogRate = createMemoryRateLimit(systemClock);
  const webhook = webhookFromEnvironment();
  let location: string | undefined;
  let opened: OpenedDatabase | undefined;

  function open(location: string): OpenedDatabase {
    const database = openDatabase(location, identity);
    const checkAccess = createAccessCheck({
      proofStore: createProofStore(database),
      queryTxt: createTxtLookup(network.dns),
      fetchDocument: createGuardedFetch(network),
      unprovedRateLimit: redisFromEnvironment()?.rateLimit ?? createMemoryRateLimit(systemClock),
      clock: systemClock,
    });
    return { database, checkAccess };
  }

  /** Reopens a database that was replaced. Unlike a crawler, the site caches no rules, so it needs no restart. */
  async function currentDatabase(location: string): Promise<OpenedDatabase & { metadata: DatabaseMetadata }> {
    const parts = (opened ??= open(location));
    try {
      return { ...parts, metadata: await parts.database.metadata() };
    } catch (error) {
      if (!hasCode(error, "database-replaced")) throw error;
      if (opened === parts) {
        opened = open(location);
        await parts.database.close();
      }
      return { ...opened, metadata: await opened.database.metadata() };
    }
  }

  async function withDatabase<Result>(
    work: (parts: OpenedDatabase & { metadata: DatabaseMetadata }) => Promise<Result>,
  ): Promise<Result | MySiteRefusal> {
    try {
      location ??= databaseLocation(identity, folder);
      return location ? await work(await currentDatabase(location)) : { code: "no-database" };
    } catch (error) {
      if (!(error instanceof BotsealError)) throw error;
      if (withinLogRate("database", 1)) console.error(`Site owners cannot be served. ${adviceFor(error)}`);
      return { code: "database-unavailable" };
    }
  }

  function withAccess<Result>(
    claim: SiteClaim,
    purpose: Parameters<CheckAccess>[1],
    work: (site: ChangeableSite) => Promise<Result>,
    signal: AbortSignal | undefined,
  ): Promise<Result | MySiteRefusal> {
    return withDatabase<Result | MySiteRefusal>(async ({ database, checkAccess, metadata }) => {
      const access = await checkAccess(claim, purpose);
      if ("code" in access) return access;
      try {
        return await work(
          createOwnedSite({ identity, database, metadata, access, loadFileExclusions, signal, webhook }),
        );
      } catch (error) {
        // Nobody is left to read the answer.
        if (signal?.aborted && error === signal.reason) return { code: "busy" };
        throw error;
      }
    });
  }

  return {
    async readiness() {
      const metadata = await withDatabase(async (parts) => parts.metadata);
      if (isRefusal(metadata)) return { status: metadata.code as MySiteReadiness };
      return { status: "ready", databaseId: metadata.id, isUnused: metadata.crawled === 0 };
    },
    newClaim: (input) => newClaim(input, botOrigin),
    claimFromSecret: (secret) => claimFromSecret(secret, botOrigin),
    wasProved: ({ proof }) =>
      withDatabase(async ({ database }) => (await createProofStore(database).get(proof)) !== undefined),
    read: (claim, work, signal) => withAccess(claim, "read", work, signal),
    change: (claim, work, signal) => withAccess(claim, "change", work, signal),
  };
}

export function isRefusal(result: unknown): result is MySiteRefusal {
  return typeof result === "object" && result !== null && "code" in result;
}

function createTxtLookup(server: string | undefined): QueryTxt {
  return async (name) => {
    try {
      // A new resolver has an empty cache, so a record that was removed is not found again.
      const records = await createResolver(server).resolveTxt(name);
      return records.map((pieces) => pieces.join(""));
    } catch (error) {
      return ["ENOTFOUND", "ENODATA", "EBADNAME"].some((code) => hasCode(error, code)) ? [] : undefined;
    }
  };
}

/** A missing database's own advice is for crawlers. A site that is deployed from git alone never had the file. */
function adviceFor(error: BotsealError): string {
  if (error.code !== "database-missing") return error.message;
  return `${error.message.split("\n")[0]} The key directory and the other pages do not need it. For My site, give the site the crawlers' database.`;
}
