import { basename, dirname } from "node:path";
import createMDX from "@next/mdx";
import { readBotFile } from "#lib/adapters/node/bot/bot-file";
import { DIRECTORY_PATH } from "#lib/protocol/constants";
import { outdatedTexts } from "#lib/site/build/outdated";
import { publicFiles } from "#lib/site/build/project";
import { commonHeaders, DOCUMENT_HEADERS } from "#lib/site/services/headers";

const { basePath } = (await readBotFile()).site;
// In an operator's site, this project is assembled in .site, beside node_modules.
const root = basename(import.meta.dirname) === ".site" ? dirname(import.meta.dirname) : import.meta.dirname;

const NO_PAGE = "/not-found";

const headerRule = (source, headers) => ({
  source,
  headers: Object.entries(headers).map(([key, value]) => ({ key, value })),
});

/** @type {import("next").NextConfig} */
const config = {
  output: process.env.BOTSEAL_STANDALONE ? "standalone" : undefined,
  // At startup, the first loads a native library and the second looks for one, so neither is bundled.
  serverExternalPackages: ["@photostructure/sqlite", "pg"],
  poweredByHeader: false,
  // Otherwise "next dev" would write an AGENTS.md into the project.
  agentRules: false,
  // Nothing here uses the image optimiser, so its route is disabled.
  images: { unoptimized: true },
  env: {
    BUILT_BASE_PATH: basePath,
    BUILT_PUBLIC_FILES: JSON.stringify(await publicFiles(import.meta.dirname)),
    BUILT_OUTDATED_TEXTS: JSON.stringify(await outdatedTexts(import.meta.dirname)),
  },
  // The project's own checks run the type checker, so an operator's build need not wait for it.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root, rules: { "*": { condition: { query: "?raw" }, type: "text" } } },
  experimental: {
    // This feature also writes an AGENTS.md.
    agentUpgrade: false,
    // These caches can keep a copy of the environment, which may hold BOTSEAL_KEYS.
    turbopackFileSystemCacheForBuild: false,
    turbopackFileSystemCacheForDev: false,
  },
  rewrites: async () => ({
    // Next.js's own basePath would move the key directory too. A route still sees the whole path in its request.
    beforeFiles: basePath
      ? [
          {
            source: `/((?!${basePath.slice(1)}(?:/|$)|\\${DIRECTORY_PATH.slice(1)}$).*)`,
            destination: NO_PAGE,
          },
          { source: `${basePath}/:inSite*`, destination: "/:inSite*" },
        ]
      : [],
    // Only public files have escapes in their paths, and a dynamic route fails on one that it cannot decode.
    afterFiles: [{ source: "/(.*%.*)", destination: NO_PAGE }],
  }),
  headers: async () => [
    headerRule("/:path*", commonHeaders(basePath)),
    headerRule("/((?!\\.well-known/).*)", DOCUMENT_HEADERS),
  ],
};

export default createMDX({ options: { remarkPlugins: ["remark-gfm", "remark-cjk-friendly"] } })(config);
