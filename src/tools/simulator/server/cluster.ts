import { createHash } from "node:crypto";
import { SimulatedWorker } from "../../../adapters/simulated/simulated-worker.ts";
import type { VirtualClock } from "../../../adapters/simulated/virtual-clock.ts";
import { messageOf } from "../../../core/errors.ts";
import type { Link, LinkListener } from "../../../core/protocol/link.ts";
import type { Game } from "../../../core/simulation/game.ts";
import type { Simulation } from "../../../core/simulation/simulation.ts";
import type { LoadedGame } from "../../../game/loaded-game.ts";
import { NetworkAcceptor } from "../../../runtime/admission/network-acceptor.ts";
import type { Ports } from "../../../runtime/ports.ts";
import { PoolRunner } from "../../../runtime/runner/pool/pool-runner.ts";
import { Runtime, type RuntimeOptions } from "../../../runtime/runtime.ts";
import { Draws } from "../draws.ts";
import { EventLoop } from "./event-loop.ts";
import { FaultyHooks } from "./faulty-hooks.ts";
import { FaultyStore, type Sabotage } from "./faulty-store.ts";
import type { SampleGame } from "./games.ts";
import { MAIN_GAME, SIDE_GAME, WHISPER_BYTES, WHISPER_TICKS } from "./rules.ts";
import { ServerProcess } from "./server-process.ts";
import { StoreObserver } from "./store-observer.ts";
import type { Deploy, Fault, FaultKind, ProcessTrace, Settings, Trace } from "./trace.ts";

/** How long a supervisor waits before it starts again a process that could not start. */
const RESTART_MS = 500;
/** Small, so that seconds of play reach them. */
const LIMITS = { sendQueueBytes: (WHISPER_BYTES * WHISPER_TICKS) / 2 };
const HOOK_MS = 3000;

/** What a machine is told to run. */
export interface Release {
  readonly deploy: Deploy;
  readonly deployId?: string;
}

/** One address, whose supervisor keeps a process running there. */
export interface Machine {
  readonly url: string;
  release: Release;
  process: ServerProcess;
  /** What `process` was started with. */
  running: Release;
}

/** Real runtimes on one faulty store, under observation. It knows nothing of what a scenario intends, or of what is right. */
export class Cluster {
  readonly loop = new EventLoop();
  readonly clock: VirtualClock = this.loop.clock;
  readonly seed: number;
  readonly game: SampleGame;
  readonly trace: Trace;
  readonly store: FaultyStore;
  readonly hooks: FaultyHooks;
  readonly machines: Machine[] = [];
  /** Each build that has been deployed, by hash. */
  readonly codes = new Map<string, LoadedGame>();
  readonly #draws: Draws;
  readonly #observer: StoreObserver;
  readonly #simulations: Simulation[] = [];

  constructor(seed: number, game: SampleGame, settings: Settings, sabotage?: Sabotage) {
    this.seed = seed;
    this.game = game;
    this.trace = {
      settings,
      faults: [],
      deploys: [],
      processes: [],
      changes: [],
      takes: [],
      losses: [],
      hookCalls: [],
      requestCalls: [],
      audits: [],
      mail: [],
      bots: [],
      welcomes: [],
      logs: [],
      surprises: [],
      rooms: [],
      digest: "",
    };
    this.#draws = new Draws(seed, "cluster");
    this.#observer = new StoreObserver(this.clock, this.trace, game, this.codes);
    this.store = new FaultyStore(this.clock, new Draws(seed, "store"), this.#observer, sabotage);
    this.hooks = new FaultyHooks(this.clock, new Draws(seed, "hooks"), this.trace);
  }

  /** The runtimes that are listening. */
  get runtimes(): Runtime[] {
    return this.machines.flatMap(({ process }) => process.runtime ?? []);
  }

  addCode(loaded: LoadedGame): void {
    const open: LoadedGame["open"] = (overrides) => this.#tracked(loaded.open(overrides));
    this.codes.set(loaded.bundle.hash, { ...loaded, game: this.#tracked(loaded.game), open });
  }

  addMachine(release: Release): void {
    const machine = { url: `https://node-${this.machines.length}.example`, release } as Machine;
    this.machines.push(machine);
    this.#start(machine);
  }

  /** With no `url`, a load balancer chooses. */
  accept(link: Link, url: string | undefined, address: string): LinkListener {
    const up = this.machines.filter(({ process }) => process.runtime);
    const machine =
      this.machines.find((each) => each.url === url) ?? this.#draws.pick(up) ?? this.machines[0];
    return machine.process.accept(link, address);
  }

  /** Notes a fault that starts now. `end` is called when its time is up. */
  inject(kind: FaultKind, forMs: number, target?: Pick<Fault, "process" | "bot">, end?: () => void): Fault {
    const fault = { kind, fromMs: this.clock.now(), untilMs: this.clock.now() + forMs, ...target };
    this.trace.faults.push(fault);
    if (end) this.clock.setTimer(forMs, end);
    return fault;
  }

  /** Ends a machine's process, and `downMs` later starts its release. */
  restart(machine: Machine, how: "stop" | "kill" | "power-cut", downMs: number): void {
    const { process } = machine;
    const { runtime, trace } = process;
    if (!runtime) return;
    const fault = this.inject(how === "stop" ? "stop" : "kill", Infinity, { process: trace.number });
    const exit = (): void => {
      process.exit(how === "power-cut");
      if (downMs < Infinity) this.clock.setTimer(downMs, () => this.#start(machine, fault));
    };
    // A stop gives up on its rooms if it cannot save them in time.
    const isHampered = ({ kind, process: struck = trace.number, untilMs }: Fault): boolean =>
      /store|pause|partition/.test(kind) && struck === trace.number && untilMs >= fault.fromMs;
    const noteFailure = (thrown: unknown): unknown =>
      this.trace.faults.some(isHampered) || this.#noteFailure(thrown);
    process.runtime = undefined;
    if (how === "stop") process.deliver(() => void runtime.stop().catch(noteFailure).then(exit));
    else exit();
  }

  /** Stops every node, and notes what the store then holds. */
  async finish(): Promise<Trace> {
    const { trace } = this;
    for (const machine of this.machines) this.restart(machine, "stop", Infinity);
    await this.loop.runUntil(() => this.machines.every(({ process }) => process.isDead), 15_000);
    await this.#observer.readRooms(this.store.memory);
    for (const simulation of this.#simulations) simulation.dispose();
    const digest = createHash("sha256").update(JSON.stringify([trace.changes, trace.hookCalls, trace.rooms]));
    for (const { packets } of trace.bots) digest.update(Buffer.concat(packets));
    // A stack names the caller of the simulation.
    for (const { atMs, text } of trace.logs) digest.update(`${atMs} ${text.split("\n")[0]}`);
    trace.digest = digest.digest("hex");
    return trace;
  }

  #start(machine: Machine, outage?: Fault): void {
    const { clock, trace } = this;
    const { deploy, deployId } = machine.release;
    const own: ProcessTrace = {
      number: trace.processes.length + 1,
      code: deploy.code,
      bornAtMs: clock.now(),
    };
    const process = new ServerProcess(clock, this.#draws.pick([0, 0, -300, 200]), own);
    trace.processes.push(own);
    Object.assign(machine, { process, running: machine.release });
    const entry = this.codes.get(deploy.code) as LoadedGame;
    const { isCluster, graceMs, onDeploy, workers } = trace.settings;
    const options: RuntimeOptions = {
      hookMs: HOOK_MS,
      games: { [MAIN_GAME]: entry, [SIDE_GAME]: entry },
      [trace.settings.hasOneAddress ? "privateUrl" : "publicUrl"]: machine.url,
      ...this.hooks.on(process),
      profile: trace.settings.hasProfiles ? "purse" : undefined,
      queue: { size: 2 },
      limits: LIMITS,
      isCluster,
      graceMs,
      onDeploy,
      deployId,
    };
    const ports = this.#portsOf(process);
    const delayMs = (): number => this.#draws.pick([0, 0, 1, 8]);
    const createRunner: RuntimeOptions["createRunner"] = (setup, owner) =>
      new PoolRunner(setup, owner, {
        least: workers,
        most: workers + 1,
        logger: ports.logger,
        start: (...given) => new SimulatedWorker(setup, ...given, delayMs),
      });
    Runtime.start(workers > 0 ? { ...options, createRunner } : options, ports, NetworkAcceptor).then(
      (runtime) => {
        process.runtime = runtime;
        own.upAtMs = clock.now();
        deploy.startedAtMs ??= clock.now();
        if (outage) outage.untilMs = clock.now();
      },
      (thrown) => {
        this.#noteFailure(thrown);
        process.exit();
        clock.setTimer(RESTART_MS, () => this.#start(machine, outage));
      },
    );
  }

  #portsOf(process: ServerProcess): Ports {
    const { below } = new Draws(this.seed, `process ${process.trace.number}`);
    const log = (level: string) => (text: string) =>
      void this.trace.logs.push({ atMs: this.clock.now(), level, text });
    return {
      clock: process,
      random: (count) => Uint8Array.from({ length: count }, () => below(256)),
      store: this.store.connect(process),
      // A seed's verdict must not depend on how busy the machine is.
      guard: (run) => run(),
      logger: { info: log("info"), warn: log("warn"), error: log("error") },
      dial: (url, listener) => {
        const target = this.machines.find((machine) => machine.url === url)?.process;
        return process.dial(target, listener, this.#draws.pick([0, 1, 5]));
      },
      loadBundle: async ({ hash }) => this.codes.get(hash) as LoadedGame,
    };
  }

  #noteFailure(thrown: unknown): void {
    if (!messageOf(thrown).includes("The simulated store"))
      this.trace.surprises.push(`A node failed to start or stop: ${(thrown as Error).stack}`);
  }

  /** A process that is killed frees nothing, and physics memory would pile up over thousands of seeds. */
  #tracked(game: Game): Game {
    return new Proxy(game, {
      get: (_, name: keyof Game) => {
        const member = game[name];
        if (typeof member !== "function") return member;
        return (...given: unknown[]) => {
          const made = Reflect.apply(member, game, given);
          if (made?.dispose) this.#simulations.push(made);
          return made;
        };
      },
    });
  }
}
