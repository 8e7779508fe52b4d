import { expect, it } from "vitest";
import { Peer } from "./peer.ts";

it("does not believe a count of events from before a crash, though its first welcome was lost", () => {
  const peer = new Peer("ann");
  const hello = { room: "", secret: "", instance: "a", attempt: 0, firstEvent: 0, eventsThrough: 90 };
  peer.undoneAfterTick = peer.eventsSentThrough = 50;
  peer.resume(hello, peer.acks);
  peer.eventsSentThrough = 100;
  peer.resume({ ...hello, attempt: 1 }, peer.acks);
  expect(peer.eventsSentThrough).toBe(50);
});
