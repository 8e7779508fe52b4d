import { fork } from "node:child_process";
import { once } from "node:events";

/** In a child: answers its parent's calls, and ends with it. */
export function answerCalls(methods) {
  process.on("message", async ([name, ...parameters]) => process.send([await methods[name](...parameters)]));
  process.on("disconnect", () => process.exit());
  process.send([]);
}

/** Starts a child, and gives the function that calls it. */
export async function startChild(file, scenario, flags = [], env = {}) {
  const child = fork(new URL(file, import.meta.url), [JSON.stringify(scenario)], {
    execArgv: ["--expose-gc", ...flags],
    env: { ...process.env, ...env },
  });
  const exited = once(child, "exit");
  const died = exited.then(([code]) => Promise.reject(new Error(`${file} ended with code ${code}.`)));
  died.catch(() => {});
  const answer = async () => (await Promise.race([once(child, "message"), died]))[0][0];
  await answer();
  return {
    pid: child.pid,
    call(...message) {
      child.send(message);
      return answer();
    },
    async stop() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
