import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { writeProject } from "../bundle/fixtures/project.ts";
import { loadGame } from "../bundle/load-game.ts";
import { assertHealthy } from "./assert-healthy.ts";
import { examine } from "./examine.ts";
import { room, verdictOn, withLib } from "./fixtures/examined.ts";
import { formatVerdict } from "./verdict.ts";

const SEED = new Uint8Array(16);
const WORLD = fileURLToPath(new URL("../../game/world/fixtures/", import.meta.url)).replaceAll("\\", "/");

describe("a room", () => {
  test("that is honest passes, in silence, with its budget", async () => {
    const log = vi.spyOn(console, "log");
    const verdict = await verdictOn(
      room(
        "",
        "state.n += Math.sin(ctx.random()); console.log(state.n); ctx.emit(inputs.length);",
        "{ n: Math.random(), at: Date.now() }",
      ),
    );
    expect(log).not.toHaveBeenCalled();
    expect(verdict).toMatchObject({ ok: true, problems: [], warnings: [], budget: { ticks: 300 } });
    expect(verdict.budget!.stateBytes).toBeGreaterThan(30);
    expect(verdict.budget!.bytesPerTick).toBeGreaterThan(4);
    expect(formatVerdict(verdict)).toMatch(
      /no problems\.\nBudget over 300 ticks: state \d+ bytes, \d+ bytes a tick, [\d.]+ ms a tick\./,
    );
  });

  test("is examined without touching the realm that live rooms use", async () => {
    const loaded = await loadGame<any>(writeProject(room("let n = 0;", "state.n = ++n;")));
    examine(loaded);
    const live = loaded.game.create(SEED);
    live.step({ tick: 0, entries: [], skipped: false });
    expect(live.state.n).toBe(1);
  });

  test("that uses the clock is told so once, with the place", async () => {
    const verdict = await verdictOn(room("", "state.n = Date.now();"));
    expect(formatVerdict(verdict)).toMatch(
      /^The doctor found 1 problem\.\n.*room\.ts:3:11: error: Date\.now\(\) is forbidden.*ctx\.time/,
    );
    expect(verdict.ok).toBe(false);
  });

  test("with a counter is given the place, the first tick and the path", async () => {
    const { problems } = await verdictOn(
      room("let n = 0;", "if (ctx.tick >= 3) state.deep = [{ id: n++ }];"),
    );
    expect(problems).toEqual([
      { place: expect.stringMatching(/room\.ts:3:40$/), message: expect.stringContaining("`n`") },
      {
        place: expect.stringMatching(/room\.ts:3:36$/),
        message: expect.stringMatching(/At tick 4,.*state\.deep\[0\]\.id/),
      },
    ]);
  });

  test.each<[string, string, string, RegExp]>([
    ["a counter", "state.n = f();", "let n = 0; exports.f = () => n++;", /At tick 1,.*state\.n/],
    [
      "memory that only an event shows",
      "ctx.emit(f());",
      "let n = 0; exports.f = () => n++;",
      /At tick 1,.*emitted \[1\].*\[0\]/,
    ],
    [
      "a kept reference",
      "state.n = f(state);",
      "let last; exports.f = (s) => { const n = last ? 1 : 0; last = s; return n; };",
      /state\.n/,
    ],
    [
      "memory that throws once lost",
      "f(ctx.tick);",
      "let o; exports.f = (t) => t ? o.x : (o = {});",
      /only the loaded game threw.*room\.ts:3/,
    ],
    [
      "a timer",
      "if (ctx.tick === 200) f();",
      "exports.f = () => setTimeout(() => {});",
      /^setTimeout\(\) is forbidden/,
    ],
    [
      "a pool of draws",
      "state.n = f();",
      "let pool = []; exports.f = () => (pool.length || (pool = [Math.random(), Math.random()]), pool.pop());",
      /At tick 1,.*state\.n/,
    ],
  ])("whose package has %s is rejected", async (_, body, lib, message) => {
    const { problems } = await verdictOn(withLib(room('import { f } from "lib";', body), lib));
    expect(problems.map((problem) => problem.message)).toEqual([expect.stringMatching(message)]);
  });

  test("whose package has scratch space, a cache and an unused random path passes", async () => {
    const lib = `const tmp = [0], memo = new Map(), born = Date.now();
      exports.f = (out, x) => { tmp[0] = x % 7; if (!memo.has(tmp[0])) memo.set(tmp[0], tmp[0] ** 1.5); out[0] = memo.get(tmp[0]); return x < 0 ? Math.random() : out[0]; };`;
    const source = room('import { f } from "lib"; const SCRATCH = [0];', "state.n += f(SCRATCH, ctx.tick);");
    expect(await verdictOn(withLib(source, lib))).toMatchObject({ ok: true, warnings: [] });
  });

  test.each([
    ["{ players: [], n: 0 }", true, [expect.stringContaining("the type of `deck`, `players`. Return")]],
    ["{ deck: [], players: {}, n: 0 }", true, []],
    ["{ players: [] }", false, []],
  ])(
    "whose view is %s, with predict %s, is warned if `tick` cannot run on that",
    async (view, predict, told) => {
      const { warnings } = await verdictOn(`export default {
      predict: ${predict},
      init: () => ({ deck: [1], players: {}, n: 0, opening: true }),
      tick: ({ opening, ...state }) => ({ ...state, added: 1 }),
      view: () => (${view}),
    };`);
      expect(warnings.map(({ message }) => message)).toEqual(told);
    },
  );

  test("whose view reaches a forbidden API through a package is rejected", async () => {
    const source = 'import { f } from "lib";\nexport default { tick: () => ({}), view: () => ({ t: f() }) };';
    const { problems } = await verdictOn(withLib(source, "exports.f = () => Date.now();"));
    expect(problems).toEqual([
      { place: expect.stringMatching(/room\.ts:2:54$/), message: expect.stringContaining("Date.now()") },
    ]);
  });

  test("may put a constant into state and change it later, but not in the same tick", async () => {
    const top = "const UNIT = { stats: { hp: 3 } };";
    const later = await verdictOn(
      room(top, "if (state.unit) state.unit.stats.hp--; else state.unit = UNIT;"),
    );
    expect(later.problems).toEqual([]);
    // This never diverges, as the write is always the same.
    const { problems } = await verdictOn(
      room(top, "if (ctx.tick === 9) { state.unit = UNIT; state.unit.stats.hp = 1; }"),
    );
    expect(problems).toEqual([
      {
        place: expect.stringMatching(/room\.ts:1:7$/),
        message: expect.stringMatching(/Tick 9 .*`UNIT`.*state\.unit\.stats.*structuredClone/),
      },
    ]);
  });

  test("whose default parameter is a constant that it changes is rejected", async () => {
    const { problems } = await verdictOn(
      "const FIRST = { n: 0 };\nexport default { tick(state = FIRST) { state.n++; return state; } };",
    );
    expect(problems[0].message).toMatch(/Tick 0 .*`FIRST`/);
  });

  test("that throws on made-up input passes, with a warning, and is played on", async () => {
    const verdict = await verdictOn(
      room("", "for (const input of inputs) if (input.data) state.n += input.data.a.b.c.d.e.f;"),
    );
    expect(verdict).toMatchObject({ ok: true, budget: { ticks: 300 } });
    expect(verdict.warnings[0]).toEqual({
      place: expect.stringContaining("room.ts:3:"),
      message: expect.stringContaining("made-up input"),
    });
  });

  test("whose ticks all throw is rejected, however little work is allowed, and also if they start to later", async () => {
    const never = await verdictOn("export default { tick() {} };", { work: 0 });
    expect(formatVerdict(never).split("\n")).toEqual([
      "The doctor found 1 problem.",
      expect.stringMatching(
        /room\.ts:1:\d+: error: 60 ticks in a row threw, so a room would stop at tick 59: .*return state/,
      ),
    ]);
    expect(await verdictOn(room("", "if (ctx.tick >= 100) state.missing.n++;"))).toMatchObject({
      ok: false,
      problems: [
        { place: expect.stringContaining("room.ts:3:"), message: expect.stringContaining("tick 159") },
      ],
    });
  });

  test("that stops only once a made-up message has spoilt its state passes, with a warning", async () => {
    const spoilt =
      'state.n.toFixed(); for (const { kind, data } of inputs) if (kind === "event") state.n = data;';
    const { ok, warnings } = await verdictOn(room("", spoilt));
    expect([ok, warnings[0].message]).toEqual([true, expect.stringMatching(/would stop at tick.*toFixed/)]);
  });

  test("that needs an account's data to let anyone in, and a player to tick, passes", async () => {
    const body = `for (const { kind, data } of inputs) if (kind === "join") state.first ??= data.name;
      state.n += state.first.length;`;
    expect(await verdictOn(room("", body))).toMatchObject({ ok: true });
  });

  test.each([
    "state.players[input.id] = { name: input.data?.name };",
    'throw new Error("not yet");',
    "state.n = NaN;",
  ])("in which every join throws is rejected: %s", async (body) => {
    const source = room(
      "",
      `for (const input of inputs) if (input.kind === "join") { ${body} } else input.data?.x;`,
    );
    const { problems } = await verdictOn(source, { work: 0 });
    expect(problems.map(({ message }) => message)).toEqual([expect.stringMatching(/^Every join throws/)]);
    expect(problems[0].place).toMatch(/room\.ts:3:\d+$/);
  });

  test("in which every leave throws is rejected", async () => {
    const source = room(
      "",
      `for (const { kind, id } of inputs) if (kind === "leave") state.seats[id].isHere = false;`,
    );
    const { problems } = await verdictOn(source);
    expect(problems.map(({ message }) => message)).toEqual([expect.stringMatching(/^Every leave throws/)]);
  });

  test.each([
    ["a place on the roster", "state.seats.find((seat) => seat.id === id).isHere = true;", true],
    ["an account's team", "state.teams[data.team].push(id);", false],
    ["an account that a package accepts", 'if (!isValid(data)) throw new Error("no");', false],
  ])("whose joins need %s passes, unless no server can give that", async (_, body, takesGuests) => {
    const files = withLib(
      room(
        'import { isValid } from "lib";',
        `for (const { kind, id, data } of inputs) if (kind === "join") { ${body} }`,
        "{ seats: opening.roster, teams: { red: [] } }",
      ).replace("init: ()", "init: (opening)"),
      "exports.isValid = (data) => data?.token?.length === 32;",
    );
    expect((await verdictOn(files)).problems).toEqual([]);
    const { problems } = await verdictOn(files, { hasAccounts: false });
    expect(problems).toEqual(
      takesGuests
        ? []
        : [
            {
              place: expect.stringContaining("room.ts:3:"),
              message: expect.stringContaining("`authenticate`"),
            },
          ],
    );
  });

  test("gets the same short examination however fast time passes, and it lasts over 10 s of play", async () => {
    const source = room('import { f } from "lib";', "if (ctx.tick % 600 === 599) state.n = f();");
    const late = await loadGame(writeProject(withLib(source, "exports.f = () => fetch();")));
    const honest = await loadGame(writeProject(room("", "for (let i = 0; i < 1e5; i++) state.n++;")));
    const ticks = () => /over (\d+) ticks/.exec(assertHealthy(honest))![1];
    const usual = ticks();
    let nowMs = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => (nowMs += 30));
    onTestFinished(() => clock.mockRestore());
    expect(() => assertHealthy(late)).toThrow("fetch()");
    expect(ticks()).toBe(usual);
    // The game's own loops count as work.
    expect(Number(usual)).toBeLessThan(60);
  });

  test("whose tick is held up, as on a busy machine, passes", async () => {
    const stall =
      "if (ctx.tick === 30) globalThis.Function('Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700)')();";
    const files = withLib(room('import { f } from "lib";', "f(ctx);"), `exports.f = (ctx) => { ${stall} };`);
    expect(await verdictOn(files, { ticks: 40 })).toMatchObject({
      ok: true,
      warnings: [],
      budget: { ticks: 40 },
    });
  });

  test.each([
    "for (;;) try { for (;;); } catch {}",
    "try { for (;;); } catch {}",
    "for (const all = []; ; ) all.push(new Array(100).fill(0));",
  ])("is rejected for the endless loop %s", async (loop) => {
    expect((await verdictOn(room("", loop))).problems).toEqual([
      {
        place: expect.stringContaining("room.ts:3:"),
        message: expect.stringContaining("Tick 0 did not end"),
      },
    ]);
  });

  test("that cannot start is rejected", async () => {
    const { problems } = await verdictOn(room("", "", "JSON.parse('{')"));
    expect(problems).toEqual([
      {
        place: expect.stringContaining("room.ts:2:"),
        message: expect.stringContaining("Starting a new game failed"),
      },
    ]);
  });

  test("that loops for ever by itself is rejected, and on a made-up event is warned about", async () => {
    const alone = await verdictOn(room("", "while (ctx.tick === 20);"));
    expect(alone.problems).toEqual([
      {
        place: expect.stringMatching(/room\.ts:3:1$/),
        message: expect.stringMatching(/Tick 20 did not end.*endless loop/),
      },
    ]);
    const provoked = await verdictOn(room("", "for (const input of inputs) while (input.data === 'spin');"));
    expect(provoked).toMatchObject({ ok: true, warnings: [{ message: expect.stringContaining('"spin"') }] });
  });

  test("on the lifecycle shell is started with every seat, and sent the orders that it parses", async () => {
    const source = `import { initShell, openRound } from "tickwork/lifecycle"; import { f } from "lib";
      const OPTS = { seats: 6, minPlayers: 6, gameoverTicks: 9 }, SPELLS = { frost: 1, flame: 2 } as any;
      export default { tick(state: any = { shell: initShell(OPTS) }, inputs: any[], ctx: any) {
        openRound(state.shell, inputs, ctx, OPTS);
        for (const { kind, data } of inputs) {
          if (state.shell.phase !== "playing" || kind !== "event" || data?.op !== "cast") continue;
          if (SPELLS[data.spell] === 2 && Number.isInteger(data.at?.x) && typeof data.loud === "boolean") f();
        }
        return state;
      } };`;
    const { problems } = await verdictOn(withLib(source, "exports.f = () => fetch();"));
    expect(problems).toEqual([
      { place: expect.stringContaining("room.ts:7:"), message: expect.stringContaining("fetch()") },
    ]);
  });

  test("that reads its events through a package is sent its own words", async () => {
    const source = room(
      'import { on } from "lib";',
      'for (const input of inputs) on(input.data, "explode");',
    );
    const { ok } = await verdictOn(
      withLib(source, "exports.on = (data, type) => data?.type === type && fetch();"),
    );
    expect(ok).toBe(false);
  });

  test("is played for no longer than the budget", async () => {
    const { ok, budget } = await verdictOn(room("", "state.n++;"), { ticks: Infinity, work: 30e6 });
    expect([ok, budget!.ticks > 0]).toEqual([true, true]);
  });
});

describe("a world", () => {
  const world = (fields: string, update: string) => `import { defineWorld, ECSSystem } from "tickwork";
    import { Match } from "${WORLD}code-gen/core.ts"; import { SkirmishRunner } from "${WORLD}code-gen/runner.ts"; import { signals, systems } from "${WORLD}game.ts";
    @ECSSystem() class Extra { ${fields}
      constructor(private match: Match) {}
      update(tick: number) { ${update} }
    }
    export default defineWorld({ runner: SkirmishRunner, systems: [systems[0], Extra, ...systems.slice(1)], signals });`;

  test("with scratch fields passes", async () => {
    const source = world(
      "near: number[] = []; last = 0;",
      "this.near.length = 0; this.near.push(tick); this.last = tick; this.match.luck += this.near[0] ** 0.3;",
    );
    expect(await verdictOn(source)).toMatchObject({ ok: true, warnings: [], budget: { ticks: 300 } });
  });

  test("that keeps state in a system's field is told which", async () => {
    const { problems } = await verdictOn(
      world("timer = 0; step = 1;", "if ((this.timer += this.step) % 100 === 0) this.match.phase++;"),
    );
    expect(problems).toEqual([
      {
        place: expect.stringContaining("room.ts:3:"),
        message: expect.stringMatching(/At tick 99,.*Match\.phase.*system `Extra`.* in `Extra\.timer`,/),
      },
    ]);
  });

  test("that keeps it in a private field is told which system", async () => {
    const { problems } = await verdictOn(world("#n = 0;", "this.match.luck = this.#n++;"));
    expect(problems[0].message).toMatch(/system `Extra` remembers/);
  });

  test("in which every join throws is rejected", async () => {
    const source = world(
      "",
      "for (const _ of this.inputs.collectTickRPCs(tick, PlayerJoined)) this.missing.n++;",
    )
      .replace("private match: Match", "private inputs: AbstractInputProvider")
      .replace("{ defineWorld", "{ AbstractInputProvider, defineWorld")
      .replace("{ Match }", "{ PlayerJoined }");
    expect((await verdictOn(source)).problems).toEqual([
      { place: expect.stringContaining("room.ts:5:"), message: expect.stringContaining("Every join throws") },
    ]);
  });

  test("is scanned through its systems", async () => {
    const { problems } = await verdictOn(
      world(
        "static n = 0; late() { return Date.now(); }",
        "if (tick > 1e9) this.match.luck = this.late() + Extra.n++;",
      ),
    );
    expect(
      problems.map(({ message, place }) => `${place!.split(":").at(-2)} ${message.slice(0, 46)}`),
    ).toEqual([
      "3 Date.now() is forbidden in game code: it reads",
      "5 A tick changes the module-level object `Extra`",
    ]);
  });
});

test("the tower defense template passes", async () => {
  const loaded = await loadGame(new URL("../../../templates/tower-defense/room.ts", import.meta.url));
  const verdict = examine(loaded, { ticks: 1500 });
  expect(verdict).toMatchObject({ ok: true, warnings: [] });
  // Only a board with creeps and towers on it is this large.
  expect(verdict.budget!.stateBytes).toBeGreaterThan(1500);
});
