import { addressList, addressListUrl } from "#lib/bot/file/card";
import * as protocol from "#lib/protocol/constants";
import { publicJson } from "../_site/public-json.ts";
import { services } from "../_site/services.ts";
import { waitForTurn } from "../_site/turns.ts";

export async function GET(): Promise<Response> {
  await waitForTurn();
  const { bot, startedAt } = await services();
  if (!addressListUrl(bot.identity))
    return new Response("This bot publishes no addresses.\n", { status: 404 });
  return publicJson(addressList(bot.identity, startedAt), protocol.ADDRESS_LIST_MEDIA_TYPE);
}
