import { type Command, InvalidArgumentError } from "commander";
import { BotsealError } from "../base/errors.ts";
import { DAY } from "../base/time.ts";
import { parseTimeArgument } from "./command.ts";

/** In Unix seconds, with both ends included. */
export interface PeriodFlags {
  from?: number;
  to?: number;
}

export function withPeriodOptions(command: Command): Command {
  return command
    .option(
      "--from <time>",
      "the earliest: ISO 8601 or Unix seconds, in UTC unless it has a zone",
      parsePeriodTime,
    )
    .option("--to <time>", "the latest; a date alone includes that whole day", parseEndTime)
    .hook("preAction", () => {
      const { from = 0, to = Infinity } = command.opts<PeriodFlags>();
      if (to < from) throw new BotsealError("bad-argument", "--to is before --from.");
    });
}

/** As Unix seconds, 2026 and 20261230 would be in 1970. */
function parsePeriodTime(text: string): number {
  if (/^[1-9]\d{0,7}(\.\d+)?$/.test(text.trim()))
    throw new InvalidArgumentError("Write a whole date with hyphens, such as 2027-01-31.");
  return parseTimeArgument(text);
}

function parseEndTime(text: string): number {
  return parsePeriodTime(text) + (/^\d{4}-\d\d-\d\d$/.test(text.trim()) ? DAY - 1 : 0);
}
