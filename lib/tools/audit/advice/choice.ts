// The one choice in which the findings end, with one command for each target.
import { parseRange } from "../../../protocol/http/address.ts";
import { resolveBotName } from "../../../verify/crawlers/block-list.ts";
import { type BlockingChoice, lower } from "../../blocking/choice.ts";
import { isCategory } from "../../blocking/input.ts";
import type { Card } from "../../drawing/page.ts";
import type { Audit } from "../types.ts";
import { isSafeName, KNOWN_COLLECTORS } from "./bots.ts";
import { type AuditFinding, listSome } from "./finding.ts";

/** Stands for the list when nothing is refused unasked. `botseal rules` does not take it for a name. */
const PLACEHOLDER = "...";
const MAX_LISTED = 8;
const MAX_REPEATED = 50;

interface Target {
  name: string;
  caption: string;
  /** The file that the command reads and replaces. */
  file?: string;
  /** It sees visitors' own addresses even behind a proxy. */
  isInFront?: boolean;
}

const TARGETS: Target[] = [
  {
    name: "nginx",
    file: "botseal.conf",
    caption:
      "For nginx, run this, put the line “include /full/path/to/botseal.conf;” at the top of your server block, and reload:",
  },
  {
    name: "apache",
    file: "botseal.conf",
    caption: "For Apache, include the file at the top of your VirtualHost:",
  },
  {
    name: "caddy",
    file: "botseal.conf",
    caption: "For Caddy, import the file at the top of your site block:",
  },
  {
    name: "cloudflare",
    isInFront: true,
    caption: "For Cloudflare, paste what this prints into a custom rule:",
  },
  {
    name: "policy",
    file: "policy.json",
    isInFront: true,
    caption: "For the gate, which keeps the other rules of its policy:",
  },
];

export function choiceCard(
  findings: AuditFinding[],
  audit: Audit,
  remembered: BlockingChoice,
  isBehindProxy: boolean,
): Card | undefined {
  const added = withoutCovered(findings.flatMap(({ toRefuse = [] }) => toRefuse));
  if (added.length === 0 && !findings.some(({ leavesChoice }) => leavesChoice)) return undefined;
  const chosenBefore = [...remembered.values()]
    .slice(0, MAX_REPEATED)
    .filter(({ name, access }) => access === "block" && isSafeToRepeat(name, audit))
    .map(({ name }) => name);
  const kept = [...chosenBefore, ...findings.flatMap(({ toKeep = [] }) => toKeep)];
  const whole = withoutCovered([...added, ...kept]);
  const addresses = whole.filter((entry) => parseRange(entry));
  const names = [
    ...whole.filter(isCategory),
    ...whole.filter((entry) => !isCategory(entry) && !addresses.includes(entry)),
  ];
  const stays = whole.filter((entry) => !added.includes(entry));

  const listFor = (entries: string[]): string[] => (added.length > 0 ? entries : [...entries, PLACEHOLDER]);
  const mayAddName = added.length === 0 && findings.some(({ leavesChoice }) => leavesChoice === "name");
  const robots = (names.length > 0 || mayAddName) && {
    caption: "First ask the bots to stay away. Run this, and publish the new robots.txt:",
    lines: [
      `${rulesCommand(mayAddName ? listFor(names) : names, "robots")} --robots robots.txt --keep${saveAs("robots.txt")}`,
    ],
  };
  const servers = TARGETS.flatMap(({ name, file, caption, isInFront }) => {
    const list = listFor(isBehindProxy && !isInFront ? names : [...names, ...addresses]);
    // With addresses alone, the rules for bots stay as they are.
    const memory = robots
      ? ` --robots robots.txt --keep${file ? ` ${file}` : ""}`
      : file
        ? ` --keep ${file}`
        : "";
    return list.length > 0
      ? { caption, lines: [rulesCommand(list, name) + memory + (file ? saveAs(file) : "")] }
      : [];
  });
  const detail = [
    added.length === 0 &&
      "The findings name some that you could refuse, but only you can tell whether you want them.",
    stays.length > 0 && `The commands also keep ${listSome(stays, MAX_LISTED)}, which you refused earlier.`,
    "With --keep, each command adds to what you chose with Botseal before, so never leave it out. To take back a bot, a category or an address, run the same commands with --except and its name. It then stays let in, whatever later reports advise. To take back a rule that you pasted by hand, delete its lines.",
    isBehindProxy &&
      addresses.length > 0 &&
      "Your server sees only your proxy's address, so only Cloudflare's and the gate's commands have the addresses.",
  ];
  return {
    headline: added.length > 0 ? `Refuse ${listSome(added, MAX_LISTED)}` : "You need not refuse anybody new",
    detail: detail.filter(Boolean).join(" "),
    advice: `${added.length > 0 ? "Run" : `Nothing, unless you decide to refuse one of them. In that case, write it in place of “${PLACEHOLDER}”, run`} the commands where you ran the audit, and keep the files that they write.${robots ? " First save your site's present robots.txt there, or an empty file if it has none." : ""} If you change the list, change it in each command before you run any. To see whether it works, audit again with --from and the time of the change.`,
    steps: [...(robots ? [robots] : []), ...servers.slice(0, 1)],
    otherSteps: servers.slice(1),
  };
}

/** Whatever else the file remembers is kept by --keep, without the report advising it. */
function isSafeToRepeat(name: string, audit: Audit): boolean {
  return isCategory(name)
    ? KNOWN_COLLECTORS.includes(name)
    : KNOWN_COLLECTORS.includes(resolveBotName(name)!.category) && isSafeName(name, audit);
}

/** Leaves out repeats, and the names that a category in the list takes in. */
function withoutCovered(entries: string[]): string[] {
  const unique = [...new Map(entries.map((entry) => [lower(entry), entry])).values()];
  return unique.filter((entry) => {
    const bot = isCategory(entry) || parseRange(entry) ? undefined : resolveBotName(entry);
    return !bot || bot.unlisted || !unique.includes(bot.category);
  });
}

function rulesCommand(list: string[], target: string): string {
  const text = list.join(",");
  return `npx botseal rules --block ${text.includes(" ") ? `"${text}"` : text} --for ${target}`;
}

/** The shell would empty the file before the command could read it, and a command that fails must leave it whole. */
function saveAs(file: string): string {
  return ` > ${file}.new && mv ${file}.new ${file}`;
}
