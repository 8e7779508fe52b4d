import { expect, it } from "vitest";
import type { Welcome } from "../../core/protocol/server-packet.ts";
import { RepeatFilter } from "./repeat-filter.ts";

it("knows each event of a burst that a crash has undone", () => {
  const filter = new RepeatFilter();
  const hear = (tick: number) =>
    Array.from({ length: 1000 }, (_, n) => filter.isRepeat({ tick, json: `${n}` }, 60));
  filter.resume({ roomId: "a", eventsThrough: -1 } as Welcome);
  expect(hear(10)).not.toContain(true);
  filter.resume({ roomId: "a", eventsThrough: 9 } as Welcome);
  expect(hear(12)).not.toContain(false);
});
