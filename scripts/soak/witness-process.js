// An honest player who sends a numbered event ten times a second, to a game that echoes `[from, n]`. It has a
// process of its own, so that only the server can make it wait.
import { answerCalls } from "../../bench/server/calls.js";
import { connect } from "../../dist/client/index.js";
import { until } from "./until.js";

const { url, ...options } = JSON.parse(process.argv[2]);
const client = await connect(url, options);
let [sent, heard, updatedAtMs, pauseMs] = [0, 0, performance.now(), 0];
let harm;
client.on("status", (status, error) => {
  harm ??= `It became ${status}: ${error?.message}`;
});
client.on("event", ([from, n]) => {
  if (from === client.id && n !== heard++) harm ??= `It heard event ${n} out of turn.`;
});
client.on("state", () => {
  pauseMs = Math.max(pauseMs, performance.now() - updatedAtMs);
  updatedAtMs = performance.now();
});
const speak = () => client.sendEvent({ n: sent++, text: "here" });
setInterval(speak, 100);

answerCalls({
  /** What harm it has come to, if any, and its longest wait for an update since it was last asked. */
  async testify() {
    speak();
    const owed = sent;
    await until(() => heard >= owed || harm, "the witness hears its events");
    const testimony = { harm, pauseMs: Math.round(pauseMs) };
    pauseMs = 0;
    return testimony;
  },
});
