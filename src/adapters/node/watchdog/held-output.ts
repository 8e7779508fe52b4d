import { Console } from "node:console";

/** Of code that had to be stopped, which may have logged in its loop, no more writes than this are shown. */
const SHOWN_WRITES = 20;

type Stream = NodeJS.WritableStream;
/** Where Node's console has its streams. */
interface Streams {
  _stdout: Stream;
  _stderr: Stream;
}

/** Keeps back what the console writes while code may be stopped. A stream whose `write` is cut off never writes again. */
export class HeldOutput {
  readonly #writes: [stream: Stream, text: string][] = [];
  readonly #standIns = new WeakMap<Stream, Stream>();
  #stdout: Stream | undefined;
  #stderr: Stream | undefined;

  hold(): void {
    const streams = console as unknown as Partial<Streams>;
    const { _stdout: stdout, _stderr: stderr } = streams;
    if (!stdout || !stderr) return;
    this.#stdout = stdout;
    this.#stderr = stderr;
    streams._stdout = this.#standInFor(stdout);
    streams._stderr = this.#standInFor(stderr);
  }

  release(wasStopped: boolean): void {
    const [stdout, stderr] = [this.#stdout, this.#stderr];
    if (!stdout || !stderr) return;
    const streams = console as unknown as Streams;
    streams._stdout = stdout;
    streams._stderr = stderr;
    this.#stdout = this.#stderr = undefined;
    if (this.#writes.length === 0) return;
    const writes = this.#writes.splice(0);
    const unshown = wasStopped ? writes.splice(SHOWN_WRITES).length : 0;
    // Unlike a bare `write`, a console outlives a pipe that has closed.
    const plain = new Console(stdout, stderr);
    for (const [stream, text] of writes) plain[stream === stdout ? "log" : "error"](text.replace(/\n$/, ""));
    if (unshown > 0) plain.log(`… and ${unshown} more lines, from code that was stopped.`);
  }

  /** It inherits what tells the console whether to use colours. */
  #standInFor(stream: Stream): Stream {
    const known = this.#standIns.get(stream);
    if (known) return known;
    const standIn: Stream = Object.assign(Object.create(stream), {
      write: (text: string) => this.#writes.push([stream, text]),
      once() {},
      removeListener() {},
    });
    this.#standIns.set(stream, standIn);
    return standIn;
  }
}
