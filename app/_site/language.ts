import Negotiator from "negotiator";
import { nearestLanguage } from "#lib/locales/language";

// Far more than a browser sends.
const MAX_ACCEPTED_LANGUAGES = 50;

/** The served language that best matches Accept-Language, or else the first. */
export function preferredLanguage(headers: Headers, served: readonly string[]): string {
  const accepted = new Negotiator({ headers: { "accept-language": headers.get("accept-language") ?? "" } });
  for (const tag of accepted.languages().slice(0, MAX_ACCEPTED_LANGUAGES)) {
    const language = nearestLanguage(tag, served);
    if (language) return language;
  }
  return served[0]!;
}
