// npm run bench [suite...] [-- --json] [-- --only <text>] [-- --brief]
//
// A suite is a folder here with an index.js whose default export is a generator, async or not, of rows
// (see measure.js). It is given `wanted(name)`, which says whether `--only` asks for a case, and `isBrief`.
// Each suite runs in a process of its own, so that none is slowed by code that another has warmed.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: "boolean" },
    only: { type: "string", default: "" },
    brief: { type: "boolean" },
    child: { type: "boolean" },
  },
});

if (values.child) await sendRows(positionals[0]);
else await runSuites();

async function sendRows(suite) {
  const { default: rowsOf } = await import(`./${suite}/index.js`);
  for await (const row of rowsOf({ wanted: (name) => name.includes(values.only), isBrief: values.brief })) {
    await new Promise((sent) => process.send(row, sent));
  }
  process.disconnect();
}

async function runSuites() {
  const here = import.meta.dirname;
  const suites = readdirSync(here).filter((name) => existsSync(join(here, name, "index.js")));
  const unknown = positionals.find((name) => !suites.includes(name));
  if (unknown !== undefined) {
    console.error(`There is no suite "${unknown}". Choose from: ${suites.join(", ")}.`);
    process.exit(2);
  }
  const print = values.json ? () => {} : console.log;
  const flags = [`--only=${values.only}`, ...(values.brief ? ["--brief"] : [])];
  const rows = [];
  print(`Node ${process.versions.node}, ${process.platform} ${process.arch}, ${cpus().length} cores`);
  for (const suite of positionals.length > 0 ? positionals : suites) {
    print(`\n${line(suite, "ours", "against", "ratio", "target", "")}`);
    const child = fork(import.meta.filename, [suite, "--child", ...flags], {
      execArgv: ["--expose-gc"],
      // Whatever a suite or a peer prints goes to stderr, so that stdout stays parseable.
      stdio: ["ignore", 2, 2, "ipc"],
    });
    child.on("message", (row) => {
      rows.push({ suite, ...row });
      print(format(row));
    });
    const [exitCode] = await once(child, "close");
    if (exitCode !== 0) process.exitCode = 1;
  }
  const targets = rows.filter((row) => row.target !== null);
  print(`\n${targets.filter((row) => row.met).length} of ${targets.length} targets met.`);
  if (values.json) console.log(JSON.stringify(rows, null, 2));
}

function format({ name, unit, ours, peer, ratio, target, bound, met }) {
  const goal = target === null ? "" : `${bound === "at least" ? ">=" : "<="} ${target}x`;
  const verdict = target === null ? "" : met ? "met" : "MISSED";
  return line(name, `${figure(ours)} ${unit}`, `${figure(peer)} ${unit}`, `${figure(ratio)}x`, goal, verdict);
}

function line(name, ours, peer, ratio, target, verdict) {
  const figures = `${ours.padStart(13)}${peer.padStart(14)}${ratio.padStart(9)}${target.padStart(10)}`;
  return `${name.padEnd(62)}${figures}  ${verdict}`.trimEnd();
}

function figure(value) {
  return value >= 100 ? Math.round(value).toLocaleString("en-US") : String(Number(value?.toPrecision(3)));
}
