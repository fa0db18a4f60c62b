// The environment that leads the child of `botseal run` to the proxy, whichever HTTP client it uses.
import { readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { WITHHELD_LOCATION } from "../database/location.ts";
import { portOf, RUN_PROXY_VARIABLE } from "../adapters/node/egress.ts";
import { bareHost } from "../adapters/node/resolve.ts";
import { javaTrustStore } from "./java-trust-store.ts";

const PROXY_VARIABLES = ["http_proxy", "https_proxy", "all_proxy"].flatMap((name) => [
  name,
  name.toUpperCase(),
]);
const CERTIFICATE_VARIABLES = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "NODE_EXTRA_CA_CERTS",
  "GIT_SSL_CAINFO",
  "DENO_CERT",
];
const WITHHELD_VARIABLES =
  /^(no_proxy|BOTSEAL_(KEYS|KEYS_FILE|DATABASE_URL|PROXY_TOKEN|PROXY_CA_KEY|WEBHOOK_URL))$/i;

/** Some clients take their settings only from files, which are written to `folder`. */
export async function childEnvironment(
  proxyUrl: string,
  certificate: string,
  folder: string,
): Promise<NodeJS.ProcessEnv> {
  const hasDatabase = Boolean(process.env.BOTSEAL_DATABASE_URL?.trim());
  return Object.fromEntries([
    ...Object.entries(process.env).filter(([name]) => !WITHHELD_VARIABLES.test(name)),
    ...[...PROXY_VARIABLES, RUN_PROXY_VARIABLE].map((name) => [name, proxyUrl]),
    ...CERTIFICATE_VARIABLES.map((name) => [name, certificate]),
    ...(hasDatabase ? [["BOTSEAL_DATABASE_URL", WITHHELD_LOCATION]] : []),
    // In recent versions of Node, this covers node:http as well as fetch.
    ["NODE_USE_ENV_PROXY", "1"],
    ["NODE_OPTIONS", nodeOptions()],
    ["JAVA_TOOL_OPTIONS", await javaOptions(new URL(proxyUrl), certificate, folder)],
    ["PHP_INI_SCAN_DIR", await phpSettingsFolders(certificate, folder)],
    ["SYSTEM_WGETRC", await wgetSettingsFile(certificate, folder)],
  ]);
}

/** Ours comes first, since a program's own preload may already fetch. */
function nodeOptions(): string {
  const preload = fileURLToPath(new URL("node-preload.cjs", import.meta.url));
  return `--require ${JSON.stringify(preload)} ${process.env.NODE_OPTIONS ?? ""}`.trim();
}

/** Java has no setting for a proxy's password, and prints these options when it starts. The last of a name wins. */
async function javaOptions(proxy: URL, certificate: string, folder: string): Promise<string> {
  const trustStore = join(folder, "trust.jks");
  await writeFile(trustStore, javaTrustStore(await readFile(certificate, "utf8")));
  const properties = [
    ...["http", "https"].flatMap((scheme) => [
      `${scheme}.proxyHost=${bareHost(proxy)}`,
      `${scheme}.proxyPort=${portOf(proxy)}`,
    ]),
    // By default Java reaches loopback directly, and gives no Basic password for a tunnel.
    "http.nonProxyHosts=",
    "jdk.http.auth.tunneling.disabledSchemes=",
    `javax.net.ssl.trustStore="${trustStore}"`,
    "javax.net.ssl.trustStoreType=JKS",
    "javax.net.ssl.trustStorePassword=",
  ];
  return [process.env.JAVA_TOOL_OPTIONS ?? "", ...properties.map((text) => `-D${text}`)].join(" ").trim();
}

/** PHP's curl reads no variable for its certificates. An empty entry in the list stands for PHP's own folder. */
async function phpSettingsFolders(certificate: string, folder: string): Promise<string> {
  const quoted = `"${certificate.replace(/["$\\]/g, "\\$&")}"`;
  await writeFile(join(folder, "botseal.ini"), `curl.cainfo = ${quoted}\nopenssl.cafile = ${quoted}\n`);
  return (process.env.PHP_INI_SCAN_DIR ?? "") + delimiter + folder;
}

/** When wget is built with GnuTLS, no environment variable sets its CA certificate. */
async function wgetSettingsFile(certificate: string, folder: string): Promise<string> {
  const systemSettings = await readFile(process.env.SYSTEM_WGETRC ?? "/etc/wgetrc", "utf8").catch(() => "");
  // A proxy setting in the file would override the environment variables.
  const kept = systemSettings.split("\n").filter((line) => !/^\s*\w+[_-]?proxy\s*=/i.test(line));
  const path = join(folder, "wgetrc");
  await writeFile(path, `${kept.join("\n")}\nca_certificate = ${certificate}\n`);
  return path;
}
