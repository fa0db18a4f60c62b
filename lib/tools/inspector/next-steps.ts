import { DIRECTORY_PATH } from "../../protocol/constants.ts";
import { parseHttpUrl } from "../../protocol/http/host.ts";
import { fieldValue } from "../../protocol/http/message.ts";
import { declaredNameOf } from "../../verify/crawlers/declared-name.ts";
import { BOT_NAME } from "../blocking/bot-names.ts";
import type { ReportLink } from "../report.ts";
import type { RequestConclusion } from "./conclude.ts";
import { NEXT_STEPS, type ReportContext } from "./explanation.ts";

/** A step that leads to another tool carries its subject, because an empty tool is about the site's own bot. */
export function nextStepLink(
  step: keyof typeof NEXT_STEPS,
  result: RequestConclusion,
  context: ReportContext,
): ReportLink {
  const link = { text: context.words.inspector.next[step], href: NEXT_STEPS[step] };
  if (step === "robots") return { ...link, fields: { token: robotsName(result, context), many: "" } };
  // My site reads log lines, and can match only one that has a time.
  if (step === "record" && context.paste && result.captured.time !== undefined)
    return { ...link, fields: context.paste };
  if (step !== "doctor") return link;
  const agent = parseHttpUrl(result.inspection.verdict.claimedAgent ?? "");
  // The doctor reads an origin's well-known directory, and so can say nothing of keys that are elsewhere.
  if (agent?.pathname !== DIRECTORY_PATH) return nextStepLink("signatures", result, context);
  return { ...link, fields: { origin: agent.origin } };
}

/** Empty if the bot gives no name that robots.txt could hold, or borrows the name of the site's own. */
function robotsName({ identification, inspection }: RequestConclusion, { identity }: ReportContext): string {
  const declared = declaredNameOf(fieldValue(inspection.request.fields, "user-agent") ?? "");
  const ownNames = [identity.token, ...identity.retiredTokens].map((name) => name.toLowerCase());
  const names = [identification.claimed, declared?.name];
  return names.find((name) => name && BOT_NAME.test(name) && !ownNames.includes(name.toLowerCase())) ?? "";
}
