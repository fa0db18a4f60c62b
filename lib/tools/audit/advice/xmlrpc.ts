// The rules that close WordPress's xmlrpc.php. They spare Jetpack, through which WooCommerce's payments also work.
import { networkRegex } from "../../blocking/servers.ts";
import type { Card } from "../../drawing/page.ts";

type Advice = Pick<Card, "advice" | "steps" | "otherSteps">;

/** They can change, so the first rule that is advised does not depend on them. */
const JETPACK_NETWORKS = [
  "192.0.64.0/18",
  "195.234.108.0/22",
  "122.248.245.244",
  "54.217.201.243",
  "54.232.116.4",
];

const NGINX =
  "For nginx, put this in your server block, outside any location, or at the end of botseal.conf if you include that:";
const APACHE = "For Apache, at the top of your VirtualHost, or at the end of botseal.conf:";
const CADDY = "For Caddy, at the top of your site block, or at the end of botseal.conf:";
const COST =
  "That stops pingbacks, and any app that signs in through it, such as older WordPress phone apps and desktop editors. If you need one of those, leave it open, and give every account a long password of its own.";

function apacheStep(conditions: string[]): Card["steps"][number] {
  const lines = conditions.map((condition) => `RewriteCond ${condition}`);
  return { caption: APACHE, lines: ["RewriteEngine On", ...lines, "RewriteRule /xmlrpc\\.php - [F,NC]"] };
}

function caddyStep(name: string, spared: string): Card["steps"][number] {
  const matcher = [`@${name} {`, "  path_regexp (?i)/xmlrpc\\.php", `  not ${spared}`, "}"];
  return { caption: CADDY, lines: [...matcher, `handle @${name} {`, "  respond 403", "}"] };
}

export const CLOSE_BY_QUERY: Advice = {
  advice: `Close it. ${COST} The rule leaves Jetpack working, by letting in any request with ?for=jetpack. If an attacker adds that too, your next report gives a stricter rule.`,
  steps: [
    {
      caption: NGINX,
      lines: [
        'set $botseal_xmlrpc "$uri?$arg_for";',
        'if ($botseal_xmlrpc ~* "/xmlrpc\\.php(?!\\?jetpack$)") { return 403; }',
      ],
    },
  ],
  otherSteps: [
    apacheStep(["%{QUERY_STRING} !(^|&)for=jetpack(&|$)"]),
    caddyStep("botseal_xmlrpc", "query for=jetpack"),
  ],
};

/** `hasAddresses` says whether the server itself sees each visitor's address. */
export function closeByAddress(hasAddresses: boolean): Advice {
  const advice = `Close it to all but Jetpack's own addresses. ${COST} If you use Jetpack, compare the addresses with https://jetpack.com/ips-v4.txt, now and whenever it loses its connection.`;
  const cloudflare = {
    caption: "For Cloudflare, make a custom rule with the action Block and this expression:",
    lines: [
      `lower(url_decode(http.request.uri.path)) contains "/xmlrpc.php" and not ip.src in {${JETPACK_NETWORKS.join(" ")}}`,
    ],
  };
  if (!hasAddresses)
    return {
      advice: `${advice} Your server sees only your proxy's address, so the rule belongs in that proxy.`,
      steps: [cloudflare],
    };
  const spared = JETPACK_NETWORKS.map(
    (each) => `if ($binary_remote_addr ~ "${networkRegex(each)}") { set $botseal_xmlrpc ""; } # ${each}`,
  );
  return {
    advice,
    steps: [
      {
        caption: NGINX,
        lines: [
          "set $botseal_xmlrpc $uri;",
          ...spared,
          'if ($botseal_xmlrpc ~* "/xmlrpc\\.php") { return 403; }',
        ],
      },
    ],
    otherSteps: [
      apacheStep(JETPACK_NETWORKS.map((each) => `expr "! -R '${each}'"`)),
      caddyStep("botseal_xmlrpc_strangers", `remote_ip ${JETPACK_NETWORKS.join(" ")}`),
      cloudflare,
    ],
  };
}
