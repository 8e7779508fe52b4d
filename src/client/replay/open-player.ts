import { messageOf, TickworkError } from "../../core/errors.ts";
import { type Recording, readRecording } from "../../core/journal/recording.ts";
import { ReplayCursor } from "../../core/journal/replay-cursor.ts";
import type { RecordedCode } from "../../core/journal/replay-file.ts";
import { describeRecording, type ReplayInfo } from "../../core/journal/replay-info.ts";
import type { Game } from "../../core/simulation/game.ts";
import { type ModuleLoader, prepareModule } from "../../game/game-module.ts";
import { openGame } from "../../game/open-game.ts";
import { RAPIER_PACKAGES, rapierModuleName } from "../../game/physics/packages.ts";
import { endpointOf } from "../connect.ts";
import { importText } from "../import-text.ts";
import { serverCode } from "../load-timeline.ts";
import { proxySafe } from "../proxy-safe.ts";
import { overridesOf } from "../timeline/run-ahead.ts";
import { Player } from "./player.ts";
import type { Replay, ReplayOptions, ReplaySource } from "./replay.ts";

export async function inspect(source: ReplaySource): Promise<ReplayInfo> {
  return describeRecording(await read(source));
}

export async function openPlayer(source: ReplaySource, options: ReplayOptions): Promise<Replay> {
  const { trust, server, trustServerCode = false, viewer } = options;
  const recording = await read(source);
  const info = describeRecording(recording);
  if (viewer !== undefined && !info.players.some(({ id }) => id === viewer)) {
    const message = `Nobody in this replay has the id ${JSON.stringify(viewer)}. \`inspectReplay\` lists its players.`;
    throw new TickworkError("no-such-player", message);
  }
  if (server === undefined && (typeof trust === "function" ? await trust(info) : trust) !== true) {
    throw new TickworkError(
      "untrusted-code",
      "A replay holds its game's code, so playing one runs a program. If you trust its source, pass trust: true.",
    );
  }
  const games = new Map<string, Game>();
  for (const [hash, code] of recording.codes) {
    if (server !== undefined && code.bundle.clientCode !== undefined)
      throw unloadable(hash, server, "It has code behind `import.meta.server`.");
    const load =
      server === undefined ? fileCode(code, options) : serverCode(endpointOf(server), trustServerCode);
    const module = await load(hash).catch((cause) => Promise.reject(unloadable(hash, server, cause)));
    const { program, engine } = await prepareModule(
      module,
      load,
      server === undefined ? "shared" : "private",
    );
    games.set(hash, openGame(program, { ...overridesOf(code), mayGenerateCode: false }, engine));
  }
  return proxySafe(new Player(new ReplayCursor(recording.segments, games), info, viewer));
}

async function read(source: ReplaySource): Promise<Recording> {
  if (source instanceof Uint8Array) return readRecording(source);
  if (source instanceof ArrayBuffer) return readRecording(new Uint8Array(source));
  if (source instanceof Response && !source.ok)
    throw new TickworkError(
      "not-a-replay",
      `${source.url} answered ${source.status}, and not with a replay.`,
    );
  if (typeof source?.arrayBuffer === "function")
    return readRecording(new Uint8Array(await source.arrayBuffer()));
  throw new TickworkError(
    "not-a-replay",
    "Pass a replay's bytes, a File or a Response. For a URL, fetch it first.",
  );
}

/** The modules that a server would give, from the file and the caller. */
function fileCode({ bundle: { code, hash, engine } }: RecordedCode, { rapier }: ReplayOptions): ModuleLoader {
  if (engine && !rapier) {
    const advice = `Pass rapier: await import("${RAPIER_PACKAGES[engine].name}").`;
    throw new TickworkError("missing-package", `This replay's world has physics. ${advice}`);
  }
  return async (name) =>
    name === hash
      ? {
          ...(await importText(`export default ${code}`)),
          engine: engine && { type: engine, module: rapierModuleName(engine) },
        }
      : rapier;
}

function unloadable(hash: string, server: ReplayOptions["server"], cause: unknown): TickworkError {
  if (cause instanceof TickworkError) return cause;
  const advice =
    server === undefined
      ? "A page's Content-Security-Policy must allow `blob:` in script-src; or else pass `server`."
      : "A server gives out only code that it has run, and that its clients run. Otherwise pass `trust`.";
  const message = `The replay's code (${hash}) could not be loaded. ${advice} (${messageOf(cause)})`;
  return new TickworkError("load-failed", message, { cause });
}
