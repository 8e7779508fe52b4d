// Preloaded into every process and thread of a server. It does nothing until it is asked for its live memory.
import { connect } from "node:net";
import { getHeapCodeStatistics } from "node:v8";
import { liveBytes } from "../measure.js";

const socket = connect(process.env.BENCH_PROBE).unref();
socket.on("error", () => {});
// A thread that only watches others never gets here, and holds nothing of any room.
setTimeout(() => socket.write("!"), 500).unref();
socket.on("data", () => {
  const bytes = liveBytes();
  // Compiled code grows with time and not with rooms.
  const code = getHeapCodeStatistics();
  const codeBytes = code.code_and_metadata_size + code.bytecode_and_metadata_size;
  socket.write(JSON.stringify({ pid: process.pid, bytes: bytes - codeBytes }));
});
