/**
 * The field names that servers, CDNs and dashboards use for each part of a request. They are in lower case,
 * without punctuation, in order of preference.
 */
const FIELD_NAMES = {
  address: `clientip remoteaddr remoteip clienthost cip clientaddr downstreamremoteaddress clientipaddress
    clientaddress remoteaddress sourceip calleripaddress requestip requestmetadataip ipaddress address ip client remotehost`,
  time: `starttime startutc timeiso8601 edgestarttimestamp time ts timestamp timelocal msec datetime timeutc
    timestamputc timegenerated timestampms timemicros metadatatimestamp`,
  date: "date",
  zone: "zone",
  requestLine: "request requestline",
  method: "method requestmethod clientrequestmethod csmethod httpmethod verb",
  scheme: "scheme clientrequestscheme requestscheme csprotocol",
  host: "httphost clientrequesthost xhostheader authority originalhost requesthost host cshost vhost servername domain",
  target: `target originalrequesturiwithargs requesturi clientrequesturi requesturl url xenvoyoriginpath xenvoyoriginalpath requestpath uri
    path csuristem csuri clientrequestpath`,
  query: "csuriquery querystring args query",
  status: `status edgeresponsestatus downstreamstatus responsestatus responsecode statuscode scstatus httpstatus
    httpstatuscode`,
  bytes: `bodybytessent bytessent edgeresponsebytes downstreamcontentsize responsebodysize responsesize
    responsebytesize responsebytes scbytes sentbytes bytes size`,
  userAgent:
    "useragent httpuseragent clientrequestuseragent requestuseragent csuseragent useragentheader requestmetadatauseragent ua",
  referrer:
    "referer httpreferer referrer httpreferrer clientrequestreferer requestreferer csreferer csreferrer referrerheader",
  cloudFrontEdge: "xedgelocation",
  source: "clientrequestsource workersubrequest",
  "x-forwarded-for": "httpxforwardedfor xforwardedfor requestxforwardedfor csxforwardedfor forwardedfor xff",
  "signature-agent": "signatureagent httpsignatureagent requestsignatureagent cssignatureagent",
  "signature-input": "signatureinput httpsignatureinput requestsignatureinput cssignatureinput",
  signature: "httpsignature signature requestsignature cssignature",
  "content-digest": "contentdigest httpcontentdigest",
};

export type RequestPart = keyof typeof FIELD_NAMES;
export const REQUEST_PARTS = Object.keys(FIELD_NAMES) as RequestPart[];

/**
 * What a field holds: a known part of the request, or another request header. For a part, the field with the
 * lowest rank wins.
 */
export type FieldRole = { part: RequestPart; rank: number } | { part: "header"; name: string };

const ROLES_BY_NAME = new Map(
  Object.entries(FIELD_NAMES).flatMap(([part, names]) =>
    names.split(/\s+/).map((name, rank) => [name, { part: part as RequestPart, rank }] as const),
  ),
);

// How nginx, Traefik and the W3C format name the field for a request header.
const HEADER_FIELD = /^(?:http_(\w+)|request_([A-Z][\w-]*)|cs\(([\w-]+)\))$/;

// The names in a log repeat on every line.
const roleCache = new Map<string, FieldRole | null>();
const MAX_CACHED_NAMES = 2000;
const MAX_NAME_LENGTH = 100;

export function fieldRole(name: string): FieldRole | null {
  if (name.length > MAX_NAME_LENGTH) return null;
  let role = roleCache.get(name);
  if (role === undefined) {
    role = ROLES_BY_NAME.get(name.toLowerCase().replace(/[^a-z\d]/g, "")) ?? headerRole(name);
    if (roleCache.size < MAX_CACHED_NAMES) roleCache.set(name, role);
  }
  return role;
}

function headerRole(field: string): FieldRole | null {
  const name = HEADER_FIELD.exec(field)?.slice(1).join("");
  return name ? { part: "header", name: name.toLowerCase().replaceAll("_", "-") } : null;
}
