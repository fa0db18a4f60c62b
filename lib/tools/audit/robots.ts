import { getOrCreate } from "../../base/maps.ts";
import { BotsealError } from "../../base/errors.ts";
import { looksLikeHtml } from "../../protocol/http/freshness.ts";
import { decideRobots, parseRobots, type Robots } from "../../protocol/robots/decide.ts";
import { parseDirectives, isUtf16, agentNamesIn, fullAgentName } from "../../protocol/robots/parse.ts";

/** Whether robots.txt disallows this path and query for this bot. */
export type IsDisallowed = (name: string, userAgent: string, target: string) => boolean;

export function createRobotsCheck(content: string | Uint8Array): IsDisallowed {
  const body = typeof content === "string" ? new TextEncoder().encode(content) : content;
  if (isUtf16(body) || looksLikeHtml(body)) {
    throw new BotsealError(
      "file-unreadable",
      `The robots.txt is ${isUtf16(body) ? "in UTF-16" : "an HTML page"}.`,
      {
        hint: "Give the file as the site serves it, in UTF-8.",
      },
    );
  }
  const userAgentLines = [...parseDirectives(body)].filter(({ field }) => field === "user-agent");
  const namesInFile = new Set(userAgentLines.flatMap(({ value }) => agentNamesIn(value)));
  const groups = new Map<string, Robots>();

  /** Googlebot-Image is counted as Googlebot, but obeys a group of its own if there is one. */
  function groupNameFor(name: string, userAgent: string): string {
    const start = userAgent.toLowerCase().indexOf(name.toLowerCase());
    const names = [start < 0 ? "" : fullAgentName(userAgent.slice(start)), fullAgentName(name)];
    return names.find((each) => namesInFile.has(each)) ?? "*";
  }

  return (name, userAgent, target) => {
    if (!target.startsWith("/")) return false;
    const token = groupNameFor(name, userAgent);
    const robots = getOrCreate(groups, token, () => parseRobots(body, { token }));
    const { allowed, doubt } = decideRobots(robots, new URL(`http://site${target}`));
    return !allowed && !doubt;
  };
}
