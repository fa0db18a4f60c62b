import * as z from "zod";
import { BotsealError } from "../../../base/errors.ts";
import { createOptionsCheck, option, type OptionChecks } from "../../../base/options.ts";
import { type Clock, unixSeconds } from "../../../base/time.ts";
import type { BotIdentity } from "../../../bot/file/types.ts";
import type { KeyStatus } from "../../../bot/keys/state.ts";
import type { FetchFailure } from "../../../protocol/http/document.ts";
import { parseOriginInput } from "../../../protocol/http/host.ts";
import {
  diagnose,
  type Diagnosis,
  type DirectoryResponse,
  DOCTOR_MAX_BYTES,
  fetchForDoctor,
} from "../../../tools/doctor/doctor.ts";
import { ownBot } from "../../../tools/doctor/own-bot.ts";
import { readSavedResponse } from "../../../tools/doctor/saved-response.ts";
import { systemClock } from "../../web/clock.ts";
import { nodeCryptography } from "../cryptography.ts";
import { createGuardedFetch } from "../transport.ts";
import { NETWORK_CHECKS, type NetworkSettings } from "./network-settings.ts";

/** The options of {@link checkDirectory}. */
export interface DoctorOptions extends NetworkSettings {
  /** What `curl -i` saved, to check in place of fetching: the text, or the text with a name for errors to use. */
  response?: string | { name: string; text: string } | undefined;
  /** Your bot, from `loadBot`. If the origin is its own, just its published keys must be listed, and `registration` is given. */
  bot?: { identity: BotIdentity; keys(): Promise<readonly KeyStatus[]> } | undefined;
  /** The time that keys and signatures are checked at. By default it is `Date.now`. */
  clock?: Clock | undefined;
}

const checkDoctorOptions = createOptionsCheck("checkDirectory", {
  ...NETWORK_CHECKS,
  response: z.union(
    [option.text, z.strictObject({ name: option.text, text: option.text })],
    "Give the text that curl -i saved, or { name, text }.",
  ),
  bot: z.looseObject({ identity: option.object, keys: option.callback }, "Give what loadBot resolved to."),
  clock: option.callback,
} satisfies OptionChecks<DoctorOptions>);

/**
 * Checks an origin's key directory as verifiers would, as `botseal doctor` does. A directory that is broken or out
 * of reach is reported as a finding, and does not cause a rejection.
 *
 * @example
 * ```ts
 * import { checkDirectory } from "botseal";
 *
 * const { profiles, findings } = await checkDirectory("https://bot.example");
 * if (profiles.cloudflare === "fail") console.log(findings.filter(({ fails }) => fails.includes("cloudflare")));
 * ```
 */
export async function checkDirectory(origin: string, options: DoctorOptions = {}): Promise<Diagnosis> {
  checkDoctorOptions(options);
  const site = typeof origin === "string" && parseOriginInput(origin);
  if (!site) {
    throw new BotsealError(
      "bad-argument",
      `${JSON.stringify(origin)} is not an origin, such as https://bot.example.`,
    );
  }
  const { bot, clock = systemClock } = options;
  const response = await loadResponse(site, options);
  const own = bot?.identity.origin === site ? ownBot(bot.identity, await bot.keys()) : undefined;
  return diagnose(site, response, { now: unixSeconds(clock), cryptography: nodeCryptography, own });
}

async function loadResponse(
  origin: string,
  options: DoctorOptions,
): Promise<DirectoryResponse | FetchFailure> {
  const { response } = options;
  if (response === undefined) return fetchForDoctor(origin, createGuardedFetch(options));
  const { name, text } = typeof response === "string" ? { name: "The response", text: response } : response;
  if (Buffer.byteLength(text) > DOCTOR_MAX_BYTES)
    throw new BotsealError("file-unreadable", `${name} is over the limit of ${DOCTOR_MAX_BYTES} bytes.`);
  return readSavedResponse(text, name);
}
