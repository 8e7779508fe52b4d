import { messageOf, TickworkError } from "../../core/errors.ts";
import { asPayload } from "../../core/protocol/payload.ts";
import { suggestName } from "../../core/simulation/nearest-name.ts";
import type { Answer, Request } from "../../host/pending-requests.ts";
import type { RoomName } from "../store.ts";
import type { Arrival } from "../transfers/transfer-entries.ts";
import { reservePlace } from "../transfers/transfers.ts";
import type { GameRooms } from "./game-rooms.ts";
import { labelOf } from "./room-key.ts";
import type { Services } from "./services.ts";

const REQUEST_MS = 30_000;
/** An answer is kept this long, for a room that ends or changes workers before a tick has taken it. */
const KEPT_MS = 5000;
const MAX_ERROR_LENGTH = 1000;

/** Runs the handlers of one game's requests, and gives the rooms the answers. */
export class RequestRunner {
  readonly #rooms: GameRooms;
  readonly #services: Services;
  /** By id. */
  readonly #calls = new Map<string, { readonly answer: Promise<Answer>; stop(): void }>();
  #isStopped = false;

  constructor(rooms: GameRooms, services: Services) {
    this.#rooms = rooms;
    this.#services = services;
  }

  ask(name: RoomName, roomId: string, request: Request): void {
    this.#reply(name, roomId, request.id, this.run(name, roomId, request));
  }

  transfer(name: RoomName, roomId: string, arrival: Arrival): void {
    const reserving =
      arrival.to.game === name.game && arrival.to.key === name.key
        ? Promise.reject(new Error("The player is in that room already."))
        : reservePlace(name, arrival, this.#rooms, this.#services);
    this.#reply(
      name,
      roomId,
      arrival.id,
      reserving.then(() => ({}), failure),
    );
  }

  /** Calls the handler, unless that has just been done. It rejects only if this process stops first. */
  run(name: RoomName, roomId: string, request: Request): Promise<Answer> {
    const { clock } = this.#services;
    const { id } = request;
    const known = this.#calls.get(id);
    if (known) return known.answer;
    if (this.#isStopped) return Promise.reject(stopping());
    const deadline = new AbortController();
    const { signal } = deadline;
    const late = new TickworkError(
      "timeout",
      `The handler of "${request.name}" took over ${REQUEST_MS / 1000} s.`,
    );
    let cancel = clock.setTimer(REQUEST_MS, () => deadline.abort(late));
    const answer = new Promise<unknown>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      this.#call(name, roomId, request, signal).then(resolve, reject);
    })
      .then(
        (data) => ({ data }),
        (thrown) => {
          if (this.#isStopped) throw thrown;
          this.#noteFailure(name, request, thrown, thrown === late);
          return failure(thrown);
        },
      )
      .finally(() => {
        cancel();
        if (!this.#isStopped) cancel = clock.setTimer(KEPT_MS, () => this.#calls.delete(id));
      });
    const stop = (): void => {
      cancel();
      deadline.abort(stopping());
    };
    this.#calls.set(id, { answer, stop });
    return answer;
  }

  /** Aborts the handlers that are under way. Their rooms ask again wherever they go on. */
  stop(): void {
    this.#isStopped = true;
    for (const { stop } of this.#calls.values()) stop();
  }

  async #call(
    { game, key }: RoomName,
    roomId: string,
    { id, name, data }: Request,
    signal: AbortSignal,
  ): Promise<unknown> {
    const { server, limits, whenSetUp } = this.#services;
    const handlers = this.#rooms.options.requests ?? {};
    if (!Object.hasOwn(handlers, name)) {
      const names = Object.keys(handlers);
      const advice = names.length > 0 ? suggestName(name, names) : "Add it to the config's `requests`.";
      throw new TickworkError("unknown-request", `There is no request ${JSON.stringify(name)}. ${advice}`);
    }
    await whenSetUp;
    signal.throwIfAborted();
    // A copy, as a room in this thread still has the data.
    const answer = await handlers[name](structuredClone(data), { id, game, key, roomId, server, signal });
    return asPayload(answer, "answer", limits);
  }

  #noteFailure(room: RoomName, { name }: Request, thrown: unknown, isLate: boolean): void {
    const { faults, deadlines } = this.#rooms;
    if (isLate)
      deadlines.timeouts.set(`requests.${name}`, (deadlines.timeouts.get(`requests.${name}`) ?? 0) + 1);
    const context = `${labelOf(room)}: a request failed, and the game gets the error`;
    if (thrown instanceof TickworkError) faults.record(context, thrown.message);
    else faults.recordHook(context, thrown);
  }

  #reply(name: RoomName, roomId: string, id: string, answering: Promise<Answer>): void {
    const { node, runner } = this.#services;
    answering.then(
      // What fails as the node stops says nothing of the request.
      (answer) => node.isDraining || runner.command(name, roomId, { kind: "answer", id, answer }),
      () => {},
    );
  }
}

function failure(thrown: unknown): Answer {
  return { error: messageOf(thrown).slice(0, MAX_ERROR_LENGTH) || "The request failed." };
}

function stopping(): TickworkError {
  return new TickworkError("shutting-down", "The server is stopping, and the next will ask again.");
}
