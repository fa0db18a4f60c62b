import { prepareSite, watchSignatures } from "#lib/site/services/prepare";
import { directoryUrl, siteUrl } from "#lib/bot/file/names";
import { BotsealError } from "#lib/index";
import { services } from "./services.ts";

const STOP_WITHIN_MS = 5000;

export async function start(): Promise<void> {
  limitStopTime();
  try {
    const identity = await prepareSite();
    const { token, origin, site } = identity;
    if (site.basePath !== (process.env.BUILT_BASE_PATH ?? "")) {
      throw new BotsealError(
        "bot-file-invalid",
        "The site was built for another site.basePath than the bot file has.",
        {
          hint: "Build it again.",
        },
      );
    }
    const { bot, hasTools } = await services();
    if (bot.source === "file")
      console.log("The site has no private key, and serves its keys from directory.json.");
    console.log(`${token}'s page is at ${siteUrl(identity)}, and its keys at ${directoryUrl(identity)}`);
    await watchSignatures(bot);
    const { protocol: scheme, port } = new URL(origin);
    if (hasTools && scheme === "http:" && process.env.PORT && process.env.PORT !== (port || "80")) {
      console.warn(
        `The site listens on port ${process.env.PORT}. Put that port in the bot file's origin, or verifiers will not find it.`,
      );
    }
  } catch (error) {
    console.error(error instanceof BotsealError ? error.message : error);
    process.exit(2);
  }
}

/** On a signal, Next.js's own server waits for every connection, even one on which a browser has sent nothing. */
function limitStopTime(): void {
  for (const signal of ["SIGTERM", "SIGINT"] as const) {
    if (process.listenerCount(signal) > 0)
      process.once(signal, () => setTimeout(() => process.exit(), STOP_WITHIN_MS).unref());
  }
}
