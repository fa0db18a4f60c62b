// Layouts whose fields are always the same. No line is in two of them, so they can be tried in any order.
import { parserFromPattern } from "../fields.ts";
import type { LineParser } from "../request.ts";
import { QUOTED } from "../text.ts";

const LOCAL_TIME = String.raw`\d\d/\w{3}/\d{4}:[\d:]{8} [+-]\d{4}`;
const UTC_TIME = String.raw`\d{4}-\d\d-\d\dT[\d:.]+Z`;

const ENVOY_START = String.raw`^\[(?<time>\d{4}-[^\]]+)\] "(?<request>[^"]*)" (?<status>\d+) [^ "]+`;
// Envoy escapes nothing. With a quote in a header, the fields cannot be told apart, and the line is not read.
const ENVOY_MIDDLE = String.raw`\d+ (?<bytes>\d+) [^ "]+(?: [^ "]+)? "(?<xff>[^"]*)" "(?<userAgent>[^"]*)" "[^"]*" "(?<host>[^"]*)" "[^"]*"`;

const PATTERNS = {
  // Classic ones lack the first word. An IPv6 address has a port but no brackets.
  "AWS load balancers": String.raw`^(?:[a-z\d]+ )?(?<time>${UTC_TIME}) [^ ]+ (?<address>[^ ]+):\d+ (?:[^ ]+ ){4}(?<status>\d{3}|-) [^ ]+ \d+ (?<bytes>\d+) "(?<request>${QUOTED})"(?: "(?<userAgent>${QUOTED})"|$)`,
  // S3 escapes nothing, so a field ends only at a quote that a space follows.
  "Amazon S3": String.raw`^[\w-]+ [\w.-]+ \[(?<time>${LOCAL_TIME})\] (?<address>[^ "]+) [^ "]+ [^ "]+ [A-Z][\w.]+ [^ "]+ (?:"(?<request>[^"]*)"|-) (?<status>\d{3}|-) [^ ]+ (?<bytes>\d+|-) [^ ]+ [^ ]+ [^ ]+ (?:"(?<referrer>[^"]*)"|-) (?:"(?<userAgent>[^"]*(?:"(?! |$)[^"]*)*)"|-)(?: [^ ]+(?: [^ ]+ [^ ]+ [^ ]+ [^ ]+ (?<host>[^ ]+))?|$)`,
  "Azure Storage Analytics": String.raw`^[12]\.0;(?<time>${UTC_TIME});\w+;\w+;(?<status>\w*);(?:[^;]*;){6}"(?<url>[^"]*)";(?:"[^"]*")?;[^;]*;\d+;(?<address>[^;]*);(?:[^;]*;){4}(?<bytes>\d*);(?:(?:""?[^"]+""?|""|[^;"]*);){6}(?:"(?<userAgent>[^"]*)")?;(?:"(?<referrer>[^"]*)")?;`,
  Bunny: String.raw`^[A-Z-]+\|(?<status>\d+)\|(?<time>\d{13})\|(?<bytes>\d+)\|\d+\|(?<address>[^|]*)\|(?<referrer>[^|]*)\|(?<url>[^|]*)\|\w*\|(?<userAgent>[^|]*(?:\|[^|]*){0,9}?)\|[\w-]*\|(?:[A-Z\d]{2}|-?)(?:\|\d.*)?$`,
  // The only address is in X-Forwarded-For, to which an edge Envoy appends its peer.
  Envoy: `${ENVOY_START} ${ENVOY_MIDDLE}[^"]*$`,
  Istio: String.raw`${ENVOY_START} (?:[^ "]+ [^ "]+ )?"[^"]*" ${ENVOY_MIDDLE} [^ ]+ [^ ]+ [^ ]+ (?<address>[^ ]+?)(?::0)?(?: [^"]*)?$`,
  KeyCDN: String.raw`^(?<time>\d{10})\.\d+\|\w+\|(?<address>[^|]*)\|(?<status>\d+)\|(?<bytes>\d+)\|\w*\|\w*\|(?<host>[^|]*)\|[^|]*\|"(?<request>${QUOTED})"\|[^|]*\|"(?<referrer>${QUOTED})"\|"(?<userAgent>${QUOTED})"\|(?<scheme>\w*)`,
  Kinsta: String.raw`^(?<host>[\w.-]+) (?<address>[\w.:]+) \[(?<time>${LOCAL_TIME})\] (?<method>[\w-]+) "(?<target>[/*-]${QUOTED})" (?:HTTP/[\d.]+|-) (?<status>\d{3}) "(?<referrer>${QUOTED})" "(?<userAgent>${QUOTED})"(?: [^"]* "${QUOTED}" [^ ]+ [^ ]+ (?<bytes>\d+) )?`,
  // In its `proxy` format, the cache and upstream statuses come before the response's.
  "Nginx Proxy Manager": String.raw`^\[(?<time>[^\]]+)\] (?:[^"]{1,200}? )??(?<status>\d{3}) - (?<method>[^ ]+) (?<scheme>[^ ]+) (?<host>[^ ]+) "(?<target>${QUOTED})" \[Client (?<address>[^\]]+)\] \[Length (?<bytes>\d+)\](?: \[[^\]]*\])* "(?<userAgent>${QUOTED})"(?: "(?<referrer>${QUOTED})")?`,
  "WP Engine's nginx log": String.raw`^(?<time>${LOCAL_TIME})\|v1\|(?<address>[^|]*)\|(?<host>[^|]*)\|(?<status>\d+)\|(?<bytes>\d+)\|(?:[^|]*\|){3}(?<request>.*)`,
};

export const FIXED_PARSERS: readonly LineParser[] = Object.values(PATTERNS).map(parserFromPattern);
