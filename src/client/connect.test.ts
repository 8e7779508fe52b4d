import { createMatch } from "tickwork/testing";
import { expect, it, onTestFinished, vi } from "vitest";
import { TickworkError } from "../core/errors.ts";
import { recorderGame } from "../host/fixtures/matches.ts";
import { endpointOf } from "./connect.ts";
import { admitted } from "./game-client.ts";

it.each([
  ["ws://example.com", "http://example.com/tickwork"],
  ["WSS://example.com/games/", "https://example.com/games/tickwork"],
  ["wsl-race/", "http://page.example/play/wsl-race/tickwork"],
  [undefined, "http://page.example/play/tickwork"],
])("finds the server of %s", (url, expected) => {
  vi.stubGlobal("location", { href: "http://page.example/play/index.html" });
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(endpointOf(url).href).toBe(expected);
});

it("keeps the folder that the page came from, when it has moved on to a link or was loaded at one", () => {
  vi.stubGlobal("location", { href: "http://page.example/play/game/K7QM" });
  const entries = vi.spyOn(performance, "getEntriesByType");
  onTestFinished(() => void [vi.unstubAllGlobals(), entries.mockRestore()]);
  entries.mockReturnValue([{ name: "http://page.example/play/?from=mail" } as PerformanceEntry]);
  expect(endpointOf(undefined).href).toBe("http://page.example/play/tickwork");
  entries.mockReturnValue([{ name: location.href } as PerformanceEntry]);
  vi.stubGlobal("document", { querySelector: () => ({ href: "http://page.example/play/" }) });
  expect(endpointOf(undefined).href).toBe("http://page.example/play/tickwork");
});

it("refuses to listen to a name or a phase that is not one", async () => {
  const client: any = await createMatch(recorderGame).join();
  const listener = () => {};
  expect(() => client.on("confirmed", listener)).toThrow(/"confirmed".*state, event/);
  expect(() => client.on("event", listener, { phase: "state" })).toThrow(/"state".*predicted, confirmed/);
  expect(() => client.on("state")).toThrow(expect.objectContaining({ code: "bad-listener" }));
});

it("gives up a client whose room stops while it is still loading the game", async () => {
  const error = new TickworkError("room-stopped", "The room has stopped.");
  const client = { on: vi.fn((_name, _listener) => () => {}), leave: vi.fn() };
  const joining = admitted(client as any);
  client.on.mock.lastCall![1]("stopped", error);
  await expect(joining).rejects.toBe(error);
  expect(client.leave).toHaveBeenCalledOnce();
});
