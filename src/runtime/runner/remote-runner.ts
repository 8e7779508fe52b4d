import { TickworkError } from "../../core/errors.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal, type RefusalCode } from "../../core/protocol/refusal.ts";
import type { RoomRunner, RunnerOwner } from "./room-runner.ts";

/** Methods by name, and whether each answers. */
type Methods<Target> = {
  readonly [Name in keyof Target]: Target[Name] extends (...parameters: never[]) => Promise<unknown>
    ? true
    : false;
};

const RUNNER: Methods<RoomRunner> = {
  ...{ open: true, attach: true, attachToEnded: true, collect: true, call: true, measure: true },
  readBundle: true,
  ...{ command: false, confirm: false, extendLease: false, stop: false },
};
const OWNER: Methods<RunnerOwner> = {
  ...{ mayMigrate: true, readLog: true, loadBundle: true, readEntries: true, compareAndSet: true },
  holdProfile: true,
  ...{ notify: false, expectWrites: false },
};

export interface PlainError {
  readonly code?: string;
  readonly message: string;
  readonly refusal?: Pick<Refusal, "retryAfterMs" | "nodes">;
}

/** Plain data. A call that wants an answer has an `id`. */
export type Message =
  | { readonly method: string; readonly parameters: readonly unknown[]; readonly id?: number }
  | { readonly id: number; readonly result?: unknown; readonly error?: PlainError };

/** One end of an ordered channel between a node and its runner. */
export interface MessageChannel {
  /** A link goes beside the call that it is for, and its listener beside the answer, as a socket's handle would. */
  send(message: Message, handle?: Link | LinkListener): void;
  onMessage?: (message: Message, handle?: Link | LinkListener) => void;
  /** The other end is gone. Each call that wants an answer fails with this, now and from now on. */
  onClose?: (error: Error) => void;
}

/** The node's end: a runner that is on the other side of a channel. */
export function remoteRunner(channel: MessageChannel, owner: RunnerOwner): RoomRunner {
  return connect<RoomRunner>(channel, RUNNER, () => owner);
}

/** The runner's end. */
export function serveRunner(channel: MessageChannel, create: (owner: RunnerOwner) => RoomRunner): void {
  const runner: RoomRunner = create(connect<RunnerOwner>(channel, OWNER, () => runner));
}

function connect<Far>(channel: MessageChannel, methods: Methods<Far>, near: () => object): Far {
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let lastId = 0;
  let closedWith: Error | undefined;
  channel.onClose = (error) => {
    closedWith = error;
    for (const { reject } of waiting.values()) reject(error);
    waiting.clear();
  };
  channel.onMessage = (message, handle) => {
    if (!("method" in message)) {
      const call = waiting.get(message.id);
      waiting.delete(message.id);
      return message.error ? call?.reject(revive(message.error)) : call?.resolve(handle ?? message.result);
    }
    const { method, parameters, id } = message;
    const target = near();
    const answer = Reflect.apply(
      Reflect.get(target, method),
      target,
      handle ? [handle, ...parameters] : parameters,
    );
    if (id === undefined) return;
    (answer as Promise<unknown>).then(
      (result) => (handle ? channel.send({ id }, result as LinkListener) : channel.send({ id, result })),
      (thrown) => channel.send({ id, error: flatten(thrown) }),
    );
  };
  const caller = (method: string, answers: boolean) => {
    return (...given: unknown[]): Promise<unknown> | undefined => {
      if (closedWith) return answers ? Promise.reject(closedWith) : undefined;
      const handle = method.startsWith("attach") ? (given.shift() as Link) : undefined;
      const id = answers ? ++lastId : undefined;
      channel.send({ method, parameters: given, id }, handle);
      return id === undefined
        ? undefined
        : new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
    };
  };
  return Object.fromEntries(
    Object.entries(methods).map(([name, answers]) => [name, caller(name, answers as boolean)]),
  ) as Far;
}

export function flatten(thrown: unknown): PlainError {
  if (!(thrown instanceof TickworkError)) return { message: String((thrown as Error)?.stack ?? thrown) };
  const refusal =
    thrown instanceof Refusal ? { retryAfterMs: thrown.retryAfterMs, nodes: thrown.nodes } : undefined;
  return { code: thrown.code, message: thrown.message, refusal };
}

export function revive({ code, message, refusal }: PlainError): Error {
  if (refusal) return new Refusal(code as RefusalCode, message, refusal.retryAfterMs, refusal.nodes);
  return code === undefined ? new Error(message) : new TickworkError(code, message);
}
