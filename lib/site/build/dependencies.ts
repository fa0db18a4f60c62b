import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { BotsealError } from "../../base/errors.ts";
import { manifest } from "./own-package.ts";

// The packages that the pages need. Botseal does not depend on them, so that library users need not install them.
const SITE_PACKAGES = [
  "next",
  "react",
  "react-dom",
  "@next/mdx",
  "@mdx-js/loader",
  "@mdx-js/react",
  "remark-gfm",
  "remark-cjk-friendly",
  "shiki",
  "negotiator",
  "hast-util-to-mdast",
  "mdast-util-gfm",
  "mdast-util-to-markdown",
  "@redis/client",
  "kysely",
  "@photostructure/sqlite",
  "pg",
  "typescript",
  "@types/node",
  "@types/react",
];

/** The version range that this release was tested with, by package name. */
export const SITE_DEPENDENCIES: Record<string, string> = Object.fromEntries(
  SITE_PACKAGES.map((name) => [name, manifest.devDependencies[name]!]),
);

/** Resolves from the site's folder, not from this package's. */
export const requireInSite = (): NodeJS.Require => createRequire(resolve("package.json"));

/** The package.json that code in `folder` would find for this name. Not every package exports that file. */
export function findManifest(name: string, folder: string = "."): string | undefined {
  return createRequire(resolve(folder, "package.json"))
    .resolve.paths(`${name}/package.json`)!
    .map((modules) => join(modules, name, "package.json"))
    .find((path) => existsSync(path));
}

/** Undefined for a package that is not installed. */
export function installedVersion(name: string): string | undefined {
  const file = findManifest(name);
  return file && JSON.parse(readFileSync(file, "utf8")).version;
}

export async function checkDependencies(): Promise<void> {
  const { default: semver } = await import("semver");
  const unsatisfied = Object.entries(SITE_DEPENDENCIES).filter(
    ([name, range]) => !semver.satisfies(installedVersion(name) ?? "", range, { includePrerelease: true }),
  );
  if (unsatisfied.length === 0) return;
  const lines = unsatisfied.map(
    ([name, range]) => `${name} ${range} (${installedVersion(name) ?? "not"} installed)`,
  );
  throw new BotsealError(
    "bad-argument",
    [`Botseal ${manifest.version}'s pages need:`, ...lines].join("\n  "),
    {
      hint: `Run: npm install ${unsatisfied.map(([name, range]) => `"${name}@${range}"`).join(" ")}`,
    },
  );
}
