import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BotsealError, hasCode, messageOf } from "../../base/errors.ts";
import { unixSeconds } from "../../base/time.ts";
import type { BotFile } from "../../bot/file/types.ts";
import { addKey } from "../../bot/keys/lifecycle.ts";
import { createSqliteFile, placeholderDatabase } from "../../database/sqlite-file.ts";
import { changeKeyFile } from "../../adapters/node/bot/key-file.ts";
import { createKeyManager } from "../../adapters/node/bot/key-manager.ts";
import { generateKeyPair } from "../../adapters/node/bot/key-pairs.ts";
import { systemClock } from "../../adapters/web/clock.ts";
import { SITE_DEPENDENCIES } from "./dependencies.ts";
import { copyPackageFiles, manifest, packInto } from "./own-package.ts";

const DATABASE_PATH = "../.botseal/botseal.db";

const GITIGNORE_PATTERNS = [
  "node_modules/",
  ".next/",
  ".site/",
  ".botseal/",
  ".env*",
  "*.pem",
  "keys.json*",
  "proxy-token*",
  "exclusions*.txt",
  "overrides*.jsonl",
  "*.db",
  "*.db-*",
  "*.sqlite*",
  "botseal.db*",
  "botseal-export*",
];

export async function requireEmptyFolder(folder: string): Promise<void> {
  const entries = await readdir(folder).catch((error: unknown) => {
    if (hasCode(error, "ENOENT")) return [];
    throw new BotsealError("bad-argument", `${folder} cannot be used: ${messageOf(error)}`);
  });
  if (entries.every((name) => name === ".git")) return;
  throw new BotsealError("bad-argument", `${folder} is not empty, and was left as it is.`, {
    hint: "Name a new folder.",
  });
}

/**
 * Writes the operator's files. The pages come from a tarball of this copy of Botseal. Returns the id of the site's key.
 */
export async function writeSite(folder: string, botFile: BotFile): Promise<string> {
  const { token } = botFile;
  const tarball = await packInto(join(folder, "vendor"));
  await copyPackageFiles(folder, ["public/icon.svg", "Dockerfile", ".dockerignore"]);
  await mkdir(join(folder, "content", "own", "en"), { recursive: true });

  const files = {
    "content/bot.json": asJson({
      $schema: "../node_modules/botseal/content/bot.schema.json",
      ...botFile,
      database: DATABASE_PATH,
    }),
    "package.json": asJson({
      name: `${token.toLowerCase().replace(/^[_-]+/, "")}-site`,
      private: true,
      type: "module",
      engines: manifest.engines,
      scripts: { start: "botseal site start", build: "botseal site build" },
      dependencies: { botseal: `file:vendor/${tarball}`, ...SITE_DEPENDENCIES },
    }),
    "vercel.json": asJson({
      framework: "nextjs",
      buildCommand: "npm run build",
      outputDirectory: ".site/.next",
    }),
    ".gitignore": `${GITIGNORE_PATTERNS.join("\n")}\n`,
    "README.md": readme(token),
  };
  for (const [path, text] of Object.entries(files)) await writeFile(join(folder, path), text);

  const [pair, now] = [await generateKeyPair(), unixSeconds(systemClock)];
  const keyFile = join(folder, ".botseal", "keys.json");
  await changeKeyFile(keyFile, now, (keys) => addKey(keys, pair, now));
  await createKeyManager({ keys: keyFile, config: join(folder, "content", "bot.json") }).publish();
  await createSqliteFile(join(folder, "content", DATABASE_PATH), placeholderDatabase());
  return pair.id;
}

function asJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

function readme(token: string): string {
  return `# The site of ${token}

It serves ${token}'s key directory, and the page that tells site owners how to verify or block it.

\`\`\`sh
npm install && npm start
\`\`\`

| What | Where |
| --- | --- |
| Who the bot is, and the site's logo, colour, links and languages | \`content/bot.json\` |
| The public keys, already signed. Commit this file | \`content/directory.json\` |
| Your own sections of the page, each beginning with a heading | \`content/own/en/*.mdx\` |
| Pictures, and the icon | \`public/\` |
| The signing key, which git ignores. Back it up | \`.botseal/keys.json\` |
| The exclusions and the record of requests. Back them up with \`npx botseal database export\` | \`.botseal/botseal.db\` |
| Botseal itself, which has the pages. Commit this file | \`vendor/\` |

Deploy the site from this repository alone: it needs no secret. Only the crawler needs the signing key.

Run \`npx botseal keys publish\` and deploy again once a year, and whenever you change the origin. Restart the site after a change to any other file. To upgrade, put a newer Botseal tarball in \`vendor/\`, and run \`npm install ./vendor/botseal-VERSION.tgz\`.

The manual begins at \`node_modules/botseal/README.md\`.
`;
}
