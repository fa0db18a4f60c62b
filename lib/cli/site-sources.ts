import type { BotIdentity } from "../bot/file/types.ts";
import { checkContent } from "../site/build/check-content.ts";
import { checkDependencies } from "../site/build/dependencies.ts";
import { outdatedTexts, translationFolder } from "../site/build/outdated.ts";
import { printMessage } from "./output.ts";

/** The texts that show in English, by language. */
export type UntranslatedTexts = Record<"missing" | "outdated", Record<string, string[]>>;

/** Checks what a build needs, and lists the texts that it will show in English. */
export async function checkSources(identity: BotIdentity): Promise<UntranslatedTexts> {
  await checkDependencies();
  const missing = await checkContent(identity);
  for (const [language, texts] of Object.entries(missing)) {
    printMessage(
      `These texts show in English, because ${translationFolder(language)} lacks them, or has other {placeholders} in them:`,
      ...texts.map((text) => `  ${text}`),
      `To add the English of those that it lacks, run: npx botseal site translate ${language}`,
      "To get the English of one with other placeholders, delete your translation of it first.",
    );
  }
  const outdated = await outdatedTexts(".");
  for (const [language, texts] of Object.entries(outdated)) {
    printMessage(
      `These texts show in English, because their English has changed since ${translationFolder(language)} was written:`,
      ...texts.map((text) => `  ${text}`),
      `To see the new English, run: npx botseal site translate ${language}`,
    );
  }
  return { missing, outdated };
}
