// What "botseal" exports for a bot's operator, besides lib/common.ts.
export type { BotFetchOptions, OverrideRecord, OverrideSink } from "../../../bot/client/override.ts";
export { type RefusalDetails, RefusalError } from "../../../bot/client/refusal.ts";
export type { BotResponse } from "../../../bot/client/response.ts";
export type { SigningBot } from "../../../bot/signing-bot.ts";
export type { Pins } from "../../../protocol/http/pins.ts";
export { createKeyManager } from "./key-manager.ts";
export type {
  ActivateKeyOptions,
  DirectoryFileUpdate,
  ImportKeyOptions,
  KeyChange,
  KeyManager,
  KeyManagerOptions,
  ListKeysOptions,
  Publication,
  PublishOptions,
  RotateKeyOptions,
} from "./key-manager-types.ts";
export { type Bot, type BotOptions, loadBot } from "./load-bot.ts";
