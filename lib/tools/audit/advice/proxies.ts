// The finding that the log holds a proxy's addresses, and how to log the visitors' own.
import { cdnRanges } from "../../../verify/proxies/cdns.ts";
import { formatShare } from "../../drawing/format.ts";
import type { Audit } from "../types.ts";
import { type AuditFinding, WEIGHT } from "./finding.ts";

const DETAIL =
  "No crawler behind a proxy can be checked by its address, and your server cannot refuse a visitor's address. A rule on one of the logged addresses would shut out everybody who comes through it.";
const ALLOW_LIST =
  "If your server lets in only the proxy's addresses, move that rule to your firewall first, or it will then refuse everybody.";

export function proxyFinding(audit: Audit): AuditFinding | undefined {
  const [proxy] = audit.proxies;
  if (!proxy || !audit.notices.includes("proxy-addresses")) return undefined;
  const share = formatShare(proxy.requests, audit.bots.requests + audit.others.requests);
  const whose =
    { cloudflare: "Cloudflare's", private: "a local proxy's", forwarded: "a proxy's" }[proxy.name] ??
    `a CDN's (${proxy.name})`;
  const finding = {
    weight: WEIGHT.needsRepair,
    headline: `Your log has ${whose} address for ${share} of your visitors' requests`,
    detail: DETAIL,
  };
  const trusted = cdnRanges(proxy.name) ? proxy.name : "and the proxy's address";
  const first = audit.hasForwardedFor
    ? `First run this audit again with --trusted-proxy ${trusted}, because the log already has your visitors' addresses in X-Forwarded-For. To refuse addresses in your server, it must see them too. `
    : "";
  if (proxy.name !== "cloudflare")
    return {
      ...finding,
      advice: `${first}Have your server take the address from the proxy's X-Forwarded-For, with set_real_ip_from and real_ip_header in nginx, or mod_remoteip in Apache. ${ALLOW_LIST}`,
      steps: [],
    };

  const ranges = cdnRanges("cloudflare")!.map(([address, bits]) => `${address}/${bits}`);
  return {
    ...finding,
    advice: `${first}Have your server log each visitor's own address${first ? "" : ", and audit the new log in a day or two"}. Until then, refuse addresses only in Cloudflare's own rules. ${ALLOW_LIST}`,
    steps: [
      {
        caption:
          "For nginx, put this in the http block, as /etc/nginx/conf.d/cloudflare-ranges.conf. docs/gate-on-a-php-site.md has a script that keeps the ranges current.",
        lines: [...ranges.map((range) => `set_real_ip_from ${range};`), "real_ip_header CF-Connecting-IP;"],
      },
    ],
    otherSteps: [
      {
        caption: "For Apache, run “a2enmod remoteip”, and put this in your VirtualHost:",
        lines: ["RemoteIPHeader CF-Connecting-IP", ...ranges.map((range) => `RemoteIPTrustedProxy ${range}`)],
      },
    ],
  };
}
