// How each static host is told which headers to send.
import { BotsealError } from "../../base/errors.ts";
import { DIRECTORY_PATH } from "../../protocol/constants.ts";

export const STATIC_HOSTS = ["cloudflare", "netlify", "vercel", "nginx", "caddy"] as const;
export type StaticHost = (typeof STATIC_HOSTS)[number];

export type HeaderSet = Record<string, string>;

export interface HeaderRules {
  directory: HeaderSet;
  /** Absent when only the key directory is exported. */
  site?: {
    basePath: string;
    /** For everything under the base path. */
    headers: HeaderSet;
    cacheControl: string;
    /** Further headers by path, for the files whose media type a host cannot tell from their names. */
    files: Record<string, HeaderSet>;
  };
}

/** `file` is where the host looks for it in the export. Without one, the operator adds it to a web server. */
export interface HostConfiguration {
  file?: string;
  text: string;
}

const CLOUDFLARE_MAX_LINE = 2000;

export function hostConfiguration(host: StaticHost, rules: HeaderRules): HostConfiguration {
  if (host === "nginx") return { text: nginx(rules) };
  if (host === "caddy") return { text: caddy(rules) };
  if (host === "vercel") return { file: "vercel.json", text: vercel(rules) };
  const text = headersFile(rules);
  if (host === "cloudflare" && text.split("\n").some((line) => line.length > CLOUDFLARE_MAX_LINE)) {
    throw new BotsealError(
      "bad-argument",
      "So many keys are published that Cloudflare would drop their signatures.",
      {
        hint: 'Revoke those that no crawler uses. "botseal keys list" shows them.',
      },
    );
  }
  return { file: "_headers", text };
}

/**
 * These hosts join the values of all the rules that match, and the site's rule may match the directory too. So it
 * leaves caching to the host, which asks browsers to revalidate.
 */
function cumulativeRules({ directory, site }: HeaderRules, wildcard: string): [string, HeaderSet][] {
  if (!site) return [[DIRECTORY_PATH, directory]];
  const patterns = [site.basePath, `${site.basePath}/${wildcard}`].filter(Boolean);
  return [
    [DIRECTORY_PATH, directory],
    ...patterns.map((pattern): [string, HeaderSet] => [pattern, site.headers]),
    ...Object.entries(site.files),
  ];
}

function headersFile(rules: HeaderRules): string {
  const lines = cumulativeRules(rules, "*").flatMap(([pattern, headers]) => [
    pattern,
    ...Object.entries(headers).map(([name, value]) => `  ${name}: ${value}`),
  ]);
  return `${lines.join("\n")}\n`;
}

function vercel(rules: HeaderRules): string {
  const headers = cumulativeRules(rules, "(.*)").map(([source, set]) => ({
    source,
    headers: Object.entries(set).map(([key, value]) => ({ key, value })),
  }));
  return `${JSON.stringify({ ...(rules.site && { cleanUrls: true }), headers }, null, 2)}\n`;
}

/** Both servers read a JSON string. No value holds a "$" or a brace, which they would expand. */
const quote = (value: string): string => JSON.stringify(value);

const block = (opening: string, lines: string[]): string[] => [
  `${opening} {`,
  ...lines.map((line) => `  ${line}`),
  "}",
];

function nginx({ directory, site }: HeaderRules): string {
  // A location with an add_header inherits no other, so each has the whole set.
  const location = (
    match: string,
    { "Content-Type": type, ...headers }: HeaderSet,
    rest: string[],
  ): string[] =>
    block(`location ${match}`, [
      ...rest,
      ...(type ? ["types {}", `default_type ${quote(type)};`] : []),
      "expires off;",
      ...Object.entries(headers).map(([name, value]) => `add_header ${name} ${quote(value)};`),
    ]);
  const lines = location(`= ${DIRECTORY_PATH}`, directory, ["gzip off;", "charset off;"]);
  if (!site) return lines.join("\n");

  const { basePath } = site;
  const headers = { ...site.headers, "Cache-Control": site.cacheControl };
  // The server block may have a "location /" already, and one for its certificate's challenges.
  const matches = basePath ? [`= ${basePath}`, `^~ ${basePath}/`] : ["~ ^/(?!\\.well-known/acme-challenge/)"];
  const lookUp = ["try_files $uri $uri.html $uri/index.html =404;", `error_page 404 ${basePath}/404.html;`];
  return [
    ...lines,
    ...Object.entries(site.files).flatMap(([path, own]) => location(`= ${path}`, { ...headers, ...own }, [])),
    ...matches.flatMap((match) => location(match, headers, lookUp)),
  ].join("\n");
}

function caddy({ directory, site }: HeaderRules): string {
  const header = (opening: string, headers: HeaderSet): string[] =>
    block(
      opening,
      Object.entries(headers).map(([name, value]) => `${name} ${quote(value)}`),
    );
  const lines = [
    "# Older versions of encode ignore no-transform.",
    `request_header ${DIRECTORY_PATH} -Accept-Encoding`,
    ...block(`handle ${DIRECTORY_PATH}`, [...header("header", directory), "file_server"]),
  ];
  if (!site) return lines.join("\n");

  const { basePath } = site;
  return [
    ...lines,
    `@botseal_site ${basePath ? `path ${basePath} ${basePath}/*` : `not path ${DIRECTORY_PATH} /.well-known/acme-challenge/*`}`,
    ...block("handle @botseal_site", [
      ...header("header", { ...site.headers, "Cache-Control": site.cacheControl }),
      ...Object.entries(site.files).flatMap(([path, own]) => header(`header ${path}`, own)),
      "try_files {path} {path}.html {path}/index.html",
      ...block("file_server", ["disable_canonical_uris"]),
    ]),
  ].join("\n");
}
