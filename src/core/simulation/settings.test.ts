import { describe, expect, it } from "vitest";
import { nearestName } from "./nearest-name.ts";
import { readPrecision, readSettings, refuseUnknownMembers, SHARED_MEMBERS } from "./settings.ts";

const room = { kind: "room", defaultSync: "state", maxPeers: 64, hidingMembers: ["view"] } as const;

describe("settings", () => {
  it("fills in defaults, with sendRate following tickRate", () => {
    expect(readSettings({ tickRate: 30 }, room)).toStrictEqual({
      kind: "room",
      sync: "state",
      tickRate: 30,
      sendRate: 30,
      maxPeers: 64,
      predict: false,
    });
  });

  it("lets sync change by one line, and lets the host override it", () => {
    const members = { predict: true, sendRate: 20, inputDelayTicks: 2 };
    expect(readSettings(members, room)).toMatchObject({ predict: true, inputDelayTicks: 2 });
    expect(readSettings(members, room, { sync: "rollback" })).toMatchObject({
      sync: "rollback",
      predict: false,
    });
  });

  it.each([
    [{ tickRate: "60" }, '`tickRate` is "60"'],
    [{ tickRate: 0 }, "`tickRate` is 0"],
    [{ tickRate: Number.NaN }, "`tickRate` is NaN"],
    [{ sendRate: 61 }, "at most `tickRate` (60)"],
    [{ sync: "lockstep" }, '"state" or "rollback"'],
    [{ predict: 1 }, "true or false"],
    [{ inputDelayTicks: 1.5 }, "a whole number"],
    [{ sync: "rollback", view() {} }, 'Set `sync: "state"`, or remove `view`'],
  ])("refuses %o", (members, message) => {
    expect(() => readSettings(members, room)).toThrow(message);
  });

  it("reads precision", () => {
    expect(readPrecision({ precision: { "a.x": 0.5 } })).toEqual([["a.x", 0.5]]);
    expect(() => readPrecision({ precision: { "a.x": 0 } })).toThrow('`precision["a.x"]` is 0');
  });

  it("names the nearest member, or all of them", () => {
    expect(() => refuseUnknownMembers({ tickrate: 1 }, SHARED_MEMBERS, "room")).toThrow("mean `tickRate`?");
    expect(() => refuseUnknownMembers({ colour: 1 }, SHARED_MEMBERS, "room")).toThrow("one of: tickRate, ");
    expect(nearestName("veiw", ["tick", "view"])).toBe("view");
  });
});
