// One request, as each server, proxy and CDN logs it.
export const AGENT = "Mozilla/5.0 (compatible; PeerBot/3.0; +https://peer.test/bot)";
export const REQUEST = {
  address: "198.51.100.23",
  time: Date.parse("2027-01-15T07:30:05Z") / 1000,
  method: "GET",
  target: "/shoes?size=9",
  status: 404,
  bytes: 1234,
  userAgent: AGENT,
};

const IP = REQUEST.address;
const ISO = "2027-01-15T07:30:05Z";
const LOCAL = "15/Jan/2027:08:30:05 +0100";
const PATH = REQUEST.target;
const LINE = `GET ${PATH} HTTP/1.1`;
const json = JSON.stringify;

export const COMBINED = `${IP} - - [${LOCAL}] "${LINE}" 404 1234 "-" "${AGENT}"`;

const NGINX_JSON = {
  time_iso8601: ISO,
  remote_addr: IP,
  request: LINE,
  status: "404",
  body_bytes_sent: "1234",
  http_user_agent: AGENT,
};

export const LINE_LAYOUTS = {
  combined: COMBINED,
  "combined, with a virtual host": `shop.test:443 ${COMBINED}`,
  "combined, with an address as its virtual host": `192.0.2.80:443 ${COMBINED}`,
  "combined, with a quoted address": COMBINED.replace(IP, `"${IP}"`),
  "combined, with a port": COMBINED.replace(IP, `${IP}:50123`),
  "combined, after an empty X-Forwarded-For": `- ${COMBINED}`,
  "combined, without identity and user": COMBINED.replace(" - -", ""),
  "combined, without the referrer": COMBINED.replace(' "-"', ""),
  "combined, with the referrer last": `${COMBINED.replace(' "-"', "")} "https://a.test/"`,
  "combined, with a timing before the referrer": COMBINED.replace(' "-"', ' 0.004 "-"'),
  "combined, with a blank timing before the referrer": COMBINED.replace(' "-"', ' "-" "-"'),
  "combined, with a host before the referrer": COMBINED.replace(' "-"', ' "shop.test" "-"'),
  "combined, with a host before the request": COMBINED.replace('] "', '] shop.test "'),
  "combined, with an ISO time": COMBINED.replace(LOCAL, "2027-01-15T08:30:05+01:00"),
  "combined, with a quoted status": COMBINED.replace("404", '"404"'),
  ISPConfig: `shop.test ${COMBINED}`,
  CloudPanel: `${COMBINED} "-"`,
  "WP Engine's Apache-style log": COMBINED.replace(" - -", " shop.test -"),
  LiteSpeed: `"${COMBINED}"`,
  "combined, saved by a spreadsheet": `"${COMBINED.replaceAll('"', '""')}"`,
  HestiaCP: `${IP} - - [${LOCAL}] ${LINE} "404" 1234 "-" "${AGENT}" "-"`,
  Kinsta: `shop.test ${IP} [${LOCAL}] GET "${PATH}" HTTP/2.0 404 "-" "${AGENT}" ${IP} "/index.php?size=9" - - 1234 0.004 0.004`,
  Bunny: `MISS|404|${REQUEST.time}204|1234|7|${IP}|-|https://shop.test${PATH}|DE|${AGENT}|6f1c0a5e|US`,
  KeyCDN: `${REQUEST.time}.204|defr|${IP}|404|1234|uid1|zid2|shop.test|MISS|"${LINE}"|[${LOCAL}]|"-"|"${AGENT}"|https|TLSv1.3|US|CA|"AS64496 Net"|-`,
  "Amazon S3": `6f1c0a5e shop.test [${LOCAL}] ${IP} - 7BE1A0 WEBSITE.GET.OBJECT shoes "${LINE}" 404 NoSuchKey 1234 - 12 - "-" "${AGENT}" - Ab1+x= - - - shop.test - - -`,
  "Azure Storage Analytics": `2.0;2027-01-15T07:30:05.2045181Z;GetBlob;AnonymousClientOtherError;404;4;4;anonymous;;shop;blob;"https://shop.test${PATH}";"/shop/shoes";6f1c;0;${IP}:50123;2009-09-19;310;0;265;1234;0;;;""0x8D1"";Friday, 15-Jan-27 07:00:00 GMT;;"${AGENT}";;;;;;;;;;`,
  "ingress-nginx": `${COMBINED} 310 0.004 [default-shop-80] [] 10.1.0.7:80 1234 0.004 404 6f1c`,
  "Traefik's common format": `${COMBINED} 17 "shop@docker" "http://10.1.0.7:80" 4ms`,
  "AWS Application Load Balancer": `h2 2027-01-15T07:30:05.204518Z app/shop/7be1 ${IP}:50123 10.1.0.7:80 0.001 0.004 0.000 404 404 310 1234 "GET https://shop.test:443${PATH} HTTP/2.0" "${AGENT}" TLS_AES_128_GCM_SHA256 TLSv1.3 arn:aws:x "Root=1-5" "shop.test" "-" 0`,
  "AWS Classic Load Balancer": `2027-01-15T07:30:05.204518Z shop ${IP}:50123 10.1.0.7:80 0.001 0.004 0.000 404 404 0 1234 "GET http://shop.test:80${PATH} HTTP/1.1" "${AGENT}" - -`,
  HAProxy: `${IP}:50123 [15/Jan/2027:07:30:05.204] web~ shop/one 0/0/1/3/4 404 1234 - - ---- 2/2/0/0/0 0/0 {shop.test|${AGENT}|https://a.test/} {text/html} "${LINE}"`,
  "Nginx Proxy Manager": `[${LOCAL}] - 502, 404 404 - GET https shop.test "${PATH}" [Client ${IP}] [Length 1234] [Gzip 2.10] [Sent-to 10.1.0.7] "${AGENT}" "-"`,
  "Nginx Proxy Manager's standard format": `[${LOCAL}] 404 - GET https shop.test "${PATH}" [Client ${IP}] [Length 1234] [Gzip -] "${AGENT}" "-"`,
  Envoy: `[2027-01-15T07:30:05.204Z] "${LINE}" 404 - 0 1234 4 3 "${IP}" "${AGENT}" "6f1c" "shop.test" "10.1.0.7:80"`,
  Istio: `[2027-01-15T07:30:05.204Z] "${LINE}" 404 - via_upstream - "-" 0 1234 4 3 "-" "${AGENT}" "6f1c" "shop.test" "10.1.0.7:80" outbound|80||shop 10.1.0.2:4100 10.1.0.2:8080 ${IP}:50123 - default`,
  "nginx JSON": json(NGINX_JSON),
  Caddy: json({
    ts: REQUEST.time + 0.2,
    request: {
      remote_ip: "10.1.0.2",
      client_ip: IP,
      method: "GET",
      uri: PATH,
      headers: { "User-Agent": [AGENT] },
    },
    bytes_read: 7,
    size: 1234,
    status: 404,
    resp_headers: { Server: ["Caddy"] },
  }),
  Cloudflare: json({
    EdgeStartTimestamp: REQUEST.time * 1e9,
    ClientIP: IP,
    ClientRequestMethod: "GET",
    ClientRequestURI: PATH,
    ClientRequestUserAgent: AGENT,
    EdgeResponseStatus: 404,
    EdgeResponseBytes: 1234,
  }),
  "Envoy JSON": json({
    start_time: ISO,
    downstream_remote_address: `${IP}:50123`,
    method: "GET",
    "x-envoy-origin-path": PATH,
    "user-agent": AGENT,
    "x-forwarded-for": null,
    response_code: 404,
    bytes_received: 7,
    bytes_sent: 1234,
  }),
  "Traefik JSON": json({
    ClientAddr: "10.1.0.2:50123",
    ClientHost: IP,
    StartUTC: "2027-01-15T07:30:05.204518331Z",
    RequestMethod: "GET",
    RequestPath: PATH,
    OriginStatus: 200,
    DownstreamStatus: 404,
    DownstreamContentSize: 1234,
    "request_User-Agent": AGENT,
    time: "2027-01-15T07:30:06Z",
  }),
  Fastly: json({
    timestamp: "2027-01-15T07:30:05+0000",
    client_ip: IP,
    url: PATH,
    request_method: "GET",
    request_user_agent: AGENT,
    response_status: 404,
    response_body_size: 1234,
  }),
  "Google Cloud": json({
    httpRequest: {
      remoteIp: IP,
      serverIp: "10.1.0.7",
      requestMethod: "GET",
      requestUrl: `https://shop.test${PATH}`,
      userAgent: AGENT,
      status: 404,
      responseSize: "1234",
    },
    timestamp: "2027-01-15T07:30:05.204518Z",
  }),
  "CloudFront JSON": json({
    "timestamp(ms)": `${REQUEST.time}204`,
    "c-ip": IP,
    "cs-method": "GET",
    "cs-uri-stem": PATH,
    "sc-status": "404",
    "sc-bytes": "1234",
    "cs-user-agent": AGENT.replaceAll(" ", "%20"),
  }),
  "Azure Front Door": json({
    time: ISO,
    category: "FrontDoorAccessLog",
    properties: {
      httpMethod: "GET",
      requestUri: `https://shop.test:443${PATH}`,
      requestBytes: "310",
      responseBytes: "1234",
      userAgent: AGENT,
      clientIp: IP,
      httpStatusCode: "404",
    },
  }),
  "Azure Application Gateway": json({
    timeStamp: ISO,
    properties: {
      clientIP: IP,
      httpMethod: "GET",
      originalRequestUriWithArgs: PATH,
      requestUri: "/shoes",
      userAgent: AGENT,
      httpStatus: 404,
      sentBytes: 1234,
    },
  }),
  "Cloudflare R2": json({
    $metadata: { timestamp: REQUEST.time * 1000, service: "shop" },
    request: { bytes: 0, method: "GET", uri: PATH },
    response: { bytes: 1234, status: 404 },
    requestMetadata: { ip: IP, userAgent: AGENT },
  }),
  Vercel: json({
    timestamp: REQUEST.time * 1000 + 3000,
    path: "/[product]",
    proxy: {
      timestamp: REQUEST.time * 1000,
      clientIp: IP,
      method: "GET",
      path: PATH,
      userAgent: [AGENT],
      statusCode: 404,
      responseByteSize: 1234,
    },
  }),
};

const HEADING = ["Time", "Client IP", "Method", "Path", "Status", "Bytes", "User Agent"];
const ROW = [ISO, IP, "GET", PATH, 404, '"1,234"', `"${AGENT}"`];

/** Layouts that take more than one line. */
export const FILE_LAYOUTS = {
  CloudFront: [
    "#Version: 1.0",
    "#Fields: date time sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(User-Agent) cs-uri-query x-forwarded-for",
    `2027-01-15\t07:30:05\t1234\t${IP}\tGET\td1.cdn.test\t/shoes\t404\t${AGENT.replaceAll(" ", "%20")}\tsize=9\t-`,
  ].join("\n"),
  IIS: [
    "#Software: Microsoft Internet Information Services 10.0",
    "#Fields: date time c-ip",
    "#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status sc-bytes cs-bytes",
    `2027-01-15 07:30:05 10.1.0.7 GET /shoes size=9 ${IP} ${AGENT.replaceAll(" ", "+")} 404 1234 310`,
  ].join("\r\n"),
  "Google Cloud Storage": [
    '"time_micros","c_ip","c_ip_type","cs_method","cs_uri","sc_status","cs_bytes","sc_bytes","cs_referer","cs_user_agent"',
    `"${REQUEST.time}204518","${IP}","1","GET","${PATH}","404","0","1234","","${AGENT}"`,
  ].join("\n"),
  "a JSON array": json([NGINX_JSON], null, 2),
  "a JSON array on one line": json([NGINX_JSON]),
  "JSON spread over lines": json(NGINX_JSON, null, 2),
  CSV: `${HEADING}\n${ROW}\n,,,,,,`,
  "CSV with semicolons": `\uFEFFsep=;\r\n${HEADING.join(";").toUpperCase()}\r\n${ROW.join(";")}`,
  "CSV with tabs": `${HEADING.join("\t")}\n${ROW.join("\t")}`,
};

export const WRAPPERS = {
  Kubernetes: (line) => `2027-01-15T09:00:00.123456789Z stdout F ${line}`,
  "Docker's json-file": (line) => json({ log: `${line}\n`, stream: "stdout", time: "2027-01-15T09:00:00Z" }),
  "docker compose": (line) => `proxy-1  | ${line}`,
  syslog: (line) => `Jan 15 09:00:00 edge proxy[812]: ${line}`,
  "syslog with an ISO time": (line) => `2027-01-15T09:00:00.123456+00:00 edge proxy: ${line}`,
  grep: (line) => `/var/log/proxy/access.log.2:${line}`,
};
