import type { Clock } from "../../runtime/clock.ts";
import { LocalRunner } from "../../runtime/runner/local-runner.ts";
import { type MessageChannel, remoteRunner, serveRunner } from "../../runtime/runner/remote-runner.ts";
import type { RuntimeOptions } from "../../runtime/runtime.ts";

/**
 * For a runtime's `createRunner`. The rooms seem to be in another process: each message is copied, and arrives
 * in its order after `delayMs()`.
 */
export function distantRunner(
  clock: Clock,
  delayMs: () => number,
): NonNullable<RuntimeOptions["createRunner"]> {
  const towards = (far: () => MessageChannel): MessageChannel => {
    const inFlight: (() => void)[] = [];
    return {
      send(message, handle) {
        const copy = structuredClone(message);
        inFlight.push(() => far().onMessage?.(copy, handle));
        clock.setTimer(delayMs(), () => inFlight.shift()?.());
      },
    };
  };
  return (setup, owner) => {
    const near: MessageChannel = towards(() => far);
    const far: MessageChannel = towards(() => near);
    serveRunner(far, (farOwner) => new LocalRunner(setup, farOwner));
    return remoteRunner(near, owner);
  };
}
