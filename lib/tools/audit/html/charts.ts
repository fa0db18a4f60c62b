import { HOUR, parseTime } from "../../../base/time.ts";
import { timeChart } from "../../drawing/charts.ts";
import type { Markup } from "../../drawing/markup.ts";
import type { Totals } from "../types.ts";

export const CONCLUSIONS = ["genuine", "impostor", "unknown"] as const;
export const COLOURS = { genuine: "#1b8a7d", impostor: "#d9480f", unknown: "#9aa3a0", share: "#3b74c9" };

export function timelineChart(timeline: Totals["timeline"]): Markup {
  return timeChart({
    subject: "Requests",
    series: CONCLUSIONS.map((name) => ({ kind: name, label: name })),
    points: timeline.map((counts) => ({
      time: parseTime(counts.hour) ?? 0,
      counts: CONCLUSIONS.map((name) => counts[name]),
    })),
    resolution: HOUR,
  });
}
