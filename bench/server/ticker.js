/**
 * Calls `tick` at a fixed rate, and makes up for lost time as our scheduler does. `setInterval` slows down
 * instead, so that a busy server would seem to keep up by doing less.
 */
export function startTicker(tickRate, tick) {
  let dueMs = performance.now();
  const run = () => {
    tick();
    dueMs = Math.max(dueMs + 1000 / tickRate, performance.now() - 400);
    const waitMs = dueMs - performance.now();
    if (waitMs > 0) setTimeout(run, Math.ceil(waitMs));
    else setImmediate(run);
  };
  run();
}
