// What a process and all its descendants use, as Linux counts it.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

const MS_PER_JIFFY = 10;

function statOf(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").map(Number);
    // User and kernel time, its own and that of children which have ended.
    return { pid: +pid, parent: fields[1], jiffies: fields[11] + fields[12] + fields[13] + fields[14] };
  } catch {
    return [];
  }
}

export function treeOf(root) {
  const all = readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? statOf(name) : []));
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

/** Of every thread, those that have ended included. */
export function cpuMsOf(root) {
  return treeOf(root).reduce((sum, { jiffies }) => sum + jiffies * MS_PER_JIFFY, 0);
}

/** Of the whole machine: in programs, in the kernel and in its interrupts. */
export function machineCpuMs() {
  const [, user, nice, system, , , hard, soft] = readFileSync("/proc/stat", "utf8")
    .split(/\s+/, 8)
    .map(Number);
  return (user + nice + system + hard + soft) * MS_PER_JIFFY;
}

/** Resident memory that is no file's: what the processes could not share with anything. */
export function residentBytesOf(root) {
  const kBOf = (pid) => +/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
  return treeOf(root).reduce((sum, { pid }) => sum + 1024 * kBOf(pid), 0);
}

/** Keeps every thread of them on one core. */
export function pin(root, core) {
  for (const { pid } of treeOf(root)) {
    // It also fails for a thread that has just ended, which does no harm.
    const { error } = spawnSync("taskset", ["--all-tasks", "-cp", `${core}`, `${pid}`]);
    if (error) throw error;
  }
}
