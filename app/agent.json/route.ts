import { agentCard } from "#lib/bot/file/card";
import { publicJson } from "../_site/public-json.ts";
import { services } from "../_site/services.ts";
import { waitForTurn } from "../_site/turns.ts";

export async function GET(): Promise<Response> {
  await waitForTurn();
  return publicJson(agentCard((await services()).bot.identity), "application/json");
}
