import { resolve } from "node:path";
import { messageOf, TickworkError } from "../../core/errors.ts";
import type { Bot } from "./swarm.ts";

/** Sends one of the inputs and one of the events, at random, `perSecond` times a second. */
export function scriptedBot(inputs: readonly unknown[], events: readonly unknown[], perSecond: number): Bot {
  const anyOf = (choices: readonly unknown[]): unknown => choices[Math.floor(Math.random() * choices.length)];
  return (client) => {
    const act = (): void => {
      if (client.status !== "connected") return;
      if (inputs.length > 0) client.send(anyOf(inputs));
      if (events.length > 0) client.sendEvent(anyOf(events));
    };
    act();
    const timer = setInterval(act, 1000 / perSecond);
    return () => clearInterval(timer);
  };
}

/** The default export of a TypeScript or JavaScript file. */
export async function loadBot(file: string): Promise<Bot> {
  const { runnerImport } = await import("vite");
  const { module } = await runnerImport<{ default?: unknown }>(resolve(file), { logLevel: "silent" }).catch(
    (cause) => {
      throw new TickworkError("bad-bot", `${file} did not load: ${messageOf(cause)}`, { cause });
    },
  );
  if (typeof module.default === "function") return module.default as Bot;
  throw new TickworkError("bad-bot", `${file} must end with \`export default (client, index) => { … }\`.`);
}
