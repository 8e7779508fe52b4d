import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeProject } from "../src/tools/bundle/fixtures/project.ts";
import { repository } from "./serve.ts";

/** A page that joins, and leaves `client` and the `statuses` that it has been through for a test to read. */
export const PAGE = {
  "index.html": `<!doctype html><link rel="icon" href="data:,"><h1>A game</h1><script type="module" src="./main.ts"></script>`,
  "main.ts": `import { connect } from "tickwork/client";
const client = await connect();
const statuses: string[] = [];
client.on("status", (status) => statuses.push(status));
Object.assign(window, { client, statuses });
`,
};

/** A room that sets `label` each tick, and runs `late` only once a player has sent the right number. */
export const room = ({ label = "one", late = "", members = "", top = "" } = {}) => `${top}
export default {
  ${members}
  init: () => ({ ticks: 0, label: "", joins: 0, late: 0 }),
  tick(state, inputs) {
    state.ticks++;
    state.label = "${label}";
    for (const input of inputs) {
      if (input.kind === "join") state.joins++;
      if (input.kind === "event" && input.data * 3 === 2_718_282) {
        ${late}
      }
    }
    return state;
  },
};
`;

/** A project outside the repository, in a folder with a space in its name, that lasts for one test. */
export function makeProject(files: Record<string, string>) {
  const cwd = dirname(writeProject(files));
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
  const read = (name: string) => readFileSync(join(cwd, name), "utf8");
  return {
    cwd,
    read,
    write,
    edit: (name: string, from: string, to: string) => write(name, read(name).replace(from, to)),
    /** Stands in for `npm install`, with links to this repository and its packages. */
    link(...packages: string[]) {
      mkdirSync(join(cwd, "node_modules"));
      for (const name of packages) {
        const target = name === "tickwork" ? repository : join(repository, "node_modules", name);
        symlinkSync(target, join(cwd, "node_modules", name), "junction");
      }
    },
  };
}

/** The sample world's files, without its generated code. */
export function worldFiles() {
  const read = (name: string) => readFileSync(join(repository, "src/game/world/fixtures", name), "utf8");
  return { "game.ts": read("game.ts"), "schema/ecs.yaml": read("schema/ecs.yaml") };
}
