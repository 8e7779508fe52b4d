import { expect, it } from "vitest";
import { eventually, join, refusalOf, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { resolveLimits } from "../../core/protocol/limits.ts";
import { gameFrom, range } from "../../host/fixtures/matches.ts";
import { AddressLimiter } from "./address-limiter.ts";

it("does not forget a day's rooms because the address was quiet for a while", () => {
  const limiter = new AddressLimiter(resolveLimits({ newRoomsPerAddressPerDay: 2 }), () => {});
  const minutes = [0, 5, 10, 15, 24 * 60];
  const [made, refused] = [undefined, "newRoomsPerAddressPerDay"];
  expect(minutes.map((minute) => limiter.makeRoom("10.0.0.1", minute * 60_000))).toEqual([
    made,
    made,
    refused,
    refused,
    made,
  ]);
});

it("seats no new guest from an address whose guests keep overrunning, and logs whom it disconnects", async () => {
  const game = await gameFrom(`export default { tick(state = 0, inputs) {
    for (const { data } of inputs) while (data === "loop");
    return state;
  } }`);
  const { url, log } = await startServer({
    games: { game },
    limits: { tickMs: 20, overrunsPerAddressPerMinute: 2 },
    hooks: { authenticate: ({ token, guestId }) => ({ id: token ?? guestId }) },
  });
  const [seated, slow] = [await join(url), await join<any>(url)];
  for (const _ of range(2)) slow.sendEvent("loop");
  await eventually(() => expect(slow.error?.code).toBe("faulty-input"));
  expect(log.join("\n")).toContain(`${slow.id} was disconnected`);
  expect(await refusalOf(url, { room: "other" })).toBe("unavailable");
  expect([seated.status, (await join(url, { token: "ann" })).status]).toEqual(["connected", "connected"]);
});
