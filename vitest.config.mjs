import { configDefaults, defineConfig } from "vitest/config";
import { filesTagged, TAGS, tiers } from "./test/support/tiers.mjs";

const ROOT = import.meta.dirname;
const TEST_FILES = "test/**/*.test.ts";
const BUILT_SOURCES = [
  "{app,app/.well-known,content,examples,lib,public}/**",
  "{instrumentation.ts,mdx-components.tsx,next.config.mjs}",
];

export default defineConfig(({ mode }) => {
  const isQuick = mode === "quick";
  // "npm test" sets this variable to the tags of the programs that it could not install.
  const leftOutTags = isQuick ? TAGS : (process.env.TEST_LEAVE_OUT?.match(/[\w-]+/g) ?? []);
  const leftOutFiles = filesTagged(leftOutTags, TEST_FILES);
  // A test that starts the command or the site imports none of their sources, so watch mode must be told.
  const builtSources = isQuick ? [] : BUILT_SOURCES.map((pattern) => `${ROOT}/${pattern}`);

  return {
    plugins: [tiers(leftOutTags, leftOutFiles)],
    // Whatever a test imports comes from the source. Only the processes that it starts load dist/.
    resolve: {
      alias: [
        { find: /^botseal$/, replacement: `${ROOT}/lib/index.ts` },
        { find: /^(?:botseal|#lib)\/([^.]+)$/, replacement: `${ROOT}/lib/$1.ts` },
      ],
    },
    test: {
      include: [TEST_FILES],
      exclude: [...configDefaults.exclude, ...leftOutFiles],
      tags: TAGS.map((name) => ({ name })),
      tagsFilter: leftOutTags.length > 0 ? leftOutTags.map((tag) => `!${tag}`) : undefined,
      forceRerunTriggers: [...configDefaults.forceRerunTriggers, ...builtSources],
      globalSetup: "test/support/certificate.ts",
      setupFiles: "test/support/setup.ts",
      testTimeout: 120_000,
      hookTimeout: 300_000,
      maxWorkers: 2,
      unstubEnvs: true,
    },
  };
});
