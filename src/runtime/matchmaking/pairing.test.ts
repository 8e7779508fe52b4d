import fc from "fast-check";
import { expect, it } from "vitest";
import { type Entrant, pair, type Rules, windowOf } from "./pairing.ts";

const DUEL: Rules = { size: 2, teams: 1, window: 100, widenPerSecond: 20, maxWindow: Infinity };
const solo = (rating: number, waitedMs = 0) => ({ size: 1, rating, waitedMs });
const ratingsOf = (matches: Entrant[][][]) =>
  matches.map((teams) => teams.map((team) => team.map(({ rating }) => rating).sort((a, b) => a - b)));
const check = <Values extends [unknown, ...unknown[]]>(property: fc.IProperty<Values>) =>
  fc.assert(property, { seed: 7, numRuns: 300 });

const entrants = (mostSize: number, maxLength: number) =>
  fc.array(
    fc.record({
      size: fc.integer({ min: 1, max: mostSize }),
      rating: fc.integer({ min: 800, max: 1600 }),
      waitedMs: fc.nat(30_000),
    }),
    { maxLength, size: "max" },
  );
const rules = (mostTeams: number, mostTeamSize: number) =>
  fc
    .tuple(
      fc.integer({ min: 1, max: mostTeams }),
      fc.integer({ min: 1, max: mostTeamSize }),
      fc.nat(300),
      fc.constantFrom(150, Infinity),
    )
    .map(([teams, teamSize, window, maxWindow]) => ({
      ...DUEL,
      size: teams * teamSize,
      teams,
      window,
      maxWindow,
    }));

const sizeOf = (team: Entrant[]) => team.reduce((sum, { size }) => sum + size, 0);
const isClose = (match: Entrant[], given: Rules) =>
  match.every((a) => match.every((b) => match.every((c) => a.rating - b.rating <= windowOf(c, given))));

it("makes only full teams, within every member's window, and uses nobody twice", () => {
  let made = 0;
  check(
    fc.property(entrants(3, 60), rules(3, 4), (waiting, given) => {
      const matches = pair(waiting, given);
      made += matches.length;
      for (const teams of matches) {
        expect(teams.map(sizeOf)).toEqual(Array(given.teams).fill(given.size / given.teams));
        expect(isClose(teams.flat(), given)).toBe(true);
      }
      expect(new Set(matches.flat(2)).size).toBe(matches.flat(2).length);
    }),
  );
  expect(made).toBeGreaterThan(1000);
});

it("leaves no match unmade that trying every grouping of a short queue would find", () => {
  check(
    fc.property(entrants(2, 7), rules(2, 2), (waiting, given) => {
      const matched = new Set(pair(waiting, given).flat(2));
      const left = waiting.filter((entrant) => !matched.has(entrant));
      const base = given.teams + 1;
      for (let choice = 0; choice < base ** left.length; choice++) {
        const teams = Array.from({ length: given.teams }, (_, team) =>
          left.filter((_, index) => Math.floor(choice / base ** index) % base === team + 1),
        );
        if (teams.every((team) => sizeOf(team) === given.size / given.teams))
          expect(isClose(teams.flat(), given)).toBe(false);
      }
    }),
  );
});

it("widens with the wait of both, up to its limit", () => {
  expect(pair([solo(1000, 4999), solo(1200, 60_000)], DUEL)).toEqual([]);
  expect(pair([solo(1000, 5000), solo(1200, 60_000)], DUEL)).toHaveLength(1);
  expect(pair([solo(1000, 60_000), solo(1200, 60_000)], { ...DUEL, maxWindow: 199 })).toEqual([]);
});

it("gives the nearest rating to whoever has waited longest", () => {
  expect(ratingsOf(pair([solo(1000), solo(1010), solo(1090, 9), solo(1190)], DUEL))).toEqual([
    [[1010, 1090]],
  ]);
  const equals = [solo(0, 1), solo(0, 3), solo(0, 2)];
  expect(pair(equals, DUEL)).toEqual([[[equals[1], equals[2]]]]);
});

it("evens the teams out", () => {
  const [teams] = ratingsOf(
    pair([solo(1000, 1), solo(1010), solo(1080), solo(1090)], { ...DUEL, size: 4, teams: 2 }),
  );
  expect(teams.sort()).toEqual([
    [1000, 1090],
    [1010, 1080],
  ]);
});

it.each([
  ["lone players", 1],
  ["parties that never fit", 2],
])("does work in step with the length of a queue of %s", (_, size) => {
  const looksAt = (length: number) => {
    let looks = 0;
    const waiting = Array.from({ length }, (_, index) => ({
      size,
      waitedMs: index,
      get rating() {
        looks++;
        return (index * 7919) % 50;
      },
    }));
    pair(waiting, { ...DUEL, size: 10, teams: 2 });
    return looks;
  };
  expect(looksAt(2000) / looksAt(250)).toBeLessThan(12);
});

it("starts a smaller match only for one who has waited, with as many as fit and the teams even", () => {
  const given = { ...DUEL, size: 6, teams: 2, maxWindow: 100, minSize: 2, fillAfterMs: 5000 };
  const sizesOf = (waiting: Entrant[]) => pair(waiting, given).map((teams) => teams.map(sizeOf));
  const party = (size: number) => ({ ...solo(1000), size });
  expect(sizesOf([solo(1000, 4999), solo(1000), solo(1000)])).toEqual([]);
  expect(sizesOf([solo(1000, 5000), solo(1000), solo(1000)])).toEqual([[2, 1]]);
  expect(sizesOf([solo(1000, 5000), solo(2000)])).toEqual([]);
  expect(sizesOf([solo(1000, 5000), solo(1000), party(2)])).toEqual([[2, 2]]);
  expect(sizesOf([solo(1000, 5000), solo(1000), party(3)])).toEqual([[2, 3]]);
});

it("leaves nobody waiting past the time if a match of one will do, and keeps every other rule", () => {
  let short = 0;
  check(
    fc.property(entrants(2, 30), rules(3, 4), (all, full) => {
      const given = { ...full, fillAfterMs: 15_000 };
      const waiting = all.filter(({ size }) => size <= given.size / given.teams);
      const matches = pair(waiting, given);
      const matched = matches.flat(2);
      expect(new Set(matched).size).toBe(matched.length);
      expect(waiting.filter((one) => one.waitedMs >= 15_000 && !matched.includes(one))).toEqual([]);
      for (const teams of matches) {
        expect(Math.max(...teams.map(sizeOf))).toBeLessThanOrEqual(given.size / given.teams);
        expect(isClose(teams.flat(), given)).toBe(true);
        if (sizeOf(teams.flat()) === given.size) continue;
        short++;
        expect(Math.max(...teams.flat().map(({ waitedMs }) => waitedMs))).toBeGreaterThanOrEqual(15_000);
      }
    }),
  );
  expect(short).toBeGreaterThan(100);
});
