import { existsSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { directoryFilePath } from "../adapters/node/bot/directory-file.ts";
import { createKeySource, readOwnKeys } from "../adapters/node/bot/key-file.ts";
import { createKeyManager } from "../adapters/node/bot/key-manager.ts";
import type { KeyChange } from "../adapters/node/bot/key-manager-types.ts";
import { directoryFileWarnings } from "../adapters/node/bot/publish-directory.ts";
import { loadSiteBot } from "../adapters/node/bot/site-bot.ts";
import { MEBIBYTE } from "../adapters/node/files.ts";
import { systemClock } from "../adapters/web/clock.ts";
import { BotsealError } from "../base/errors.ts";
import { isoTime, unixSeconds } from "../base/time.ts";
import { daysSchema } from "../bot/directory/file.ts";
import { KEY_BYTES_PATTERN } from "../bot/keys/format.ts";
import { PUBLISHED_SIGNATURE_DAYS } from "../protocol/constants.ts";
import {
  atOption,
  clockOf,
  command,
  type CommonOptions,
  inputName,
  type NetworkFlags,
  loadNetworkOptions,
  readTextInput,
  withNetworkOptions,
} from "./command.ts";
import {
  activationMessages,
  additionMessages,
  revocationMessages,
  keyToJson,
  erasureMessages,
  keyTable,
} from "./keys-text.ts";
import { EXIT, print, printMessage } from "./output.ts";

export function keysCommand(): Command {
  return new Command("keys")
    .description("manage the signing keys")
    .addHelpText("after", "\nExample:\n  botseal keys list")
    .enablePositionalOptions()
    .exitOverride()
    .addCommand(subcommand("create", "make the first key", "").action(create))
    .addCommand(
      command("list", "show every key and its state", "botseal keys list").addOption(atOption()).action(list),
    )
    .addCommand(
      subcommand("publish", "write directory.json, so that the site needs no private key", " --days 365")
        .option(
          "--days <n>",
          `how long its signatures last (default: ${PUBLISHED_SIGNATURE_DAYS})`,
          parseDays,
        )
        .action(publish),
    )
    .addCommand(
      subcommand("rotate", "publish a new key, to take over later", " --auto")
        .option("--auto", "switch by the clock, for a bot that is registered with no vendor")
        .action(rotateKey),
    )
    .addCommand(
      withNetworkOptions(
        withKeyIdArgument(subcommand("activate", "sign with a pending key from now on", " ID")),
      )
        .option("--force", "do not wait, and do not check the live directory")
        .action(activateKey),
    )
    .addCommand(
      withKeyIdArgument(subcommand("revoke", "withdraw a key at once, and erase it", " ID")).action(
        revokeKey,
      ),
    )
    .addCommand(
      subcommand("import", "add a private Ed25519 key from a JWK or PEM file", " private.pem")
        .argument("<file>", "- is standard input")
        .action(importKey),
    )
    .addCommand(
      subcommand(
        "export",
        "print the key file, private keys included, as the value for BOTSEAL_KEYS",
        " | gh secret set BOTSEAL_KEYS",
      ).action(exportKeys),
    );
}

/** A command that changes or exports keys. It declares `--at` only to explain why it refuses that option. */
function subcommand(name: string, summary: string, exampleArguments: string): Command {
  const refuseAt = (): never => {
    throw new BotsealError(
      "bad-argument",
      `"keys ${name}" does not take --at: keys that are changed or exported as at another time could lose the one that signs today.`,
      { hint: "To see the keys as at another time, run: botseal keys list --at TIME" },
    );
  };
  return command(name, summary, `botseal keys ${name}${exampleArguments}`)
    .addOption(new Option("--at [time]").hideHelp())
    .on("option:at", refuseAt);
}

// One thumbprint in 64 begins with "-", and would be taken for an option.
function withKeyIdArgument(target: Command): Command {
  return target
    .argument("<id>", "the key's thumbprint")
    .allowUnknownOption()
    .hook("preAction", ({ args: [id = ""] }) => {
      if (id.startsWith("--") && !KEY_BYTES_PATTERN.test(id)) target.error(`error: unknown option '${id}'`);
    });
}

/** Prints the changed key, and says what to do next. */
function printKeyChange(
  change: KeyChange,
  messages: (change: KeyChange) => string[],
  options: CommonOptions,
): void {
  print(options, keyToJson(change.key), change.key.id);
  printMessage(...erasureMessages(change), ...messages(change));
  // A script must not go on to deploy a file that lacks the change. A first key has no file of its own yet.
  const isFirstKey = change.after.length === 1;
  if (change.directoryFile?.problem && !isFirstKey) process.exitCode = EXIT.no;
}

function parseDays(text: string): number {
  const { data, error } = daysSchema.safeParse(/^\d+$/.test(text.trim()) ? Number(text) : NaN);
  if (error) throw new InvalidArgumentError(error.issues[0]!.message);
  return data;
}

async function publish(options: CommonOptions & { days?: number }): Promise<void> {
  const { path, origin, expiresAt, keys } = await createKeyManager().publish({ days: options.days });
  print(options, { path, origin, expiresAt: isoTime(expiresAt), keys: keys.map(keyToJson) }, path);
  printMessage(
    `It is signed for ${origin} until ${isoTime(expiresAt)}, and holds no secret. Commit it. Deploy the site, unless it reads this very file.`,
    ...(await directoryFileWarnings(undefined, await createKeySource()(), unixSeconds(systemClock))),
  );
}

async function create(options: CommonOptions): Promise<void> {
  printKeyChange(await createKeyManager().create(), additionMessages, options);
}

async function importKey(file: string, options: CommonOptions): Promise<void> {
  const text = await readTextInput(file, MEBIBYTE);
  printKeyChange(await createKeyManager().import(text, { name: inputName(file) }), additionMessages, options);
}

async function rotateKey(options: CommonOptions & { auto?: boolean }): Promise<void> {
  printKeyChange(await createKeyManager().rotate({ auto: options.auto }), additionMessages, options);
}

async function activateKey(
  id: string,
  options: CommonOptions & NetworkFlags & { force?: boolean },
): Promise<void> {
  const { dns, pins, offline } = await loadNetworkOptions(options);
  const change = await createKeyManager().activate(id, { force: options.force, dns, pins, offline });
  printKeyChange(change, activationMessages, options);
}

async function revokeKey(id: string, options: CommonOptions): Promise<void> {
  printKeyChange(await createKeyManager().revoke(id), revocationMessages, options);
}

async function list(options: CommonOptions): Promise<void> {
  const clock = clockOf(options);
  const [keys, now] = [await readOwnKeys(), unixSeconds(clock)];
  const fromFile = keys.length === 0 && existsSync(directoryFilePath());
  const statuses = await (fromFile
    ? (await loadSiteBot({ clock })).keys()
    : createKeyManager().list({ at: now }));
  print(options, statuses.map(keyToJson), keyTable(statuses));
  if (fromFile) printMessage("There is no key file here. These are the keys that directory.json lists.");
  for (const warning of await directoryFileWarnings(undefined, keys, now)) printMessage(warning);
}

async function exportKeys(): Promise<void> {
  console.log(await createKeyManager().export());
  printMessage("This holds private keys. Store it as the secret BOTSEAL_KEYS, and nowhere else.");
}
