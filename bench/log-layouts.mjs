// How each server writes a request of the benchmark's traffic.
const combined = ({ address, time, method, target, status, bytes, referrer = "-", agent }) =>
  `${address} - - [${time.local}] "${method} ${target} HTTP/1.1" ${status} ${bytes} "${referrer}" "${agent}"`;
const iso = ({ date, clock }) => `${date}T${clock}.204518Z`;
const timing = ({ bytes }) => (bytes / 1e5).toFixed(3);

function caddy({ address, time, method, target, status, bytes, referrer, agent }) {
  const headers = {
    "User-Agent": [agent],
    Accept: ["*/*"],
    "Accept-Encoding": ["gzip, deflate, br"],
    ...(referrer && {
      Referer: [referrer],
      "Accept-Language": ["en-GB,en;q=0.9"],
      "Sec-Fetch-Site": ["same-origin"],
    }),
  };
  return JSON.stringify({
    level: "info",
    ts: time.unix + 0.204518,
    logger: "http.log.access.log0",
    msg: "handled request",
    request: {
      remote_ip: address,
      remote_port: "50123",
      client_ip: address,
      proto: "HTTP/2.0",
      method,
      host: "shop.test",
      uri: target,
      headers,
      tls: { resumed: false, version: 772, cipher_suite: 4865, proto: "h2", server_name: "shop.test" },
    },
    bytes_read: 0,
    user_id: "",
    duration: bytes / 1e5,
    size: bytes,
    status,
    resp_headers: { Server: ["Caddy"], "Content-Type": ["text/html; charset=utf-8"] },
  });
}

/** The layouts that every run measures. The first is the one that the others are compared with. */
export const LAYOUTS = {
  stock: { line: combined },
  "added fields": { line: (hit) => `${combined(hit)} "-" rt=${timing(hit)} urt="${timing(hit)}" MISS` },
  "virtual host": { line: (hit) => `shop.test:443 ${combined(hit)}` },
  "Caddy's JSON": { line: caddy },
  "stock, scattered": { line: combined, scattered: true },
};

export const MORE_LAYOUTS = {
  "escaped quotes": { line: (hit) => combined({ ...hit, agent: String.raw`${hit.agent} \x22a\x22` }) },
  "X-Forwarded-For": { line: (hit) => `${combined(hit)} "${hit.address}"` },
  "--trusted-proxy": {
    args: ["--trusted-proxy", "cloudflare"],
    line: (hit) =>
      `${combined({ ...hit, address: `172.68.${hit.bytes % 7}.${hit.bytes % 251}` })} "${hit.address}"`,
  },
  "ingress-nginx": {
    line: (hit) =>
      `${combined(hit)} 310 ${timing(hit)} [shop-web-80] [] 10.1.0.7:80 ${hit.bytes} ${timing(hit)} ${hit.status} 6f1c0a5e9b7d4c3e8a2f1b0c9d8e7f6a`,
  },
  syslog: { line: (hit) => `Jan 12 ${hit.time.clock} web nginx[812]: ${combined(hit)}` },
  "Docker Compose": { line: (hit) => `proxy-1  | ${combined(hit)}` },
  Kubernetes: { line: (hit) => `${iso(hit.time)} stdout F ${combined(hit)}` },
  grep: { line: (hit) => `/var/log/nginx/access.log.1:${combined(hit)}` },
  "two layouts mixed": {
    line: (hit) => (hit.bytes % 2 ? combined(hit) : `shop.test ${combined(hit)} 0.004`),
  },
  "--log-format": {
    args: [
      "--log-format",
      "$time_iso8601|$remote_addr|$request|$status|$body_bytes_sent|$http_referer|$http_user_agent",
    ],
    line: ({ address, time, method, target, status, bytes, referrer = "-", agent }) =>
      `${time.date}T${time.clock}+00:00|${address}|${method} ${target} HTTP/1.1|${status}|${bytes}|${referrer}|${agent}`,
  },
  IIS: {
    heading:
      "#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port c-ip cs(User-Agent) cs(Referer) sc-status sc-bytes time-taken\r",
    line({ address, time, method, target, status, bytes, referrer = "-", agent }) {
      const [path, query = "-"] = target.split("?");
      return `${time.date} ${time.clock} 10.1.0.7 ${method} ${path} ${query} 443 ${address} ${agent.replaceAll(" ", "+")} ${referrer} ${status} ${bytes} 4\r`;
    },
  },
  CloudFront: {
    heading:
      "#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher",
    line({ address, time, method, target, status, bytes, referrer = "-", agent }) {
      const [path, query = "-"] = target.split("?");
      const request = [
        method,
        "d1.cdn.test",
        path,
        status,
        referrer,
        agent.replaceAll(" ", "%20"),
        query,
        "-",
      ];
      const edge = ["Miss", "6f1c0a5e9b7d4c3e8a2f1b0c9d8e7f6a", "shop.test", "https", 310, 0.004, "-"];
      return [
        time.date,
        time.clock,
        "CDG50-P2",
        bytes,
        address,
        ...request,
        ...edge,
        "TLSv1.3",
        "TLS_AES_128_GCM_SHA256",
      ].join("\t");
    },
  },
  CSV: {
    heading: "Time,Client IP,Method,Path,Status,Bytes,User Agent",
    line: ({ address, time, method, target, status, bytes, agent }) =>
      `${iso(time)},${address},${method},${target},${status},${bytes},"${agent}"`,
  },
  HAProxy: {
    line: ({ address, time, method, target, status, bytes, agent }) =>
      `${address}:50123 [${time.local.slice(0, 20)}.204] web~ shop/one 0/0/1/3/4 ${status} ${bytes} - - ---- 2/2/0/0/0 0/0 {${agent.replace(/[#|}]/g, "")}} "${method} ${target} HTTP/1.1"`,
  },
  "AWS load balancer": {
    line: ({ address, time, method, target, status, bytes, agent }) =>
      `h2 ${iso(time)} app/shop/7be1 ${address}:50123 10.1.0.7:80 0.001 0.004 0.000 ${status} ${status} 310 ${bytes} "${method} https://shop.test:443${target} HTTP/2.0" "${agent}" TLS_AES_128_GCM_SHA256 TLSv1.3`,
  },
  "nginx JSON": {
    line: ({ address, time, method, target, status, bytes, referrer = "", agent }) =>
      JSON.stringify({
        time_local: time.local,
        remote_addr: address,
        request: `${method} ${target} HTTP/1.1`,
        status: String(status),
        body_bytes_sent: String(bytes),
        http_referer: referrer,
        http_user_agent: agent,
      }),
  },
  "a JSON array": { heading: "[", line: (hit) => `${MORE_LAYOUTS["nginx JSON"].line(hit)},` },
  "Docker's JSON": {
    line: (hit) => JSON.stringify({ log: `${combined(hit)}\n`, stream: "stdout", time: iso(hit.time) }),
  },
};
